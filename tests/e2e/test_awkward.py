"""Awkward programs give the same output and exit status under every launching command as alone."""

import platform
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import PPTOP, ROOT, Case, workload

ONCE = ["--runs", "1", "--warmup", "0", "--show-output", "--ignore-failure", "-o", "/dev/null"]

# Every command that launches a program. These run it once, and exit with its status.
PASSING_STATUS = {
    "live": ["-b", "-o", "/dev/null"],
    "why": ["why", "-o", "/dev/null"],
    "profile": ["profile", "--wall", "-F", "999", "-o", "/dev/null"],
    "stat": ["stat", "-o", "/dev/null"],
    "stat --alloc": ["stat", "--alloc", "-o", "/dev/null"],
}
# These run a line of shell several times: how often, and the arguments for that line.
REPEATING = {
    "compare": (2, lambda line: ["compare", *ONCE, line, f"{line} #"]),
    "fit": (3, lambda line: ["fit", *ONCE, "--sizes", "1,2,3", "--", "sh", "-c", line, "{n}"]),
}


class Awkward(Case):
    def outcome(self, *command):
        done = self.finish(self.start(command), None)
        return done.out, done.returncode if done.returncode >= 0 else 128 - done.returncode

    def check(self, command, expected, launchers=(*PASSING_STATUS, *REPEATING)):
        line = f"{shlex.join(map(str, command))} 2>&1"
        out, status = self.outcome("sh", "-c", f"exec {line}")
        self.assertEqual((expected[0] in out, status), (True, expected[1]), out)
        for name in launchers:
            with self.subTest(name):
                if name in PASSING_STATUS:
                    arguments = [*PASSING_STATUS[name], "--", "sh", "-c", f"exec {line}"]
                    self.assertEqual(self.outcome(PPTOP, *arguments), (out, status))
                else:
                    runs, arguments = REPEATING[name]
                    printed, _ = self.outcome(PPTOP, *arguments(f"{line}; echo $?"))
                    self.assertEqual(printed, f"{out}{status}\n" * runs)

    def check_own(self, name, expected=None):
        self.check(workload(name, "awkward"), expected or (f"{name} done", 0))

    def test_it_relies_on_the_lowest_free_descriptor(self):
        self.check_own("lowest-descriptor", ("0 1 2 3 0 wrong", 0))

    def test_it_may_open_no_descriptor(self):
        self.check_own("no-descriptors")

    def test_it_locks_its_memory(self):
        self.check_own("lock-memory", ("mlockall 0", 0))

    def test_it_forbids_the_time_stamp_counter(self):
        self.check_own("forbid-tsc")

    def test_a_seccomp_filter(self):
        self.check_own("seccomp-filter", ("", 5))

    def test_strict_seccomp(self):
        if "Seccomp:\t0" not in Path("/proc/self/status").read_text():
            self.skipTest("strict mode cannot be entered under a filter")
        self.check_own("strict-seccomp", ("strict", 7))

    def test_a_filter_that_outlasts_an_exec_and_forbids_shared_memory(self):
        self.check_own("filter-and-exec", ("threads done", 0))

    def test_it_forks_from_threads_and_closes_everything(self):
        script = "threads=2 [ forks=2 [ closeall serial=2 [ errno ] ] join ] join exit=7"
        self.check(workload(script), ("errno 0", 7))

    def test_a_static_program(self):
        self.check(workload("threads=3 [ ] join say=hi exit=5", "workload-static"), ("hi", 5))

    @unittest.skipUnless(platform.machine() == "x86_64", "needs 32-bit x86")
    def test_a_32_bit_program_also_as_a_child(self):
        self.check(["/lib32/libc.so.6"], ("GNU C Library", 0))
        self.check(["sh", "-c", "/lib32/libc.so.6; exit 3"], ("GNU C Library", 3))

    def test_a_program_with_its_own_loader_gets_no_library(self):
        maps = Path("/proc/self/maps").read_text()
        loader = shutil.copy(re.search(r"/\S*/ld-linux\S*", maps)[0], self.folder)
        source = 'char *getenv(const char *); int main(void) { return !!getenv("LD_PRELOAD"); }'
        build = ["cc", "-xc", "-", "-o", self.folder / "own", f"-Wl,--dynamic-linker={loader}"]
        subprocess.run(build, input=source, text=True, check=True)
        self.assertIn("a C library of its own", self.pptop("-b", "--", "./own").err)

    def test_leak_sanitizer(self):
        source, program = ROOT / "tests/workloads/awkward.c", self.folder / "leak"
        subprocess.run(
            ["cc", "-D_GNU_SOURCE", "-fsanitize=leak", "-o", program, source], check=True
        )
        self.check([program, "threads"], ("threads done", 0))

    def test_helgrind_and_drd(self):
        for tool in ("helgrind", "drd"):
            valgrind = ["valgrind", "-q", f"--tool={tool}", "--error-exitcode=9"]
            # Valgrind is slow to start, and this command loads all that any other does.
            command = [*valgrind, *workload("threads", "awkward")]
            self.check(command, ("threads done", 0), ["stat --alloc"])
