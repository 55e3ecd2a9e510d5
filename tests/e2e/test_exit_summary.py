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
