"""What the end-to-end tests share: running pptop on the workload, and reading its CSV."""

import atexit
import csv
import functools
import io
import math
import os
import shlex
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PPTOP_BUILD", ROOT / "build/native"))
PATIENCE = 60  # seconds; only a failing test waits this long
NOBODY = 65534
IS_ROOT = os.geteuid() == 0

# Neither the user's configuration nor their locale may reach a test.
os.environ.update(XDG_CONFIG_HOME="/nonexistent", LC_ALL="C.UTF-8")
os.environ.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
# Up to GCC 13, the leak check can crash on the thread-local variables of a library such as libdw.
os.environ.setdefault("LSAN_OPTIONS", "intercept_tls_get_addr=0")


@functools.cache
def stage():
    """A copy of the build that any user may run, as the checkout may be private."""
    folder = Path(tempfile.mkdtemp(prefix="pptop-stage-"))
    atexit.register(shutil.rmtree, folder)
    folder.chmod(0o755)
    (folder / ".libs").mkdir()
    for library in BUILD.glob(".libs/*.so*"):
        shutil.copy(library, folder / ".libs", follow_symlinks=False)
    for program in [BUILD / "pptop", *BUILD.glob("tests/workloads/*")]:
        if program.is_file() and os.access(program, os.X_OK):
            shutil.copy(program, folder)
    return folder


PPTOP = str(stage() / "pptop")
# What goes before a command to run it without privileges.
AS_USER = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if IS_ROOT else []
# For pptop and a thread that it must find in time. If that spins rather than sleeps, whatever
# holds up the one holds up the other too.
ONE_PROCESSOR = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]


def workload(script, program="workload"):
    """The command for a script of tests/workloads/workload.c."""
    return [str(stage() / program), *shlex.split(script)]


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def of_kind(rows, kind):
    return [row for row in rows if row["kind"] == kind]


def column_sum(rows, column):
    """NaN, which fails every comparison, if a value is missing or there are no rows."""
    return sum(float(row[column] or "nan") for row in rows) if rows else math.nan


def known_sum(rows, column):
    """For rows of which some may rightly lack the value."""
    return column_sum([row for row in rows if row[column]], column)


def thread_totals(rows, column, add=column_sum):
    """Each thread's sum over all intervals, under its last name."""
    threads = {}
    for row in of_kind(rows, "thread"):
        threads.setdefault(row["tid"], []).append(row)
    return {own[-1]["name"]: add(own, column) for own in threads.values()}


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what() if callable(what) else what}")
        time.sleep(0.01)
    return result


def await_rest(pid, but=None):
    """Waits until the process's threads are all asleep, but for that tid."""
    tasks = [task for task in Path(f"/proc/{pid}/task").iterdir() if task.name != str(but)]
    wait_until(lambda: all(") S " in (task / "stat").read_text() for task in tasks), "its rest")


def stolen_seconds():
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


class Case(unittest.TestCase):
    """Gives each test a folder, `self.folder`, and ends the processes that it started."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="pptop-test-"))
        self.folder.chmod(0o777)
        self.addCleanup(shutil.rmtree, self.folder)
        self.export = self.folder / "out.csv"
        self.stolen_before = stolen_seconds()

    def start(self, command, **options):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        process = subprocess.Popen(
            [str(word) for word in command], cwd=self.folder, text=True, **pipes | options
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0, feed=None):
        """Waits for the process, checks its status, and sets its `out` and `err`."""
        process.out, process.err = process.communicate(feed, timeout=PATIENCE)
        if status is not None:
            self.assertEqual(process.returncode, status, process.err)
        return process

    def pptop(self, *arguments, status=0, before=(), feed=None, **options):
        return self.finish(self.start([*before, PPTOP, *arguments], **options), status, feed)

    def rows(self):
        return parse_csv(self.export.read_text())

    def launch(self, script, *arguments, program="workload", **options):
        """Runs the workload under pptop to its end, and returns the exported rows."""
        self.export.unlink(missing_ok=True)
        command = workload(script, program)
        self.done = self.pptop("-b", "-o", self.export, *arguments, "--", *command, **options)
        return self.rows()

    def target(self, script, before=()):
        """Starts the workload, and waits for its `say=ready`."""
        process = self.start([*before, *workload(script)])
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def attach(self, *arguments, before=()):
        """Starts an export, and waits for its first interval."""
        self.export.unlink(missing_ok=True)
        process = self.start([*before, PPTOP, "-b", "-o", self.export, *arguments])
        self.await_intervals(process, 1)
        return process

    def await_intervals(self, process, count):
        """Waits until the export has grown by that many intervals."""

        def written():
            return self.export.read_text().count(",total,,,") if self.export.exists() else 0

        goal = written() + count
        wait_until(lambda: written() >= goal or process.poll() is not None, "an interval")

    def watch(self, script, *arguments, before=()):
        """Attaches at the script's `say=ready wait`, lets it finish, and returns the rows."""
        target = self.target(script, before)
        pptop = self.attach("-I", "100", *arguments, "-p", target.pid, before=before)
        target.stdin.close()
        self.done = self.finish(pptop)
        return self.rows()

    def assert_near(self, actual, expected, margin):
        self.assertAlmostEqual(float(actual), expected, delta=margin)

    def assert_task_clock(self, seconds, least, most):
        """task-clock also runs while a hypervisor has the processor."""
        self.assertGreater(seconds, least)
        self.assertLess(seconds, most + stolen_seconds() - self.stolen_before)
