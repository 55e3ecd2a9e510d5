"""What being observed costs the target: new threads, context switches and markers."""

import statistics
import time

from common import EVENTS, PPTOP, output_of, print_table, read_line, running, workload

ROUNDS = 9
LAUNCH = [PPTOP, "-b", "-o", "/dev/null"]
PERF = ["perf", "stat", "-o", "/dev/null", "-e", EVENTS]


def medians(commands: dict[str, list[str]]) -> dict[str, list[float]]:
    """Of each number that each command prints, over interleaved rounds."""
    printed: dict[str, list[list[float]]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            printed[name].append([float(word) for word in output_of(command).split()])
    return {
        name: [statistics.median(numbers) for numbers in zip(*rounds, strict=True)]
        for name, rounds in printed.items()
    }


def thread_creation() -> None:
    loop = workload("time=3000 [ serial=1 [ ] ]")
    times = medians(
        {
            "alone": loop,
            "`perf stat`": [*PERF, "--", *loop],
            "`pptop stat`": [PPTOP, "stat", "-o", "/dev/null", "-e", EVENTS, "--", *loop],
            "`pptop --`, four software events": [*LAUNCH, "-e", EVENTS, "--", *loop],
            "`pptop --`, the default view": [*LAUNCH, "--", *loop],
        }
    )
    rows = [[name, f"{us:.0f}", f"{us - times['alone'][0]:+.0f}"] for name, (us,) in times.items()]
    print_table(["Create and join an empty thread", "µs", "added"], rows)


def ping_pong_us(observer: list[str], script: str) -> float:
    """Both threads share one processor, so that each hand-over is one context switch."""
    with running(["taskset", "-c", "0", *workload(script)]) as target:
        read_line(target)
        with running([*observer, str(target.pid)] if observer else ["true"]):
            time.sleep(0.4)
            return float(target.communicate("\n")[0].split()[-1])


def context_switches() -> None:
    observers: dict[str, list[str]] = {
        "alone": [],
        "`perf stat -p`": [*PERF, "-p"],
        "`pptop -p`": [*LAUNCH, "-e", EVENTS, "-p"],
    }
    scripts = ["pingpong=60000", "say=ready wait pingpong=60000"]
    times: dict[tuple[str, str], list[float]] = {}
    for _ in range(ROUNDS):
        for script in scripts:
            for name, command in observers.items():
                times.setdefault((name, script), []).append(ping_pong_us(command, script))
    rows = [
        [name, *(f"{statistics.median(times[name, script]):.2f}" for script in scripts)]
        for name in observers
    ]
    print_table(
        ["Pipe ping-pong, µs a switch", "both threads there before", "one born after the attach"],
        rows,
    )


def markers() -> None:
    cost = workload("cost", "marked")
    times = medians({"without pptop": cost, "under pptop": [*LAUNCH, "-e", EVENTS, "--", *cost]})
    (idle_pair, _), (pair, reads) = times["without pptop"], times["under pptop"]
    rows = [
        ["one call without pptop", f"{idle_pair / 2:.1f}"],
        ["a begin and end pair under pptop", f"{pair:.0f}"],
        ["the two counter reads alone", f"{reads:.0f}"],
    ]
    print_table(["Markers", "ns"], rows)


def main() -> None:
    thread_creation()
    context_switches()
    markers()


if __name__ == "__main__":
    main()
