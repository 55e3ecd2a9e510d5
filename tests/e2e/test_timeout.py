"""With --timeout the program is the reaper's child, and is measured and treated as without."""

import os
import signal

from harness import Case, of_kind, workload


class UnderTheReaper(Case):
    def totals(self, script, *options, status=0):
        command = workload(script)
        self.pptop("stat", "-o", self.export, *options, "--", *command, status=status)
        return {row["measure"]: row["mean"] for row in of_kind(self.rows(), "total")}

    def test_the_kernels_accounts_are_in_the_totals(self):
        for more in ([], ["--per-thread"]):
            totals = self.totals("touch=2000 naps=50 spin=30", "--timeout", "60s", *more)
            self.assert_near(totals["minor-faults"], 2060, 60)
            self.assert_near(totals["voluntary-switches"], 55, 15)
            self.assertGreaterEqual(float(totals["user-time"]) + float(totals["system-time"]), 29e6)

    def test_the_exit_status_is_the_programs(self):
        self.pptop("stat", "--timeout", "60s", "--", "sh", "-c", "exit 7", status=7)
        self.pptop("stat", "--timeout", "60s", "--", "sh", "-c", "kill -USR1 $$", status=138)

    def test_a_death_by_seccomp_names_the_way_out(self):
        arguments = ["--timeout", "60s", "--per-thread", "--", *workload("forbid-prctl", "awkward")]
        done = self.pptop("stat", *arguments, status=128 + signal.SIGSYS)
        self.assertIn("try --no-preload", done.err)

    def test_the_programs_exit_belongs_to_the_interval_that_the_limit_ends(self):
        linger = "trap 'sleep 0.3; exit' TERM; sleep 60 & wait"
        self.pptop("why", "--timeout", "900ms", "--record", "run.rec", "--", "sh", "-c", linger)
        self.pptop("replay", "-o", self.export, "run.rec")
        self.assertGreaterEqual(float(self.rows()[-1]["interval"]), 0.3)

    def test_it_keeps_the_process_group_and_standard_input(self):
        script = "read line; echo $line $(cut -d' ' -f5 /proc/$$/stat)"
        done = self.pptop("stat", "--timeout", "60s", "--", "sh", "-c", script, feed="typed\n")
        self.assertEqual(done.out, f"typed {os.getpgrp()}\n")
