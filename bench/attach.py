"""What attaching to a large process and leaving it costs, and how soon the screen has figures."""

import re
import resource
import subprocess
import tempfile
import time

from common import PPTOP, output_of, print_table
from ticks import in_tmux, target

SIZES = [1000, 4000, 10000]
OPTIONS: dict[str, list[str]] = {"the default view": [], "`--backend proc`": ["--backend", "proc"]}


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def one_interval(pid: str, threads: int, options: list[str]) -> str:
    before, start = cpu_seconds_of_children(), time.monotonic()
    output_of([PPTOP, "-b", "-I", "10", "-n", "1", "-o", "/dev/null", *options, "-p", pid])
    each_us = (cpu_seconds_of_children() - before) * 1e6 / threads
    return f"{time.monotonic() - start:.2f} s, {each_us:.0f} µs"


def first_figures_ms(pid: str, folder: str) -> float:
    """From starting the dashboard, at its default interval, to a row with a number in it."""
    with in_tmux(["sh", "-c", f"read go; exec {PPTOP} -p {pid}"], folder) as tmux:
        time.sleep(0.5)
        start = time.monotonic()
        subprocess.run([*tmux, "send-keys", "Enter"], check=True)
        while not re.search(r"busy-\d+ +\d", output_of([*tmux, "capture-pane", "-p"])):
            time.sleep(0.005)
        return (time.monotonic() - start) * 1e3


def main() -> None:
    rows = [[name] for name in OPTIONS]
    for threads in SIZES:
        with target(threads, 10) as pid:
            for row, options in zip(rows, OPTIONS.values(), strict=True):
                row.append(one_interval(pid, threads, options))
    print_table(["One interval: real time, CPU a thread", *(f"{n} threads" for n in SIZES)], rows)
    with target(1000, 10) as pid, tempfile.TemporaryDirectory() as folder:
        times = sorted(first_figures_ms(pid, folder) for _ in range(5))
    print(f"First figures at 1000 threads: {times[2]:.0f} ms (median of 5)\n")


if __name__ == "__main__":
    main()
