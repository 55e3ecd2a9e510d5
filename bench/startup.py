"""The wall time that measuring `true` takes, and the real time that is reported."""

import csv
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable

from common import EVENTS, PPTOP, output_of, print_table

ROUNDS = 100
RUNS = 100  # perf repeats at most this often
TOOLS: dict[str, Callable[[int], list[str]]] = {
    "`pptop stat`": lambda runs: [PPTOP, "stat", "-r", str(runs), "--", "true"],
    "`perf stat`": lambda runs: ["perf", "stat", "-r", str(runs), "true"],
    "`hyperfine -N`": lambda runs: ["hyperfine", "-N", "-r", str(runs), "true"],
}


def milliseconds(command: list[str]) -> float:
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(command[0], command, os.environ, file_actions=quiet), 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return (time.perf_counter() - start) * 1000


def medians(runs: int, rounds: int) -> dict[str, float]:
    """The tools take turns, so that the machine's moods fall on all alike."""
    times = [
        {name: milliseconds(make(runs)) for name, make in TOOLS.items()} for _ in range(rounds)
    ]
    return {name: statistics.median(each[name] for each in times) for name in TOOLS}


def reported_by_pptop() -> float:
    command = [PPTOP, "stat", "-r", str(RUNS), "--format", "csv", "-o", "-", "true"]
    rows = csv.DictReader(output_of(command).splitlines())
    return next(float(row["mean"]) for row in rows if row["measure"] == "real-time") / 1e6


def reported_by_perf() -> float:
    command = ["perf", "stat", "-x,", "--log-fd", "1", "-e", f"duration_time,{EVENTS}"]
    return float(output_of([*command, "-r", str(RUNS), "true"]).split(",")[0]) / 1e6


def reported_by_hyperfine() -> float:
    with tempfile.NamedTemporaryFile() as export:
        output_of([*TOOLS["`hyperfine -N`"](RUNS), "--export-json", export.name])
        return float(json.load(export)["results"][0]["mean"]) * 1000


def reported_times() -> dict[str, float]:
    """The median over several rounds of the mean that each tool reports, in milliseconds."""
    rounds = [(reported_by_pptop(), reported_by_perf(), reported_by_hyperfine()) for _ in range(9)]
    return dict(zip(TOOLS, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def main() -> None:
    once, repeated = medians(1, ROUNDS), medians(RUNS, 9)
    reported = reported_times()
    print_table(
        [
            "Measuring `true`",
            "Once (ms)",
            "Against perf",
            "Each further run (ms)",
            "Real time reported (ms)",
            "Against hyperfine",
        ],
        [
            [
                name,
                f"{once[name]:.2f}",
                f"{once[name] / once['`perf stat`']:.2f}",
                f"{(repeated[name] - once[name]) / (RUNS - 1):.2f}",
                f"{reported[name]:.3f}",
                f"{reported[name] / reported['`hyperfine -N`']:.2f}",
            ]
            for name in TOOLS
        ],
    )


if __name__ == "__main__":
    main()
