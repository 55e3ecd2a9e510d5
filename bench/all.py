"""The screen of `pptop -a` beside top and htop, on the same processes.

Usage: bench/all.py [PROCESSES [THREADS]]

It runs in a PID namespace of its own, with the default limits of 1024 descriptors and 8 MiB of
locked memory. One thread in a hundred is active. The three screens run at the same time, 160 by
50 in tmux, and refresh once a second; only each tool's own CPU time is counted. The table
has the median of three rounds.
"""

import contextlib
import os
import sys
import tempfile
import time

from common import PPTOP, print_table, read_line, running, workload
from ticks import ROUNDS, cpu_ms, started

SETTLE_S, MEASURE_S = 4, 20
LIMITS = ["prlimit", "--nofile=1024", f"--memlock={8 << 20}"]


def script(processes: int, threads: int) -> str:
    """Each active thread is in a process of its own."""
    active, each = threads // 100, threads // processes
    idle = f"threads={each - 1} [ name=idle-% park ]" if each > 1 else ""
    return (
        f"forks={processes - active} [ {idle} say=ready park ] "
        f"forks={active} [ name=busy {idle} say=ready repeat=0 [ sleep=70 ] ] park"
    )


def measure(options: list[str], folder: str) -> list[float]:
    """The milliseconds that a refresh takes pptop, top and htop."""
    htop = ["env", f"HTOPRC={folder}/htoprc", "htop", "-d", "10"]
    with contextlib.ExitStack() as stack:
        commands = [[PPTOP, *options], ["top", "-d", "1"], htop]
        pids = [stack.enter_context(started(True, LIMITS + c, folder)) for c in commands]
        time.sleep(SETTLE_S)
        before = [cpu_ms(pid) for pid in pids]
        time.sleep(MEASURE_S)
        after = [cpu_ms(pid) for pid in pids]
    return [(end - start) / MEASURE_S for start, end in zip(before, after, strict=True)]


def compare(options: list[str], folder: str) -> list[str]:
    rounds = sorted((measure(options, folder) for _ in range(ROUNDS)), key=lambda r: r[1] / r[0])
    own, *peers = rounds[ROUNDS // 2]
    against = [f"{ms:.1f} ms, {ms / own:.1f} times" for ms in peers]
    return [f"`pptop {' '.join(options)}`", f"{own:.1f} ms", *against]


def main() -> None:
    if os.getpid() != 1:
        os.execvp("unshare", ["unshare", "-pf", "--mount-proc", sys.executable, *sys.argv])
    processes = int(sys.argv[1]) if sys.argv[1:] else 500
    threads = int(sys.argv[2]) if sys.argv[2:] else 10 * processes
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        target = stack.enter_context(running(workload(script(processes, threads))))
        for _ in range(processes):
            read_line(target)
        rows = [compare(options, folder) for options in (["-a"], ["-a", "--view", "overview"])]
    print_table(
        [f"A refresh: {processes} processes, {threads} threads", "pptop", "top", "htop"], rows
    )


if __name__ == "__main__":
    main()
