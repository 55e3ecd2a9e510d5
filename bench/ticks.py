"""Steady-state CPU for each 100 ms, and resident memory, of pptop and its peers.

Usage: bench/ticks.py [--all-active] [THREADS...]

Each tool in turn watches the same process, and a figure is the median of three such rounds. Screens
 are 160 by 50, in tmux; only the tool's own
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
from typing import NamedTuple

from common import EVENTS, PPTOP, output_of, print_table, read_line, running, workload

ROUNDS, SETTLE_S, MEASURE_S, INTERVAL_S = 3, 1.0, 3.0, 0.1
PERF, TOP = "`perf stat --per-thread -x,`", "`top -H`"


class Tool(NamedTuple):
    name: str
    needs_terminal: bool
    command: list[str]


class Cost(NamedTuple):
    tick_ms: float
    resident_mib: float
    sleeps_per_tick: float  # a peer sleeps once for each of its intervals


def tools(pid: str, export: str) -> list[Tool]:
    perf = ["perf", "stat", "--per-thread", "-x,", "-I", "100", "-e", EVENTS, "-p", pid]
    screen = [PPTOP, "-I", "100", "-p", pid]
    csv, proc = [*screen, "-b", "-o", export], ["--backend", "proc"]
    as_csv = ["--format", "csv"]
    return [
        Tool(PERF, False, [*perf, "-o", export]),
        Tool("CSV, the default view", False, csv),
        Tool("CSV, the same to `/dev/null`", False, [*screen, "-b", "-o", "/dev/null", *as_csv]),
        Tool("CSV, `--backend proc`", False, [*csv, *proc]),
        Tool("CSV, four software events", False, [*csv, "-e", EVENTS]),
        Tool("CSV, the same with `--active`", False, [*csv, "-e", EVENTS, "--active"]),
        Tool(TOP, True, ["top", "-H", "-d", "0.1", "-p", pid]),
        Tool("htop", True, ["env", f"HTOPRC={export}.htoprc", "htop", "-d", "1", "-p", pid]),
        Tool("dashboard, the default view", True, screen),
        Tool("dashboard, `--backend proc`", True, [*screen, *proc]),
    ]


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


def status(pid: int, key: str) -> int:
    return int(re.findall(rf"\n{key}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def measure(pid: int, threads: int) -> Cost:
    time.sleep(SETTLE_S + threads / 2000)
    before, sleeps, start = cpu_ms(pid), status(pid, "voluntary_ctxt_switches"), time.monotonic()
    time.sleep(MEASURE_S)
    ticks = (time.monotonic() - start) / INTERVAL_S
    sleeps = status(pid, "voluntary_ctxt_switches") - sleeps
    return Cost((cpu_ms(pid) - before) / ticks, status(pid, "VmRSS") / 1024, sleeps / ticks)


@contextlib.contextmanager
def target(threads: int, active: int) -> Iterator[str]:
    idle = f"threads={threads - active} [ name=idle-% park ]" if threads > active else ""
    script = f"{idle} threads={active} [ name=busy-% repeat=0 [ sleep=70 ] ] say=ready park"
    with running(workload(script)) as process:
        read_line(process)
        yield str(process.pid)


def measure_all(threads: int, active: int) -> dict[str, Cost]:
    results: dict[str, list[Cost]] = {}
    with target(threads, active) as pid:
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as folder:
                for tool in tools(pid, f"{folder}/out.csv"):
                    with started(tool.needs_terminal, tool.command, folder) as tool_pid:
                        results.setdefault(tool.name, []).append(measure(tool_pid, threads))
    return {name: sorted(costs)[ROUNDS // 2] for name, costs in results.items()}


def print_costs(title: str, columns: dict[int, dict[str, Cost]]) -> None:
    """Then how many times cheaper pptop is than the peer of the same kind of output."""
    headings = [f"{threads} threads" for threads in columns]
    costs = columns.values()
    rows, ratios = [], []
    for name, needs_terminal, command in tools("", ""):
        rows.append([name, *("{:.2f} ms, {:.1f} MiB".format(*each[name]) for each in costs)])
        peer = TOP if needs_terminal else PERF
        if command[0] == PPTOP:
            times = [f"{each[peer].tick_ms / each[name].tick_ms:.1f}" for each in costs]
            ratios.append([f"{name}, against {peer}", *times])
    print_table([title, *headings], rows)
    print_table([f"{title}: times cheaper", *headings], ratios)
    paces = [
        [p, *(f"{each[p].sleeps_per_tick / INTERVAL_S:.1f}" for each in costs)] for p in (PERF, TOP)
    ]
    print_table([f"{title}: intervals a second", *headings], paces)


def main() -> None:
    sizes = [int(word) for word in sys.argv[1:] if word != "--all-active"]
    if "--all-active" in sys.argv:
        print_costs("All active", {count: measure_all(count, count) for count in sizes or [1000]})
    else:
        sizes = sizes or [100, 1000, 4000]
        print_costs("1% active", {count: measure_all(count, count // 100 or 1) for count in sizes})


if __name__ == "__main__":
    main()
