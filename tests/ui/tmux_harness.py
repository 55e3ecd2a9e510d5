"""Runs commands in tmux, types keys, and reads the screen."""

import os
import re
import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from harness import PPTOP, Case, wait_until

# Tells what pptop left behind, and survives the Ctrl-C that is meant for it.
WRAPPER = """trap : INT; stty -g >before; sh -c 'echo $$ >pid; exec "$@"' sh "$@" %s; status=$?
stty -g >after; echo $status >status.new; mv status.new status; echo FINISHED; exec sleep 600"""


class ScreenCase(Case):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.tmux, "kill-server", check=False)

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "tmux", *arguments]
        return subprocess.run(
            [str(word) for word in command], check=check, capture_output=True, text=True
        ).stdout

    def session(self, command, size=(100, 30)):
        settings = shlex.split("set -g status off ; set -g default-terminal screen-256color ;")
        geometry = ["-x", size[0], "-y", size[1]]
        self.tmux(*settings, "new", "-d", *geometry, "-c", self.folder, shlex.join(command))

    def open(self, *arguments, size=(100, 30), before=(), program=PPTOP, redirect=""):
        command = [*before, program, *map(str, arguments)]
        self.session(["sh", "-c", WRAPPER % redirect, "sh", *command], size)
        self.pid = int(wait_until(lambda: self.text("pid").strip(), "pptop to start"))
        self.addCleanup(self.end_group, int(self.tmux("display", "-p", "#{pane_pid}")))

    @staticmethod
    def end_group(group):
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)

    @staticmethod
    def runs(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    def text(self, name):
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def until(self, condition):
        """Returns the first screen that meets it."""

        def look():
            screen = self.screen()
            return screen if condition(screen) else None

        return wait_until(look, lambda: f"another screen than\n{self.screen()}")

    def see(self, *texts, without=()):
        return self.until(
            lambda screen: (
                all(text in screen for text in texts)
                and not any(text in screen for text in without)
            )
        )

    def open_tab(self, name):
        """By its name, since the numbers depend on what the machine can count."""
        pattern = rf" (\d) {name[:3]}"
        self.keys(re.search(pattern, self.until(lambda screen: re.search(pattern, screen)))[1])

    def is_restored(self):
        return self.tmux("display", "-p", "#{alternate_on}#{cursor_flag}") == "01\n"

    def ends(self, status=0):
        """Checks the status and the terminal, and returns all that is printed there."""
        self.see("FINISHED")
        printed = self.screen("-J", "-S", "-")
        self.assertEqual(int(self.text("status")), status, printed)
        self.assertEqual(self.text("after"), self.text("before"))
        self.assertTrue(self.is_restored())
        return printed

    def quit(self, status=0):
        self.keys("q")
        return self.ends(status)
