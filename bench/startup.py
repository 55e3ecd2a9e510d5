"""The wall time that measuring `true` takes: once, and for each further run."""

import os
import statistics
import time
from collections.abc import Callable

from common import PPTOP, print_table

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


def main() -> None:
    once, repeated = medians(1, ROUNDS), medians(RUNS, 5)
    print_table(
        ["Measuring `true`", "Once (ms)", "Against perf", "Each further run (ms)"],
        [
            [
                name,
                f"{once[name]:.2f}",
                f"{once[name] / once['`perf stat`']:.2f}",
                f"{(repeated[name] - once[name]) / (RUNS - 1):.2f}",
            ]
            for name in TOOLS
        ],
    )


if __name__ == "__main__":
    main()
