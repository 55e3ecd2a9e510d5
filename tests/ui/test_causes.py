"""The functions, the findings and the waits view, on real processes."""

import os
import re

from harness import AS_USER, PPTOP, of_kind, wait_until
from ui.tmux_harness import ScreenCase

HOT = "threads=1 [ name=hot repeat=0 [ loop=5000000 ] ] threads=2 [ name=idle park ] say=ready park"
NAPPING = "threads=1 [ name=napper repeat=0 [ spin=1 sleep=20 ] ] say=ready park"


class Causes(ScreenCase):
    def watch(self, script, row):
        """As an ordinary user, beside an export whose one interval outlasts the test."""
        self.folder.chmod(0o777)
        target = self.target(script, AS_USER)
        self.open("-I", "1h", "-o", self.export, "-p", target.pid, size=(80, 24), before=AS_USER)
        self.see(row)
        self.keys(*["-"] * 9)
        self.see("100 ms", f"─ {row}")
        return target

    def quit_with_the_export_undisturbed(self):
        self.quit()
        (total,) = of_kind(self.rows(), "total")
        self.assertGreater(float(total["cpu_pct"]), 0)
        self.assertNotIn("sleep-wait", total)

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.pid}/fd"))

    def test_one_key_samples_the_hot_thread_until_it_is_closed(self):
        self.watch(HOT, "hot")
        before = self.descriptors()
        self.keys("p")
        top = r"FUNCTION +SOURCE\n +(9\d|100)\.\d .* (loop|run\w*) +(known\.h|workload\.c):\d+"
        self.until(lambda screen: "FUNCTIONS of hot" in screen and re.search(top, screen))
        sampling = self.descriptors()
        self.assertGreater(sampling, before)
        self.keys("f")
        self.see("[all ", "% self")
        self.keys("Escape")
        self.see("THREAD")
        wait_until(lambda: self.descriptors() < sampling, "the sampling to stop")
        self.quit_with_the_export_undisturbed()

    def test_a_sleeping_thread_has_a_finding_a_blocked_stack_and_a_bar(self):
        target = self.watch(NAPPING, "napper")
        self.keys("w")
        self.see("WHY", "1  sleep", "napper")
        self.keys("Escape")
        self.see("why  sleep  napper")
        self.keys("p", "b")
        self.see("BLOCK%", "nanosleep")
        self.keys("q")
        self.keys(re.search(r"(\d) Wai", self.see("THREAD")).group(1))
        self.until(lambda screen: re.search(r"napper .*S{8}", screen) and "S sleep" in screen)
        self.keys("i")
        self.see("napper", without=[f"{target.pid} workload"])
        self.quit_with_the_export_undisturbed()

    def test_the_line_names_a_wait_without_a_key(self):
        self.open(
            "-e",
            "task-clock",
            "-I",
            "100",
            "-p",
            self.target(NAPPING, AS_USER).pid,
            size=(80, 24),
            before=AS_USER,
        )
        self.see("why  sleep  napper", without=["minor-faults"])
        self.quit()

    def test_a_replay_has_its_recordings_stacks_and_findings(self):
        target = self.target(NAPPING)
        recording = self.folder / "rec"
        options = ["-b", "-I", "50", "-n", "8", "--stacks", "--view", "waits", "-o", self.export]
        self.assertEqual(
            self.start([PPTOP, *options, "--record", recording, "-p", target.pid]).wait(), 0
        )
        self.open("replay", recording, size=(80, 24))
        self.see("PAUSED", "why  sleep  napper")
        self.keys("Home", "p", "b", "{", "}")
        self.see("FUNCTIONS of all threads", "nanosleep")
        self.keys("q")
        self.quit()
