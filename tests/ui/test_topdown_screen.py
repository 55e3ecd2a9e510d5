"""The topdown view on the dashboard."""

from harness import workload
from mock_pmu import MockCase
from ui.tmux_harness import ScreenCase


class TopDownScreen(ScreenCase, MockCase):
    def test_the_bar_and_the_sentence(self):
        environment = self.machine("zen4").environment()
        names = ["LD_PRELOAD", "ASAN_OPTIONS", "MOCK_PMU", "PERF_CPUID"]
        before = ["env", *(f"{name}={environment[name]}" for name in names)]
        self.open("--view=topdown", "-I", "100", "--", *workload("spin=20000"), before=before)
        screen = self.see("B back-end bound", ": 40% of the slots are back-end bound")
        self.assertRegex(screen, r"R{5,}S+F{4,}B{8,}\.{2,}")
