"""A recording on the dashboard."""

from harness import ROOT
from ui.tmux_harness import ScreenCase

SAMPLE = ROOT / "tests/data/version1.rec"
# Intervals of an hour, so that playing never moves on by itself.
HOURLY = """\
record,time_ns,id,key,value,enabled,running,state,pid,tid,ppid,born_ns,exit_ns,text
pptop,,,version,1,,,,,,,,,pptop 0.1.0
event,,0,label,,,,,,,,,,task-clock
event,,0,name,,,,,,,,,,task-clock
event,,0,unit,,,,,,,,,,ns
task,3600000000000,1,thread,,,,,70,70,1,0,,main
frame,3600000000000,1,check,0,,,,,,,,,
frame,7200000000000,0,check,0,,,,,,,,,
frame,10800000000000,0,check,0,,,,,,,,,
end,,,,,,,,,,,,,
"""


class Viewer(ScreenCase):
    def play(self, *arguments):
        (self.folder / "hourly.rec").write_text(HOURLY)
        self.open("replay", *arguments, "hourly.rec")
        self.stands("PLAYING", "1:00:00")

    def stands(self, state, clock):
        self.until(lambda screen: state in screen and screen.partition("\n")[0].endswith(clock))

    def test_seeking_to_the_end_stops_the_playing(self):
        self.play()
        self.keys("}")
        self.stands("PAUSED", "3:00:00")
        self.keys("Space")
        self.stands("PLAYING", "1:00:00")
        self.quit()

    def test_no_interval_ends_after_to(self):
        self.play("--to", "2:30:00")
        self.keys("Right", "Right", "}", "+")
        self.see("PAUSED  \u00d72")
        self.stands("PAUSED", "2:00:00")
        self.quit()

    def test_a_view_that_was_not_recorded_says_so(self):
        self.open("replay", "--view", "stalls", "--from", "3", SAMPLE)
        self.see("CYCLES/s", without=["none of its events"])
        self.open_tab("Scheduler")
        self.see("nothing to show: none of its events is in the recording")
        self.quit()
