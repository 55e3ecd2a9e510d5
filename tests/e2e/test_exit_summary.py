"""The summary that ends a launch has whole totals, however the program ended."""

import os
import signal

from harness import PPTOP, Case, workload


class ExitSummary(Case):
    def test_the_switches_of_threads_that_a_signal_killed_are_in_the_total(self):
        command = workload("threads=4 [ naps=50 say=ready park ] park")
        pptop = self.start([PPTOP, "-b", "-I", "60s", "-o", self.export, "--", *command])
        self.assertEqual([pptop.stdout.readline() for _ in range(4)], ["ready\n"] * 4)
        with open(f"/proc/{pptop.pid}/task/{pptop.pid}/children") as children:
            os.kill(int(children.read()), signal.SIGKILL)
        lines = [line.split() for line in self.finish(pptop, 137).err.splitlines()]
        self.assertEqual(lines[-1][0], "total")
        self.assert_near(lines[-1][-4], 230, 30)
        self.assertTrue(lines[-1][-3].isdigit())

    def test_threads_that_end_some_ticks_before_their_program_keep_their_figures(self):
        inner = " ".join(workload("threads=3 [ name=w say=ready park ] park"))
        script = f"{inner} & trap 'kill $!; sleep 0.2; exit 1' TERM; wait"
        pptop = self.start([PPTOP, "-b", "-I", "20", "-o", self.export, "--", "sh", "-c", script])
        self.assertEqual([pptop.stdout.readline() for _ in range(3)], ["ready\n"] * 3)
        self.await_intervals(pptop, 3)
        pptop.terminate()
        lines = [line for line in self.finish(pptop, 1).err.splitlines() if " w " in line]
        self.assertEqual(len(lines), 3)
        self.assertNotRegex("".join(lines), "[>?]")
