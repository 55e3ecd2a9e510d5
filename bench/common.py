"""What the benchmarks share."""

import contextlib
import os
import shlex
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build/native"
PPTOP = str(BUILD / "pptop")
EVENTS = "task-clock,page-faults,context-switches,cpu-migrations"

os.environ["XDG_CONFIG_HOME"] = "/nonexistent"


def workload(script: str, program: str = "workload") -> list[str]:
    return [str(BUILD / "tests/workloads" / program), *shlex.split(script)]


@contextlib.contextmanager
def running(command: Sequence[str]) -> Iterator["subprocess.Popen[str]"]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def read_line(process: "subprocess.Popen[str]") -> str:
    assert process.stdout
    return process.stdout.readline()


def output_of(command: Sequence[str]) -> str:
    return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("|", " | ".join(headings), "|")
    print("| --- |" + " ---: |" * (len(headings) - 1))
    for row in rows:
        print("|", " | ".join(row), "|")
    print(flush=True)
