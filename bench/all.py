"""The screen of `pptop -a` beside top and htop, on the same processes.

Usage: bench/all.py [PROCESSES [THREADS]]

It runs in a PID namespace of its own, with the default limits of 1024 descriptors and 8 MiB of
locked memory. One thread in a hundred is active. The three screens run at the same time, 160 by
50 in tmux, and refresh once a second; only each tool's own CPU time is counted.
"""

import contextlib
import os
import sys
import tempfile
import time

from common import PPTOP, print_table, read_line, running, workload
from ticks import cpu_ms, started

SETTLE_S, MEASURE_S = 4, 30
LIMITS = ["prlimit", "--nofile=1024", f"--memlock={8 << 20}"]


def script(processes: int, threads: int) -> str:
    """Each active thread is in a process of its own."""
    active, each = threads // 100, threads // processes
    idle = f"threads={each - 1} [ name=idle-% park ]" if each > 1 else ""
    return (
        f"forks={processes - active} [ {idle} say=ready park ] "
        f"forks={active} [ name=busy {idle} say=ready repeat=0 [ sleep=70 ] ] park"
    )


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
        tools = {
            "pptop -a": [PPTOP, "-a"],
            "top": ["top", "-d", "1"],
            "htop": ["env", f"HTOPRC={folder}/htoprc", "htop", "-d", "10"],
        }
        pids = [stack.enter_context(started(True, LIMITS + c, folder)) for c in tools.values()]
        time.sleep(SETTLE_S)
        before = [cpu_ms(pid) for pid in pids]
        time.sleep(MEASURE_S)
        costs = [(cpu_ms(pid) - ms) / MEASURE_S for pid, ms in zip(pids, before, strict=True)]
    print_table(
        [f"`-a`, the screen: {processes} processes, {threads} threads", "A refresh", "Over pptop"],
        (
            [f"`{name}`", f"{ms:.1f} ms", f"{ms / costs[0]:.1f}"]
            for name, ms in zip(tools, costs, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
