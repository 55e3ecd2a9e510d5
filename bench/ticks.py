"""Steady-state CPU for each 100 ms, and resident memory, of pptop and its peers.

Usage: bench/ticks.py [THREADS...]

Each tool in turn watches the same process. Screens are 160 by 50, in tmux; only the tool's own
CPU time is counted. Exports go to a file.
"""

import contextlib
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import EVENTS, PPTOP, output_of, print_table, read_line, running, workload

SETTLE_S, MEASURE_S, INTERVAL_S = 1.0, 4.0, 0.1


def tools(pid: str, export: str) -> dict[str, tuple[bool, list[str]]]:
    """By name: whether it needs a terminal, and its command."""
    pptop = [PPTOP, "-I", "100", "-e", EVENTS, "-p", pid]
    perf = ["perf", "stat", "--per-thread", "-x,", "-I", "100", "-e", EVENTS, "-p", pid]
    return {
        "`perf stat --per-thread -x,`": (False, [*perf, "-o", export]),
        "pptop, CSV of every row": (False, [*pptop, "-b", "-o", export]),
        "pptop, CSV with `--active`": (False, [*pptop, "-b", "--active", "-o", export]),
        "`top -H`": (True, ["top", "-H", "-d", "0.1", "-p", pid]),
        "htop": (True, ["env", f"HTOPRC={export}.htoprc", "htop", "-d", "1", "-p", pid]),
        "pptop, dashboard": (True, pptop),
    }


@contextlib.contextmanager
def in_tmux(command: list[str], folder: str) -> Iterator[list[str]]:
    """Yields the start of a tmux command for that session."""
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/tmux-{time.monotonic_ns()}"]
    subprocess.run([*tmux, "new-session", "-d", "-x", "160", "-y", "50", *command], check=True)
    try:
        yield tmux
    finally:
        subprocess.run([*tmux, "kill-server"], check=True)


@contextlib.contextmanager
def started(needs_terminal: bool, command: list[str], folder: str) -> Iterator[int]:
    if needs_terminal:
        with in_tmux(command, folder) as tmux:
            yield int(output_of([*tmux, "display-message", "-p", "#{pane_pid}"]))
    else:
        with running(command) as process:
            yield process.pid


def cpu_ms(pid: int) -> float:
    files = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(file.read_text().split()[0]) for file in files) / 1e6


def measure(pid: int, threads: int) -> str:
    time.sleep(SETTLE_S + threads / 2000)
    before, start = cpu_ms(pid), time.monotonic()
    time.sleep(MEASURE_S)
    per_tick = (cpu_ms(pid) - before) * INTERVAL_S / (time.monotonic() - start)
    resident_kib = int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])
    return f"{per_tick:.2f} ms, {resident_kib / 1024:.1f} MiB"


@contextlib.contextmanager
def target(threads: int, active: int) -> Iterator[str]:
    idle = f"threads={threads - active} [ name=idle-% park ]" if threads > active else ""
    script = f"{idle} threads={active} [ name=busy-% repeat=0 [ sleep=70 ] ] say=ready park"
    with running(workload(script)) as process:
        read_line(process)
        yield str(process.pid)


def measure_all(threads: int, active: int) -> dict[str, str]:
    results = {}
    with target(threads, active) as pid, tempfile.TemporaryDirectory() as folder:
        for name, (needs_terminal, command) in tools(pid, f"{folder}/out.csv").items():
            with started(needs_terminal, command, folder) as tool:
                results[name] = measure(tool, threads)
    return results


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
    sizes = [int(word) for word in sys.argv[1:]] or [100, 400, 1000, 4000]
    for title, share in (("1% active", 100), ("All active", 1)):
        columns = [measure_all(threads, max(threads // share, 1)) for threads in sizes]
        rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
        print_table([title, *(f"{threads} threads" for threads in sizes)], rows)
    with target(1000, 10) as pid, tempfile.TemporaryDirectory() as folder:
        times = sorted(first_figures_ms(pid, folder) for _ in range(5))
    print(f"First figures at 1000 threads: {times[2]:.0f} ms (median of 5)\n")


if __name__ == "__main__":
    main()
