"""-a and command lines on the screen."""

from harness import workload
from pid_namespace import open_namespace
from ui.tmux_harness import ScreenCase


class All(ScreenCase):
    def test_processes_are_folded_and_found_by_their_command_lines(self):
        inside = open_namespace(self)
        for queue in ("mail", "video"):
            script = f"name=workload threads=2 [ name={queue[0]}-% park ] say=ready park {queue}-q"
            self.start([*inside, *workload(script)]).stdout.readline()
        self.open("-a", "-I", "50", size=(80, 24), before=inside)
        self.see("all processes", "▸ workload name=", "sleep 600", without=["m-0"])
        self.keys("f")
        self.see("m-0", "v-1")
        self.keys("/", "video-q", "Enter")
        self.see("v-1", without=["m-0", "sleep"])
        self.keys("s")
        self.see("Saved")
        self.assertNotIn("video-q", next(self.folder.glob("pptop-*.csv")).read_text())
        self.keys("Escape", "g")
        self.see("PROGRAM", "workload ×2")
        self.keys("g")
        self.see("CGROUP", "×3")
        self.quit()

    def test_the_first_screen_is_brief_unless_the_view_is_named_or_exported(self):
        inside = open_namespace(self)
        shared = ["-a", "-I", "50", "--backend", "proc"]
        self.open(*shared, size=(160, 24), before=inside)
        self.see("RUNQ%", "MAJFLT/s", without=["VCSW/s"])
        self.quit()
        for more in (["--view", "overview"], ["-o", "rows.csv"]):
            self.open(*shared, *more, size=(160, 24), before=inside)
            self.see("RUNQ%", "VCSW/s", "MIGR/s")
            self.quit()
