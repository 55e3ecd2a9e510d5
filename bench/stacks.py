"""What sampling stacks costs and how right it is, beside perf. MINUTES=1 makes it shorter."""

import csv
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from common import BUILD, PPTOP, print_table, read_line, running

AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.geteuid() == 0)
MINUTES = float(os.environ.get("MINUTES", "10"))
PERF = ["perf", "record", "-N", "-o", "perf.data", "-e", "task-clock:u", "--call-graph", "dwarf"]
PROFILE = [*AS_USER, "./pptop", "profile"]
QUIET = subprocess.DEVNULL


def cpu_seconds(process: "subprocess.Popen[bytes]") -> float:
    """Waits for it. What the children that it has waited for used is included."""
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, process.args
    return usage.ru_utime + usage.ru_stime


def start(command: list[str]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(command, stdout=QUIET, stderr=QUIET)


def cost_of_watching(command: list[str]) -> float:
    """The profiler's CPU time for a target that runs for 5 s."""
    with running([*AS_USER, "./stacks", "cue", "5000", "0"]) as target:
        read_line(target)
        profiler = start([*command, "-p", str(target.pid)])
        time.sleep(1)
        target.communicate()
        return cpu_seconds(profiler)


def accuracy_and_cost() -> list[list[str]]:
    ours = cost_of_watching([*PROFILE, "-F", "999", "--record", "pptop.rec", "-o", "pptop.json"])
    perf = cost_of_watching([*PERF, "-F", "999"]) + cpu_seconds(
        start(["perf", "report", "-i", "perf.data", "--stdio"])
    )
    report = json.loads(Path("pptop.json").read_text())
    share = {row["function"]: row["total_pct"] for row in report["rows"]}
    sizes = [Path(name).stat().st_size for name in ("pptop.rec", "perf.data")]
    return [
        ["Shares of a 75/25 split", f"{share['three_quarters']:.1f}/{share['one_quarter']:.1f}"],
        ["Whole stacks", f"{100 - 100 * report['cut_short'] / report['samples']:.1f}%"],
        ["Samples lost", f"{report['lost']} of {report['samples'] + report['lost']}"],
        ["CPU for 5 s at 999 Hz", f"{ours * 1e3:.0f} ms", f"{perf * 1e3:.0f} ms"],
        ["Size of that recording", *(f"{size / 1e3:,.0f} kB" for size in sizes)],
    ]


def slowdown() -> list[str]:
    """The median rise in CPU time for a fixed amount of work, over short runs that take turns."""
    commands = [[], [*PROFILE, "--"], [*PERF, "-F", "199", "--"]]
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(max(15, round(10 * MINUTES))):
        for command, own in zip(commands, times, strict=True):
            run = [*command, "./stacks", "fixed", "0", "400"]
            own.append(float(subprocess.check_output(run, stderr=QUIET)))
    alone, *others = times
    ratios = [statistics.median(t / a for t, a in zip(own, alone, strict=True)) for own in others]
    return ["The target's slowdown at 199 Hz", *(f"{100 * (r - 1):+.1f}%" for r in ratios)]


def resident_mib(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 2**20


def memory() -> list[list[str]]:
    with running([*AS_USER, "./stacks", "cue", "100000000", "999"]) as target:
        read_line(target)
        profiler = start([*PROFILE, "-o", "long.csv", "-p", str(target.pid)])
        assert target.stdin
        target.stdin.close()
        sizes = []
        for share in (0.1, 0.9):
            time.sleep(60 * MINUTES * share)
            sizes.append(resident_mib(profiler.pid))
        profiler.terminate()
        cpu = cpu_seconds(profiler)
    with open("long.csv") as file:
        assert "three_quarters" in [row["function"] for row in csv.DictReader(file)]
    return [
        [f"Memory at 1000 threads, after {MINUTES / 10:g} min", f"{sizes[0]:.1f} MiB"],
        [f"The same after {MINUTES:g} min", f"{sizes[1]:.1f} MiB"],
        ["CPU at 1000 threads, one of them busy", f"{100 * cpu / 60 / MINUTES:.2f}%"],
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        os.chdir(folder)
        os.environ["HOME"] = folder
        shutil.copy(PPTOP, folder)
        shutil.copy(BUILD / "tests/workloads/stacks", folder)
        shutil.copytree(BUILD / ".libs", ".libs", symlinks=True, ignore_dangling_symlinks=True)
        rows = [*accuracy_and_cost(), slowdown(), *memory()]
    print_table(["", "pptop profile", "perf"], [[*row, ""][:3] for row in rows])


if __name__ == "__main__":
    main()
