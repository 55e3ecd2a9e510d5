"""What sampling stacks costs and how right it is, beside perf.

Usage: bench/stacks.py [--memory MINUTES]

It takes about two minutes, of which memory is watched for half a minute. With --memory it measures
only that, for as long as asked. pptop runs as an ordinary user. perf needs root, since version
6.1 does not attach otherwise.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from common import BUILD, print_table, read_line, running

NOBODY = 65534 if os.geteuid() == 0 else None
AS_USER = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if NOBODY else []
PERF = ["perf", "record", "-N", "-e", "task-clock:u", "--call-graph", "dwarf"]
PROFILE = ["./pptop", "profile"]
QUIET = subprocess.DEVNULL
TARGET_MS, HZ, COST_ROUNDS, SLOWDOWN_ROUNDS = 5000, 999, 3, 25


def cpu_seconds(process: "subprocess.Popen[bytes]") -> float:
    """Waits for it. What the children that it has waited for used is included."""
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, process.args
    return float(usage.ru_utime + usage.ru_stime)


def start(command: list[str]) -> "subprocess.Popen[bytes]":
    """Without setpriv, whose CPU time would count as the command's."""
    user = None if command[0] == "perf" else NOBODY
    return subprocess.Popen(command, stdout=QUIET, stderr=QUIET, user=user, group=user)


def cost_of_watching(command: list[str], recording: Path) -> float:
    """The profiler's CPU time. The target runs once the profiler has begun its recording."""
    recording.unlink(missing_ok=True)
    with running([*AS_USER, "./stacks", "cue", str(TARGET_MS), "0"]) as target:
        read_line(target)
        profiler = start([*command, str(recording), "-F", str(HZ), "-p", str(target.pid)])
        while not recording.exists() or not recording.stat().st_size:
            assert profiler.poll() is None, profiler.args
            time.sleep(0.01)
        target.communicate()
        return cpu_seconds(profiler)


def accuracy_and_cost() -> list[list[str]]:
    recordings = Path("pptop.rec"), Path("perf.data")
    ours, perfs = [], []
    for _ in range(COST_ROUNDS):
        ours.append(cost_of_watching([*PROFILE, "-o", "pptop.json", "--record"], recordings[0]))
        recording = cost_of_watching([*PERF, "-o"], recordings[1])
        perfs.append(recording + cpu_seconds(start(["perf", "report", "--stdio"])))
    report = json.loads(Path("pptop.json").read_text())
    share = {row["function"]: row["total_pct"] for row in report["rows"]}
    return [
        ["Shares of a 75/25 split", f"{share['three_quarters']:.1f}/{share['one_quarter']:.1f}"],
        ["Whole stacks", f"{100 - 100 * report['cut_short'] / report['samples']:.1f}%"],
        [
            f"Samples taken and lost, of {TARGET_MS * HZ // 1000}",
            f"{report['samples']} and {report['lost']}",
        ],
        ["CPU for 5 s at 999 Hz", *(f"{statistics.median(t) * 1e3:.0f} ms" for t in (ours, perfs))],
        ["Size of that recording", *(f"{r.stat().st_size / 1e3:,.0f} kB" for r in recordings)],
    ]


def slowdown() -> list[str]:
    """The median rise in CPU time for a fixed amount of work, over short runs that take turns."""
    commands: list[list[str]] = [
        [],
        [*AS_USER, *PROFILE, "--"],
        [*PERF, "-o", "perf.data", "-F", "199", "--"],
    ]
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(SLOWDOWN_ROUNDS):
        for command, own in zip(commands, times, strict=True):
            run = [*command, "./stacks", "fixed", "0", "400"]
            own.append(float(subprocess.check_output(run, stderr=QUIET)))
    alone, *others = times
    ratios = [statistics.median(t / a for t, a in zip(own, alone, strict=True)) for own in others]
    return ["The target's slowdown at 199 Hz", *(f"{100 * (r - 1):+.1f}%" for r in ratios)]


def resident_mib(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 2**20


def memory(minutes: float) -> list[list[str]]:
    """Beside the idle threads, ten do a little work, and a brief one is born twice a second."""
    script = (
        "threads=989 [ park ] threads=10 [ repeat=0 [ spin=6 sleep=1000 ] ] say=ready "
        "repeat=0 [ serial=1 [ spin=12 ] sleep=500 ]"
    )
    with running([*AS_USER, "./workload", *script.split()]) as target:
        read_line(target)
        profiler = start([*PROFILE, "-o", "long.json", "-p", str(target.pid)])
        sizes = []
        for share in (0.2, 0.8):
            time.sleep(60 * minutes * share)
            sizes.append(resident_mib(profiler.pid))
        profiler.terminate()
        cpu = cpu_seconds(profiler)
    assert json.loads(Path("long.json").read_text())["samples"] > 0
    return [
        [f"Memory at 1000 threads, after {12 * minutes:g} s", f"{sizes[0]:.1f} MiB"],
        [f"The same after {60 * minutes:g} s", f"{sizes[1]:.1f} MiB"],
        ["CPU in that run, with attaching", f"{100 * cpu / 60 / minutes:.2f}%"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=float, metavar="MINUTES")
    minutes = parser.parse_args().memory
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        os.chdir(folder)
        os.environ["HOME"] = folder
        for program in (
            BUILD / "pptop",
            BUILD / "tests/workloads/stacks",
            BUILD / "tests/workloads/workload",
        ):
            shutil.copy(program, folder)
        shutil.copytree(BUILD / ".libs", ".libs", symlinks=True, ignore_dangling_symlinks=True)
        rows = memory(minutes) if minutes else [*accuracy_and_cost(), slowdown(), *memory(0.5)]
    print_table(["", "pptop profile", "perf"], [[*row, ""][:3] for row in rows])


if __name__ == "__main__":
    main()
