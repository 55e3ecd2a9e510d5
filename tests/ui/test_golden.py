"""Scripted frames through real curses. With PPTOP_BLESS=1 the golden screens are written anew."""

import os
import re
import time
from pathlib import Path

from harness import stage
from ui.tmux_harness import ScreenCase

GOLDEN = Path(__file__).parent / "golden"
SCRIPTED = str(stage() / "scripted-dashboard")
COLOUR = re.compile(r"\x1b\[(\d+;)*(3[0-8]|4[0-8])[;m]")


class Golden(ScreenCase):
    def show(self, *arguments, **options):
        self.open(*arguments, program=SCRIPTED, **options)
        self.see("worker-1")

    def matches(self, name):
        path = GOLDEN / f"{name}.txt"
        if os.environ.get("PPTOP_BLESS"):
            time.sleep(0.5)
            path.write_text(self.screen())
        self.until(lambda screen: screen == path.read_text())

    def test_a_small_screen(self):
        self.show(size=(80, 24))
        self.matches("80x24")
        self.keys("g", "g", "t", "t", "d")
        self.matches("tree-totals-chart")
        self.keys("?")
        self.matches("help")
        self.keys("q")
        self.quit()

    def test_a_wide_screen_with_a_mark(self):
        self.show("marked", size=(160, 36))
        self.keys("g", "Enter", "x")
        self.matches("wide-marked")
        self.quit()

    def test_ascii_outside_utf8(self):
        self.show(size=(80, 24), before=["env", "LC_ALL=C"])
        self.keys("d")
        self.matches("ascii")
        self.assertTrue(self.screen().isascii())

    def test_functions(self):
        self.show("waits", size=(80, 24))
        self.keys("p")
        self.matches("functions")
        self.keys("b", "f", "/", "mem", "Enter", "Up", "Enter")
        self.matches("flame")
        self.keys("?")
        self.see("KEYS AMONG FUNCTIONS")
        self.keys("q")
        self.matches("flame")
        self.keys("q")
        self.see("THREAD", without=["FUNCTIONS"])

    def test_a_stacked_bar_needs_neither_colour_nor_utf8(self):
        bar = "cycles C, instructions I retired instructions, branches . the rest"
        self.show(bar, size=(80, 24), before=["env", "LC_ALL=C", "NO_COLOR=1"])
        self.matches("bar")

    def test_resizing_leaves_nothing_behind(self):
        self.show(size=(250, 70))
        for size in [(1, 1), (2, 40), (200, 2), (33, 9), (80, 24)]:
            self.resize(*size)
            self.keys("Down", "Up", "l", "h")
        self.keys("Home", "Down")
        self.matches("80x24")
        self.quit()

    def test_a_low_ipc_is_coloured(self):
        self.show()
        self.keys("End")
        self.see("─ server")
        self.assertRegex(self.screen("-e"), r"38;5;197m *~0\.30")

    def test_no_color(self):
        self.show(before=["env", "NO_COLOR=1"])
        self.see("q quit")
        self.assertNotRegex(self.screen("-e"), COLOUR)
        self.assertRegex(self.screen("-e"), r"\x1b\[(\d+;)*4(;\d+)*m(\x1b\[\d+m)* *~0\.30")
