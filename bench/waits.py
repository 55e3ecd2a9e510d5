"""The accuracy of the wait events, what sampling costs pptop, and what it costs the target.

Usage: bench/waits.py [accuracy] [cost] [slowdown]
"""

import csv
import statistics
import sys
import time

from common import PPTOP, output_of, print_table, read_line, running, workload
from ticks import cpu_ms

WAITS = [PPTOP, "-b", "--view", "waits", "--format", "csv"]
SHARES = {"task-clock": 30, "sleep-wait": 50, "lock-wait": 20}
RUNS, ROUNDS = 2, 5


def shares_of(period_us: int) -> list[float]:
    """In percent of 5 s: those of SHARES, and then the run queue."""
    with running(workload(f"shares {period_us}", "waiting")) as target:
        read_line(target)
        text = output_of([*WAITS, "-e", "task-clock", "-n", "5", "-p", str(target.pid)])
    rows = [row for row in csv.DictReader(text.splitlines()) if row["name"] == "sharer"]
    seconds = sum(float(row["interval"]) for row in rows)
    events = [*SHARES, "run-queue-wait"]
    return [sum(float(row[event]) for row in rows) / seconds / 1e7 for event in events]


def error_of(shares: list[float]) -> float:
    return max(abs(share - true) for share, true in zip(shares, SHARES.values(), strict=False))


def accuracy() -> None:
    periods = {"7 ms, the sampling period": 7000, "10 ms": 10000, "100 ms": 100000}
    periods["1 s, the interval"] = 1000000
    rows = []
    for name, period_us in periods.items():
        worst = max((shares_of(period_us) for _ in range(RUNS)), key=error_of)
        rows.append([name, *(f"{share:.1f}" for share in worst), f"{error_of(worst):.1f}"])
    headings = ["running, 30%", "asleep, 50%", "mutex, 20%", "run queue", "largest error"]
    print_table([f"Period; the worst of {RUNS} runs of 5 s", *headings], rows)


def cost_pct(scene: str, options: list[str]) -> float:
    with running(workload(scene, "waiting")) as target:
        read_line(target)
        with running([*WAITS, *options, "-o", "/dev/null", "-p", str(target.pid)]) as pptop:
            time.sleep(2.5)
            before = cpu_ms(pptop.pid)
            time.sleep(5)
            return (cpu_ms(pptop.pid) - before) / 50


def cost() -> None:
    scenes = {"1000 threads, 1% active": "crowd 1000", "33 threads, 12 on two locks": "locks"}
    rows = [
        [name, *(f"{cost_pct(scene, ['--backend', backend]):.1f}" for backend in ("auto", "proc"))]
        for name, scene in scenes.items()
    ]
    print_table(["`--view waits`, % of a processor", "with perf_event", "with /proc alone"], rows)


def elapsed_us(script: str, observer: list[str]) -> float:
    """The target has the first processor to itself; the observer may run anywhere."""
    with running(["taskset", "-c", "0", *workload(script)]) as target:
        read_line(target)
        with running([*observer, "-p", str(target.pid)] if observer else ["true"]):
            time.sleep(0.4)
            return float(target.communicate("\n")[0].split()[-1])


def slowdown() -> None:
    scripts = {
        "computes": "say=ready wait time=1 [ loop=2000000000 ]",
        "sleeps for 100 µs at a time": "say=ready wait time=1 [ naps=5000 ]",
        "only hands over through pipes": "pingpong=200000",
    }
    counting = [PPTOP, "-b", "-o", "/dev/null", "-e", "task-clock"]
    sampling = [*WAITS, "-o", "/dev/null"]
    observers: list[list[str]] = [[], counting, sampling, [*sampling, "--backend", "proc"]]
    rows = []
    for name, script in scripts.items():
        times = [[elapsed_us(script, observer) for observer in observers] for _ in range(ROUNDS)]
        alone, *watched = (statistics.median(column) for column in zip(*times, strict=True))
        rows.append([name, *(f"{100 * (us / alone - 1):+.1f}" for us in watched)])
    headings = ["`-e task-clock`", "`--view waits`", "`--view waits --backend proc`"]
    print_table(["Slowdown in % of a target that", *headings], rows)


def main() -> None:
    for part in (accuracy, cost, slowdown):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()


if __name__ == "__main__":
    main()
