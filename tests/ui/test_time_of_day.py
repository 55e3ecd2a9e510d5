"""The header shows the time of day, in the user's time zone."""

from ui.test_viewer import HOURLY
from ui.tmux_harness import ScreenCase


class TimeOfDay(ScreenCase):
    def test_a_replay_shows_when_the_interval_ended(self):
        fact = "fact,,,time_zero,,,,,,,,,,2026-03-01T10:20:30.000Z\n"
        (self.folder / "run.rec").write_text(HOURLY.replace("event,", fact + "event,", 1))
        self.open("replay", "run.rec", size=(80, 24), before=["env", "TZ=XXX-2"])
        self.see("13:20:30")
