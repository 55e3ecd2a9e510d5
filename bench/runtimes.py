"""The shares of perf's three hottest functions in real programs, by pptop and by perf.

Each tool profiles a run of its own. Missing runtimes are left out.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from common import PPTOP, output_of, print_table

SOURCES = Path(__file__).resolve().parent / "programs"
JAVA = "java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"
NODE = "node --perf-basic-prof --interpreted-frames-native-stack"
PERF = ["perf", "record", "-BN", "--no-bpf-event"]
QUIET = subprocess.DEVNULL
# The commands that check for its runtime, that prepare it, and that are profiled.
PROGRAMS = {
    "xz -T4": ("xz -V", f"cat {PPTOP} /usr/bin/perf | head -c 4M >data", "xz -T4 -0 -kf data"),
    "C++": ("g++ -v", f"g++ -O2 -g {SOURCES}/words.cpp -o words", "./words"),
    "Rust": ("rustc -V", f"rustc -O -g {SOURCES}/words.rs -o words", "./words"),
    "Go": ("go version", f"go build -o words {SOURCES}/words.go", "./words"),
    "Java": ("javac -version", f"javac -d . {SOURCES}/Primes.java", f"{JAVA} Primes"),
    "Node.js": ("node -v", "true", f"{NODE} {SOURCES}/fibonacci.js"),
    "Python 3.12": ("python3.12 -V", "true", f"python3.12 -X perf {SOURCES}/fibonacci.py"),
}


def run(command: list[str], folder: str) -> None:
    subprocess.run(command, cwd=folder, stdin=QUIET, stdout=QUIET, stderr=QUIET, check=True)


def by_perf(command: list[str], folder: str, sort: str) -> Counter[str]:
    """Samples in user mode, by function or by module."""
    run([*PERF, "-e", "task-clock:u", "-F", "999", "--", *command], folder)
    report = [
        "perf",
        "report",
        "-i",
        f"{folder}/perf.data",
        "--stdio",
        "--fields",
        f"sample,{sort}",
    ]
    samples: Counter[str] = Counter()
    for count, name in re.findall(r"^ +(\d+) +(?:\[\.\] )?(.*\S)", output_of(report), re.M):
        samples[re.sub(r"\.(isra|part|constprop)\.\d+", "", name)] += int(count)
    return samples


def compare(name: str, command: list[str], folder: str) -> list[str]:
    run([PPTOP, "profile", "-F", "999", "--no-inline", "-o", "out.json", "--", *command], folder)
    report = json.loads(Path(folder, "out.json").read_text())
    rows = [row for row in report["rows"] if row["module"]]
    # perf has no functions for a stripped file, only addresses.
    key, sort = ("module", "dso") if "+0x" in rows[0]["function"] else ("function", "sym")
    ours: Counter[str] = Counter()
    for row in rows:
        ours[row[key]] += row["self_samples"]
    perfs = by_perf(command, folder, sort)
    shares = [
        (100 * ours[function] / ours.total(), 100 * count / perfs.total())
        for function, count in perfs.most_common(3)
    ]
    return [
        name,
        f"`{re.split('<| /', perfs.most_common(1)[0][0])[0]}`",
        *(", ".join(f"{share:.0f}" for share in tool) for tool in zip(*shares, strict=True)),
        f"{100 - 100 * report['cut_short'] / report['samples']:.1f}%",
    ]


def rows() -> Iterator[list[str]]:
    for name, (check, prepare, command) in PROGRAMS.items():
        if subprocess.run(check, shell=True, capture_output=True).returncode:
            print(f"{name} is left out: '{check}' fails", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(prepare, shell=True, cwd=folder, check=True)
            yield compare(name, command.split(), folder)


if __name__ == "__main__":
    print_table(["Program", "perf's hottest", "pptop, %", "perf, %", "Whole stacks"], rows())
