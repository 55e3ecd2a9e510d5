"""The hottest function of real programs, by pptop and by perf. Missing runtimes are left out."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import PPTOP, output_of, print_table

SOURCES = Path(__file__).resolve().parent / "programs"
JAVA = "java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"
NODE = "node --perf-basic-prof --interpreted-frames-native-stack"
# The tool that each needs, the command that prepares it, and the command that is profiled.
PROGRAMS = {
    "xz -T4": ("xz", f"cat {PPTOP} /usr/bin/perf | head -c 6M >data", "xz -T4 -1 -kf data"),
    "C++": ("g++", f"g++ -O2 -g {SOURCES}/words.cpp -o words", "./words"),
    "Rust": ("rustc", f"rustc -O -g {SOURCES}/words.rs -o words", "./words"),
    "Go": ("go", f"go build -o words {SOURCES}/words.go", "./words"),
    "Java": ("javac", f"javac -d . {SOURCES}/Primes.java", f"{JAVA} Primes"),
    "Node.js": ("node", "true", f"{NODE} {SOURCES}/fibonacci.js"),
    "Python 3.12": ("python3.12", "true", f"python3.12 -X perf {SOURCES}/fibonacci.py"),
}


def by_perf(command: list[str], folder: str, sort: str) -> list[tuple[float, str]]:
    record = ["perf", "record", "-BN", "--no-bpf-event", "-o", "perf.data", "-e", "task-clock:u", "-F", "999"]
    subprocess.run([*record, "--", *command], cwd=folder, capture_output=True, check=True)
    report = output_of(["perf", "report", "-i", f"{folder}/perf.data", "--stdio", "--sort", sort])
    rows = re.findall(r"^ +([\d.]+)% +(?:\[\.\] )?(.*\S)", report, re.MULTILINE)
    return [(float(share), name) for share, name in rows]


def compare(name: str, command: list[str], folder: str) -> list[str]:
    options = ["-F", "999", "--no-inline", "-o", "pptop.json"]
    profile = [PPTOP, "profile", *options, "--", *command]
    subprocess.run(profile, cwd=folder, capture_output=True, check=True)
    report = json.loads(Path(folder, "pptop.json").read_text())
    rows = [row for row in report["rows"] if row["module"]]
    user = sum(row["self"] for row in rows)
    # perf has no functions for a stripped file, only addresses.
    key = "module" if "+0x" in rows[0]["function"] else "function"
    hottest = rows[0][key]
    share = 100 * sum(row["self"] for row in rows if row[key] == hottest) / user
    perf_share, perf_name = by_perf(command, folder, "dso" if key == "module" else "sym")[0]
    return [
        name,
        f"`{hottest[:40]}` {share:.0f}%",
        f"`{perf_name[:40]}` {perf_share:.0f}%",
        f"{100 - 100 * report['cut_short'] / report['samples']:.1f}%",
    ]


def main() -> None:
    rows = []
    for name, (tool, prepare, command) in PROGRAMS.items():
        if not shutil.which(tool):
            print(f"{name} is left out: {tool} is not installed", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(prepare, shell=True, cwd=folder, check=True)
            rows.append(compare(name, command.split(), folder))
    print_table(["Program", "pptop", "perf", "Whole stacks"], rows)


if __name__ == "__main__":
    main()
