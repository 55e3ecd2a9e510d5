"""libpptop counts every thread from its start, and does the program no harm."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter

from harness import (
    AS_USER,
    IS_ROOT,
    ONE_PROCESSOR,
    PPTOP,
    ROOT,
    Case,
    known_sum,
    of_kind,
    stage,
    thread_totals,
    wait_until,
    workload,
)

CHURN = "serial=300 [ name=brief-% touch=10 ]"


def flags_by_name(rows):
    return {row["name"]: row["flags"].split() for row in of_kind(rows, "thread")}


class EveryThread(Case):
    def check_brief(self, start, *arguments, end="", **options):
        # Whichever thread first uses a page of the C library faults on it, so a spare one does.
        script = (
            f"serial=1 [ name=spare-% touch=1 {end} ] "
            f"{start}=400 [ name=early name=brief-% touch=40 {end} ] join"
        )
        rows = self.launch(script, "-e", "page-faults", *arguments, **options)
        totals, flags = thread_totals(rows, "page-faults"), flags_by_name(rows)
        self.assertEqual(len(totals), 402)
        for number in range(400):
            self.assert_near(totals[f"brief-{number}"], 44, 4)
            self.assertEqual(flags[f"brief-{number}"], ["exited"])

    def test_one_after_the_other(self):
        self.check_brief("serial")

    def test_all_at_once_as_an_ordinary_user(self):
        self.check_brief("threads", before=AS_USER)

    def test_c11_threads(self):
        self.check_brief("c11")

    def test_threads_that_call_pthread_exit(self):
        self.check_brief("serial", end="quit")

    def test_cancelled_threads_on_the_least_stack(self):
        rows = self.launch(
            "cancelled=50 [ name=c-% touch=40 park ]", "-e", "minor-faults,user-time"
        )
        totals = thread_totals(rows, "minor-faults")
        for number in range(1, 50):
            self.assert_near(totals[f"c-{number}"], 44, 4)
        self.assertNotIn("", {row["user-time"] for row in of_kind(rows, "thread")})

    def test_without_perf_event(self):
        self.check_brief("serial", "--backend", "proc")

    def test_more_exits_between_two_ticks_than_there_are_exit_records(self):
        script = "serial=1500 [ name=brief-% touch=10 ]"
        rows = self.launch(script, "-e", "page-faults", "--backend", "proc", "-I", "60s")
        totals = thread_totals(rows, "page-faults")
        for number in range(1, 1500):
            self.assert_near(totals[f"brief-{number}"], 14, 4)

    def test_a_thread_cannot_stop_its_own_counters(self):
        rows = self.launch("disable-counters", "-e", "task-clock,page-faults", program="awkward")
        self.assertGreater(thread_totals(rows, "task-clock")["disabler"], 45e6)
        self.assert_near(thread_totals(rows, "page-faults")["disabler"], 1000, 20)

    def in_namespace(self, *options):
        unshare = ["unshare", *([] if IS_ROOT else ["-r"]), *options, "-f"]
        if self.finish(self.start([*unshare, "true"]), None).returncode:
            self.skipTest("this user may not make the namespace")
        script = "serial=3 [ name=inner-% touch=500 spin=30 ]"
        arguments = ["-b", "-I", "60s", "-e", "page-faults", "-o", self.export]
        self.done = self.pptop(*arguments, "--", *unshare, *workload(script))
        return self.rows()

    def test_in_a_time_namespace(self):
        for offset in ("100000", "-5"):
            self.in_namespace("-T", f"--monotonic={offset}")
            lines = [line.split() for line in self.done.err.splitlines() if " inner-" in line]
            self.assertEqual(len(lines), 3)
            for _, _, real, cpu_pct, *_ in lines:
                self.assertRegex(real, r"^\d[\d.]*m?s$")
                self.assertTrue(1 < float(cpu_pct) <= 101, cpu_pct)

    def test_in_a_pid_namespace_the_rings_find_them(self):
        totals = thread_totals(self.in_namespace("-p"), "page-faults", known_sum)
        self.assertIn("another PID namespace", self.done.err)
        self.assert_near(totals["inner-2"], 500, 30)

    def test_forked_and_executed_children(self):
        child = " ".join(workload("name=run-% touch=3000"))
        script = f"forks=5 [ name=forked-% touch=1000 ] forks=1 [ exec sh -c '{child}; true' ] join"
        rows = self.launch(script, "-e", "page-faults")
        totals = thread_totals(rows, "page-faults")
        for number in range(5):
            self.assert_near(totals[f"forked-{number}"], 1040, 40)
        self.assert_near(totals["run-0"], 3100, 100)
        self.assertFalse(
            [name for name, flags in flags_by_name(rows).items() if "partial" in flags]
        )

    def test_exited_threads_have_their_scheduler_figures(self):
        script = (
            "serial=1 [ name=napper naps=200 spin=30 ] "
            "threads=1 [ name=left naps=100 serial=1 [ name=ender exit=0 ] ] park"
        )
        for before in ([], AS_USER):
            rows = self.launch(script, "-I", "60s", before=before)
            by_name = {row["name"]: row for row in of_kind(rows, "thread")}
            self.assert_near(by_name["napper"]["voluntary-switches"], 200, 25)
            self.assert_near(by_name["left"]["voluntary-switches"], 100, 25)
            used = sum(float(by_name["napper"][time]) for time in ("user-time", "system-time"))
            self.assertGreaterEqual(used, 30e6)
            for column in ("run-queue-wait", "cpu-migrations", "major-faults"):
                self.assertNotEqual(by_name["napper"][column], "")

    def test_a_launch_ends_with_a_summary(self):
        self.launch("serial=12 [ name=w-% ] serial=1 [ name=top spin=80 touch=700 ]", "-e", "cs")
        lines = self.done.err.splitlines()
        self.assertIn("14 threads in all, 13 spawned", lines[0])
        self.assertEqual(
            lines[1].split(),
            ["TID", "THREAD", "REAL", "CPU%", "USER", "SYS", "VCSW", "ICSW", "MINFLT", "MAJFLT"],
        )
        self.assertRegex(lines[2], r" top .* 70\d +0$")
        self.assertIn("total", lines[-1])


class ManyThreads(Case):
    def check_rows(self, script, brief, others):
        rows = of_kind(self.launch(script, "-e", "page-faults", "-I", "60s"), "thread")
        self.assertEqual(
            Counter((row["name"], row["flags"]) for row in rows),
            {("brief", "exited"): brief, ("workload", "exited"): others},
        )
        self.assertGreaterEqual(
            min(int(r["page-faults"]) for r in rows if r["name"] == "brief"), 10
        )

    def test_each_has_one_row_when_they_come_faster_than_pptop_takes_them(self):
        self.check_rows("forks=10 [ serial=800 [ name=brief touch=10 ] ] join", 8000, 11)

    def test_so_has_each_child(self):
        child = "forks=1 [ name=brief touch=10 ] join"
        self.check_rows(f"forks=8 [ repeat=200 [ {child} ] ] join", 1600, 9)


class WithoutTheLibrary(Case):
    def check_partial(self, script, *arguments, faults=2000, **options):
        rows = self.launch(script, "-e", "page-faults", *arguments, before=ONE_PROCESSOR, **options)
        self.assertIn("partial", flags_by_name(rows)["late"])
        self.assert_near(thread_totals(rows, "page-faults")["late"], faults, 30)

    def test_a_static_program(self):
        script = "serial=1 [ name=late touch=2000 spin=50 ]"
        self.check_partial(script, program="workload-static")

    def test_a_bare_clone(self):
        # A child also faults on the pages that it shares with its parent.
        self.check_partial("clone [ name=late touch=2000 spin=50 ] join", faults=2030)

    def test_no_preload(self):
        self.check_partial("serial=1 [ name=late touch=2000 spin=50 ]", "--no-preload")
        self.assertEqual(
            self.pptop("--no-preload", "-b", "--", "sh", "-c", "echo $LD_PRELOAD").out, "\n"
        )

    def test_a_setuid_program_is_reported(self):
        program = self.folder / "privileged"
        shutil.copy(workload("")[0], program)
        program.chmod(0o4755)
        command = [program, "spin=100"] if AS_USER else ["su", "-c", "true"]
        done = self.pptop(
            "-b", "-o", self.export, "--", *command, before=[*AS_USER, *ONE_PROCESSOR], status=None
        )
        self.assertRegex(done.err, r"(privileged|su) is not measurable: it is setuid")

    def test_a_library_that_others_could_replace_is_refused(self):
        shutil.copytree(stage() / ".libs", self.folder / ".libs")
        shutil.copy(PPTOP, self.folder)
        done = self.finish(
            self.start([self.folder / "pptop", "-b", "--", "printenv", "LD_PRELOAD"]), 1
        )
        self.assertIn("another user could replace", done.err)


class NoHarm(Case):
    def same_as_alone(self, *command, **options):
        alone = self.finish(self.start(command, **options), None)
        watched = self.pptop(
            "-b", "-o", self.export, "--", *command, status=alone.returncode, **options
        )
        self.assertEqual(watched.out, alone.out)
        self.assertEqual(watched.err.partition("pptop: ")[0], alone.err)
        return watched

    def test_the_users_own_preload_is_kept(self):
        done = self.pptop(
            "-b",
            "--",
            "printenv",
            "LD_PRELOAD",
            env=os.environ
            | {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"},
        )
        self.assertRegex(done.out, r"^libm.so.6:/.*/libpptop.so")

    def test_descriptors_signals_and_limits_are_as_without_pptop(self):
        look = (
            "ls /proc/$$/fd; grep -E '^Sig(Blk|Ign|Cgt)' /proc/self/status; ulimit -Sn; ulimit -Sl"
        )
        self.same_as_alone("sh", "-c", look)

    def test_errno_is_untouched(self):
        self.assertEqual(
            self.same_as_alone(
                *workload("errno serial=3 [ errno ] forks=1 [ errno ] join")
            ).out.count("errno"),
            5,
        )

    def test_closing_every_descriptor(self):
        script = (
            "threads=1 [ repeat=3000 [ closeall ] ] serial=200 [ "
            "closeall ] join serial=1 [ name=last touch=900 ] say=done"
        )
        self.same_as_alone(*workload(script))
        self.assert_near(thread_totals(self.rows(), "minor-faults")["last"], 904, 4)

    def test_forking_from_threads(self):
        self.same_as_alone(
            *workload("threads=8 [ repeat=10 [ forks=1 [ serial=2 [ ] ] ] join ] join exit=7")
        )

    def test_a_daemon_outlives_the_launch(self):
        pptop = self.start(
            [PPTOP, "-b", "--", *workload("forks=1 [ wait serial=5 [ ] say=alive ]")]
        )
        self.assertEqual(pptop.wait(), 0)
        self.assertEqual(self.finish(pptop, feed="\n").out, "alive\n")

    def test_a_program_with_few_descriptors_to_spare(self):
        command = " ".join(workload("threads=100 [ name=t-% touch=20 ] join say=done"))
        self.same_as_alone("sh", "-c", f"ulimit -n 12; exec {command}")
        self.assertEqual(len(thread_totals(self.rows(), "cpu_pct")), 101)

    def test_a_program_that_sandboxes_itself(self):
        self.assertIn("sandbox itself", self.same_as_alone(*workload("sandbox exit=6")).err)

    def test_a_death_by_seccomp_names_the_way_out(self):
        command = ["--", *workload("forbid-prctl", "awkward")]
        for arguments in (["-b"], ["stat", "--per-thread"]):
            done = self.pptop(*arguments, *command, status=128 + signal.SIGSYS)
            self.assertIn("try --no-preload", done.err)
            self.assertIn("threads done", self.pptop(*arguments, "--no-preload", *command).out)

    def test_address_sanitizer(self):
        source = ROOT / "tests/workloads/workload.c"
        program = self.folder / "sanitized"
        subprocess.run(
            ["cc", "-D_GNU_SOURCE", "-fsanitize=address", "-o", program, source], check=True
        )
        self.same_as_alone(
            program, *["threads=5", "[", "name=t-%", "touch=9", "]", "join", "say=fine"]
        )
        self.assertIn("t-4", flags_by_name(self.rows()))
        self.assertIn("with a sanitizer", self.pptop("-b", "--alloc", "--", program, "touch=1").err)

    def test_the_program_goes_on_when_pptop_is_stopped_or_killed(self):
        for number in (signal.SIGSTOP, signal.SIGKILL):
            script = f"say=ready wait {CHURN} {CHURN} forks=3 [ ] join say=done"
            pptop = self.start([PPTOP, "-b", "-o", self.export, "--", *workload(script)])
            self.assertEqual(pptop.stdout.readline(), "ready\n")
            pptop.send_signal(number)
            pptop.stdin.close()
            self.assertEqual(pptop.stdout.readline(), "done\n")
            pptop.send_signal(signal.SIGCONT)
            wait_until(lambda process=pptop: process.poll() is not None, "pptop's end")
            self.assertEqual(pptop.returncode, 0 if number == signal.SIGSTOP else -signal.SIGKILL)

    def test_python(self):
        code = "import threading as t; [t.Thread(target=print, args=[1]).start() or 0]; exit(3)"
        self.same_as_alone(sys.executable, "-c", code)

    def test_node(self):
        self.same_as_alone(
            "node", "-e", "require('fs').stat('.', () => { console.log(1); process.exitCode = 4 })"
        )

    def test_jvm(self):
        self.same_as_alone("java", "-version")
        self.assertTrue(
            [name for name in flags_by_name(self.rows()) if re.match("VM Thread", name)]
        )

    def test_static_program(self):
        self.same_as_alone(*workload("threads=3 [ ] join say=static exit=5", "workload-static"))

    def test_the_library_needs_libc_only_and_exports_little(self):
        library = stage() / ".libs/libpptop.so.0"
        needed = re.findall(
            r"NEEDED\s+(\S+)", subprocess.check_output(["objdump", "-p", library], text=True)
        )
        self.assertLessEqual(set(needed), {"libc.so.6", "libdl.so.2", "libpthread.so.0"})
        exported = subprocess.check_output(
            ["nm", "-D", "--defined-only", "-j", library], text=True
        ).split()
        self.assertFalse([name for name in exported if re.match("segment_|client_|usage_", name)])
