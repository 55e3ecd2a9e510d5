"""Short resources, hostile timing and signals: pptop degrades in the open, and harms nothing."""

import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import (
    AS_USER,
    IS_ROOT,
    ONE_PROCESSOR,
    PPTOP,
    Case,
    await_rest,
    column_sum,
    of_kind,
    stage,
    thread_totals,
    workload,
)

FAULTS = ("-e", "task-clock,page-faults")


def limited(*limits):
    return ["prlimit", *limits]


def last_interval(rows):
    return [row for row in rows if row["time"] == rows[-1]["time"]]


class Limits(Case):
    CROWD = "threads=200 [ name=idle-% park ] threads=1 [ name=late say=ready wait {} ] join"

    def test_ten_thousand_threads(self):
        target = self.target(
            "threads=9998 [ park ] threads=1 [ name=one "
            "say=ready wait touch=900 say=done park ] park"
        )
        pptop = self.attach("-I", "200", *FAULTS, "--active", "-p", target.pid)
        target.stdin.close()
        target.stdout.readline()
        self.await_intervals(pptop, 2)
        pptop.terminate()
        self.finish(pptop)
        self.assert_near(thread_totals(self.rows(), "page-faults")["one"], 900, 30)
        self.pptop("-n", "1", "-I", "10", *FAULTS, "-o", self.export, "-p", target.pid)
        self.assertEqual(len(of_kind(self.rows(), "thread")), 10000)

    def test_few_descriptors_go_to_the_threads_that_run(self):
        target = self.target(self.CROWD.format("repeat=0 [ touch=10 sleep=1 ]"))
        before = limited("--nofile=100:100")
        pptop = self.attach(
            "-I", "100", "-e", "page-faults,alignment-faults", "-p", target.pid, before=before
        )
        target.stdin.close()
        self.await_intervals(pptop, 4)
        pptop.terminate()
        self.assertIn("ulimit -n", self.finish(pptop).err)
        rows = of_kind(last_interval(self.rows()), "thread")
        self.assertEqual(len(rows), 202)
        self.assertGreater(sum("uncounted" in row["flags"] for row in rows), 150)
        (late,) = [row for row in rows if row["name"] == "late"]
        self.assertEqual((late["flags"], late["alignment-faults"]), ("", "0"))

    def test_a_thread_without_counters_has_proc_figures_and_no_false_zero(self):
        script = "threads=60 [ name=w-% sleep=200 touch=500 sleep=200 ] join"
        rows = self.launch(
            script,
            "-I",
            "60s",
            "-e",
            "page-faults,alignment-faults",
            before=limited("--nofile=80:80"),
        )
        uncounted = [row for row in of_kind(rows, "thread") if "uncounted" in row["flags"]]
        self.assertGreater(len(uncounted), 20)
        self.assertEqual({row["alignment-faults"] for row in uncounted}, {""})
        for name, faults in thread_totals(rows, "page-faults").items():
            self.assertTrue(name == "workload" or 500 <= faults <= 530, (name, faults))

    def test_no_locked_memory(self):
        threads = 70 * os.cpu_count() + 50
        script = (
            f"threads={threads} [ park ] say=ready wait serial=1 [ name=late touch=700 spin=400 ]"
        )
        before = [*AS_USER, *ONE_PROCESSOR, *limited("--memlock=0:0")]
        totals = thread_totals(self.watch(script, *FAULTS, before=before), "page-faults")
        self.assert_near(totals["late"], 700, 30)

    def test_pptop_raises_its_own_soft_limit_only(self):
        before = limited("--nofile=128:4096")
        done = self.pptop(
            "-b",
            "--",
            "sh",
            "-c",
            "ulimit -Sn; grep 'open files' /proc/$PPID/limits",
            before=before,
        )
        self.assertRegex(done.out, r"^128\n.* 4096 +4096")


class Churn(Case):
    def test_cpu_time_adds_up_and_memory_stays_flat(self):
        script = (
            "say=ready wait threads=2 [ serial=8000 [ ] ] join say=half "
            "wait threads=2 [ serial=12000 [ ] ] join say=done wait"
        )
        target = self.target(script)
        pptop = self.attach("-I", "10", *FAULTS, "--by", "process", "-p", target.pid)
        resident = []
        for _ in range(2):
            print(file=target.stdin, flush=True)
            target.stdout.readline()
            self.await_intervals(pptop, 3)
            resident.append(
                int(
                    re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pptop.pid}/status").read_text())[
                        0
                    ]
                )
            )
        ticks = Path(f"/proc/{target.pid}/stat").read_text().split()[13:15]
        target.stdin.close()
        self.finish(pptop)
        kernel = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        total = column_sum(of_kind(self.rows(), "total"), "task-clock") / 1e9
        self.assert_task_clock(total, 0.95 * kernel, 1.3 * kernel + 0.03)
        # The sanitizer holds freed memory back.
        if "sanitized" not in os.environ.get("PPTOP_BUILD", ""):
            self.assertLess(resident[1] - resident[0], 4096)

    def test_lost_records_lead_to_a_rescan(self):
        target = self.target("say=ready wait threads=600 [ name=burst-% park ] say=made park")
        pptop = self.attach("-I", "50", *FAULTS, "-p", target.pid)
        pptop.send_signal(signal.SIGSTOP)
        target.stdin.close()
        target.stdout.readline()
        pptop.send_signal(signal.SIGCONT)
        self.await_intervals(pptop, 3)
        pptop.terminate()
        self.finish(pptop)
        self.assertEqual(len(of_kind(last_interval(self.rows()), "thread")), 601)


