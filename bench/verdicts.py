"""Compares real commands with themselves, and prints how often `pptop compare` finds a difference.

Usage: bench/verdicts.py [COMPARISONS]    of each kind; by default 50, in about five minutes
"""

import csv
import sys

from common import PPTOP, output_of, print_table

SHORT = ["--time-budget", "1s"]
CASES = [
    (SHORT, "true", 2),
    (SHORT, "seq 100000", 2),
    (SHORT, "seq 20000 | gzip", 4),
    (["-r", "10"], "seq 100000", 2),
    (["-r", "3"], "seq 100000", 2),
    (["-r", "20", "--setup", "true"], "seq 100000", 2),
    (["-r", "3"], "seq 20000 | gzip", 4),
]


def differs(options: list[str], commands: list[str]) -> bool:
    """Whether any measure of any command is conclusively higher or lower."""
    report = output_of([PPTOP, "compare", "--format", "csv", *options, *commands])
    rows = csv.DictReader(report.splitlines())
    return any(row["conclusive"] == "yes" and row["verdict"] != "same" for row in rows)


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    rows = []
    for options, command, copies in CASES:
        found = sum(differs(options, [command] * copies) for _ in range(count))
        shown = command.replace("|", "\\|")
        rows.append([f"`{shown}`", str(copies), f"`{' '.join(options)}`", f"{found} of {count}"])
    print_table(["Command", "Copies", "Options", "Found a difference"], rows)


if __name__ == "__main__":
    main()
