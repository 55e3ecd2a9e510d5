"""The dashboard and the outputs do not disturb each other."""

import fcntl
import os

from harness import await_rest, of_kind, parse_csv, wait_until, workload
from ui.tmux_harness import ScreenCase


class ScreenAndOutputs(ScreenCase):
    def test_keys_change_no_interval_of_an_export(self):
        target = self.target("threads=2 [ name=busy repeat=0 [ spin=1 sleep=2 ] ] say=ready park")
        self.open("-I", "60s", "-o", self.export, "-p", target.pid)
        self.see("busy")
        self.keys(*["-"] * 9)
        self.open_tab("Scheduler")
        self.see("50 ms", "VCSW/s")
        self.open_tab("Memory")
        self.see(without=["VCSW/s"])
        self.keys("1")
        self.see("VCSW/s")
        self.quit()
        self.assertEqual(len(of_kind(self.rows(), "total")), 1)
        self.assertEqual(len(of_kind(self.rows(), "thread")), 3)

    def test_ending_a_program_takes_a_last_reading(self):
        script = "threads=3 [ name=w touch=300 say=ready park ] park"
        program = ["sh", "-c", 'echo $$ >target; exec "$@"', "sh", *workload(script)]
        for keys, status in ((["C-c"], 130), (["q", "k"], 137)):
            self.open("-I", "60s", "--", *program, size=(120, 40), redirect=">said")
            wait_until(lambda: self.text("said").count("ready") == 3, "the threads")
            await_rest(int(self.text("target")))
            self.keys(*keys)
            rows = [line for line in self.ends(status).splitlines() if " w " in line]
            self.assertEqual(len(rows), 3)
            self.assertNotRegex("".join(rows), "[>?]")
            self.tmux("kill-session")
            for name in ("pid", "said"):
                (self.folder / name).unlink()

    def test_a_stalled_reader_stops_neither_the_screen_nor_the_recording(self):
        target = self.target("threads=100 [ park ] say=ready park")
        os.mkfifo(self.export)
        reader = os.open(self.export, os.O_RDONLY | os.O_NONBLOCK)
        fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, 4096)
        self.open("-I", "10", "-o", self.export, "--record", "rec", "-p", target.pid)
        wait_until(lambda: self.text("rec").count("\nframe,") > 10, "intervals")
        self.keys("Space")
        self.see("PAUSED")
        self.keys("q")
        os.set_blocking(reader, True)
        with open(reader) as pipe:
            rows = parse_csv(pipe.read())
        self.ends()
        self.assertEqual(len(of_kind(rows, "thread")), 101 * self.text("rec").count("\nframe,"))