class Timing(Case):
    def test_the_target_ends_or_changes_at_any_moment_of_the_attach(self):
        chance = random.Random(1)
        for attempt in range(40):
            ending = ["", "exec true", "raise=9", "threads=1 [ exec true ] park"][attempt % 4]
            target = self.target(f"threads=60 [ park ] say=ready wait {ending}")
            self.export.unlink(missing_ok=True)
            pptop = self.start([PPTOP, "-I", "10", "-o", self.export, "-p", target.pid])
            time.sleep(chance.uniform(0, 0.02))
            target.stdin.close()
            self.finish(pptop, None)
            if pptop.returncode == 0:
                self.assertEqual(self.rows()[-1]["kind"], "total")
            else:
                self.assertEqual(pptop.returncode, 2, pptop.err)
                self.assertRegex(pptop.err, "has already exited|there is no process")

    def test_a_stopped_target_reads_as_idle(self):
        target = self.target("say=ready repeat=0 [ loop=100000 ]")
        target.send_signal(signal.SIGSTOP)
        os.waitpid(target.pid, os.WUNTRACED)
        self.pptop("-I", "50", "-n", "3", "-o", self.export, "-p", target.pid)
        self.assertEqual([row["cpu_pct"] for row in self.rows()][2:], ["0"] * 4)

    def test_rates_stay_right_across_a_stop_of_pptop(self):
        target = self.target("say=ready wait touch=3000 say=done park")
        pptop = self.attach("-I", "50", *FAULTS, "-p", target.pid)
        pptop.send_signal(signal.SIGSTOP)
        os.waitpid(pptop.pid, os.WUNTRACED)
        target.stdin.close()
        target.stdout.readline()
        time.sleep(0.4)
        pptop.send_signal(signal.SIGCONT)
        self.await_intervals(pptop, 2)
        pptop.terminate()
        self.finish(pptop)
        totals = of_kind(self.rows(), "total")
        gap = max(totals, key=lambda row: float(row["page-faults"]))
        self.assertGreater(float(gap["interval"]), 0.4)
        self.assert_near(float(gap["page-faults_per_s"]) * float(gap["interval"]), 3000, 30)
        self.assert_near(column_sum(totals, "interval"), float(totals[-1]["time"]), 1e-6)

    def test_an_attached_target_never_notices(self):
        target = self.target("threads=3 [ park ] say=ready wait say=fine exit=3")

        def switches():
            return [
                re.findall(".*ctxt.*", path.read_text())
                for path in Path(f"/proc/{target.pid}/task").glob("*/status")
            ]

        await_rest(target.pid)
        before = switches()
        for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT):
            pptop = self.attach("-I", "10", "-p", target.pid)
            pptop.send_signal(number)
            self.finish(pptop, -number if number == signal.SIGKILL else 0)
        self.assertEqual(switches(), before)
        self.assertEqual(self.finish(target, 3, "\n").out, "fine\n")


class Capabilities(Case):
    def test_none_reaches_a_launched_program(self):
        if not IS_ROOT:
            self.skipTest("only root can give a file capabilities")
        folder = self.folder / "capable"
        shutil.copytree(stage(), folder)
        self.folder.chmod(0o755)
        subprocess.run(
            ["setcap", "cap_perfmon,cap_sys_ptrace,cap_ipc_lock=eip", folder / "pptop"], check=True
        )
        look = (
            "grep -E 'Cap(Prm|Eff|Inh|Amb)' /proc/$$/status; "
            f"{workload('')[0]} serial=1 [ name=t touch=500 ]"
        )
        command = [
            folder / "pptop",
            "-b",
            "--format",
            "csv",
            "-e",
            "page-faults:k,page-faults:u",
            "--",
            "sh",
            "-c",
            look,
        ]
        # The leak checker cannot trace a process that has capabilities.
        done = self.finish(self.start([*AS_USER, *command]), None)
        self.assertEqual(set(done.out.split()[1::2]), {"0" * 16})
        self.assertNotIn("cannot count", done.err)
        self.assertRegex(done.err, r",t,\d+,[\d.]+,100,50\d,")
