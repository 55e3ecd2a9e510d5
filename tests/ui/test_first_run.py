"""What a new user sees in an 80x24 terminal on a machine without hardware counters."""

from ui.tmux_harness import ScreenCase

THREADS = "threads=2 [ name=busy repeat=0 [ spin=2 sleep=2 ] ] say=ready park"
NOTICE = "cannot count cycles"


class FirstRun(ScreenCase):
    def watch(self, *options, **more):
        pid = self.target(THREADS).pid
        self.open("--backend", "proc", "-I", "50", *options, "-p", pid, size=(80, 24), **more)

    def test_the_useful_views_come_first_and_a_line_names_the_next_keys(self):
        self.watch()
        self.see(
            " 1 Overview  2 Memory  3 Scheduler  4 Waits  5 Regions  6 Cache",
            "Press w for findings, p for functions. No hardware counters; tab 6 says why.",
            " of their time ",
        )
        self.keys("6")
        screen = self.see("nothing to show: it needs perf_event", without=["Press w for all"])
        self.assertEqual(screen.count("it needs perf_event"), 1)
        self.keys("9")
        self.see(" 9 Topdown")

    def test_a_notice_goes_at_the_next_key_and_is_not_printed_again(self):
        self.watch("-e", "cycles")
        self.see(NOTICE, "n/a")
        self.keys("Down")
        self.see("busy", without=[NOTICE])
        self.keys("?")
        self.see("KEYS")
        self.keys("End")
        self.see("NOTICES", NOTICE)
        self.keys("q")
        self.assertNotIn(NOTICE, self.quit())

    def test_a_log_gets_the_notices_that_the_screen_showed(self):
        self.watch("-e", "cycles", redirect="2>log")
        self.see(NOTICE)
        self.quit()
        self.assertEqual(self.text("log").count(NOTICE), 1)

    def test_events_that_are_added_join_the_notice_with_their_cause(self):
        self.watch("-e", "cpu-migrations:u", redirect="2>log")
        self.see("ignoring the modifier of cpu-migrations")
        self.keys("e", "context-switches:u", "Enter")
        self.see("Added", without=["ignoring the modifier"])
        self.quit()
        self.assertRegex(
            self.text("log"), r"\Apptop: .* cpu-migrations:u, context-switches:u: .*\n\Z"
        )

    def test_why_names_a_refusal_of_perf_event_once(self):
        refuse = ["strace", "-o", "/dev/null", "-e", "inject=perf_event_open:error=EPERM"]
        before = ["env", "ASAN_OPTIONS=detect_leaks=0", *refuse]
        done = self.pptop("why", "--timeout", "50", "-p", self.target(THREADS).pid, before=before)
        self.assertEqual(done.err.count("perf_event is refused"), 1, done.err)
