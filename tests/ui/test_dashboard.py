"""The dashboard on real processes: keys, signals, and launched programs."""

import os
import re
import shlex
import signal
import unittest
from pathlib import Path

from harness import AS_USER, PPTOP, column_sum, of_kind, parse_csv, wait_until, workload
from ui.tmux_harness import ScreenCase

THREADS = """name=main threads=1 [ name=busy repeat=0 [ spin=2 sleep=8 ] ]
threads=3 [ name=idle-% park ] say=ready wait name=toucher touch=700 exit=0"""


class Attached(ScreenCase):
    def watch_threads(self, *arguments, **options):
        self.process = self.target(THREADS, options.get("before", ()))
        self.open("-I", "50", *arguments, "-p", self.process.pid, **options)
        return self.see("5 threads", "─ busy", "idle-2")

    def snapshots(self):
        return sorted(self.folder.glob("pptop-*.csv"), key=lambda path: path.stat().st_mtime_ns)

    def test_figures_come_before_the_first_interval_ends(self):
        self.watch_threads("-I", "1h", "-o", self.export)
        self.assertEqual(self.text(self.export.name), "")
        self.quit()
        total = of_kind(self.rows(), "total")
        self.assertEqual([row["interval"] for row in total], [total[0]["time"]])

    def test_the_totals_stay_up_after_the_end(self):
        self.watch_threads("-e", "page-faults", before=AS_USER)
        # The counters are reopened when the sampling of waits begins, and miss that moment.
        self.see(" why ", without=["Measuring", "Press w to", "w adds waits"])
        self.process.stdin.close()
        screen = self.see("ENDED", "totals", "toucher")
        self.assert_near(re.search(r"toucher .* >?(\d+)\n", screen)[1], 700, 30)
        self.quit()

    def test_a_snapshot_is_the_table_as_shown(self):
        self.watch_threads()
        self.keys("/", "idle", "Enter", "<", "r", "s", "s", "g", "s")
        self.see("Saved pptop-", "(2 rows)")
        tables = [parse_csv(path.read_text()) for path in self.snapshots()]
        names = sorted([row["name"] for row in table] for table in tables)
        ordered = ["idle-2", "idle-1", "idle-0", "total"]
        self.assertEqual(names, [["idle", "total"], ordered, ordered])

    def test_views_and_the_picker_leave_an_export_as_it_began(self):
        self.watch_threads("-e", "page-faults", "-o", self.export)
        self.open_tab("Scheduler")
        self.see("VCSW/s", without=["FAULTS/s"])
        self.keys("e", "major-faults", "Enter")
        self.see("MAJFLT/s")
        self.keys("e", "no-such-event", "Enter")
        self.see("cannot count no-such-event")
        self.keys("C-u", "voluntary-switches", "Enter")
        self.see("Removed", without=[" VCSW/s"])
        self.process.stdin.close()
        self.see("ENDED")
        self.quit()
        self.assertNotIn("major-faults", self.rows()[0])
        self.assert_near(column_sum(of_kind(self.rows(), "total"), "page-faults"), 700, 60)

    def test_the_picker_and_the_regions_keep_the_other_columns(self):
        events = "cycles,{page-faults,minor-faults},{page-faults,cpu-migrations}"
        others = ["CYCLES/s", "FAULTS/s", "FAULTS#2/s"]
        self.watch_threads("-e", events, size=(200, 40))
        self.keys("e", "kernel_pct", "Enter")
        self.see("KERNEL%", *others)
        self.keys("e", "cpu-migrations", "Enter")
        self.see("KERNEL%", *others, without=["MIGR/s", "Search:"])
        self.keys("BTab")
        self.see("REGION", *others)
        self.quit()

    def test_a_view_with_nothing_to_count_says_why(self):
        self.watch_threads("--backend", "proc", "--view", "cache")
        self.see("This view has nothing to show: it needs", without=["has nothing to count"])
        self.open_tab("Scheduler")
        self.see("VCSW/s", without=["nothing to show"])
        self.open_tab("Branches")
        self.see("This view has nothing to show: it needs", without=["VCSW/s"])
        self.quit()

    def test_sampling_goes_on_during_a_pause(self):
        self.watch_threads("-o", self.export)
        self.keys("Space")
        clock = self.see("PAUSED").splitlines()[0]
        self.await_intervals(self.process, 8)
        self.assertEqual(self.screen().splitlines()[0], clock)
        self.keys(*["Right"] * 6)
        self.see("PAUSED", without=[clock])
        self.keys("Space", "+", "m")
        self.see("100 ms", "mark at", "before")
        self.keys("z")
        self.see("median", without=["mark at"])

    def test_the_mouse_is_opt_in(self):
        screen = self.watch_threads("--mouse")
        line = next(i for i, text in enumerate(screen.splitlines(), 1) if "idle-1" in text)
        self.assertEqual(self.tmux("display", "-p", "#{mouse_any_flag}"), "1\n")
        self.keys("-l", f"\x1b[M ,{chr(32 + line)}\x1b[M#,{chr(32 + line)}")
        self.see("─ idle-1")
        self.quit()
        self.assertEqual(self.tmux("display", "-p", "#{mouse_any_flag}"), "0\n")

    def test_count_ends_it(self):
        self.open("-I", "20", "-n", "3", "-o", self.export, "-p", self.target(THREADS).pid)
        self.ends()
        self.assertEqual(len(of_kind(self.rows(), "total")), 3)

    def test_a_redirected_output_means_batch(self):
        self.open("-I", "20", "-n", "1", "-p", self.target(THREADS).pid, redirect=">out")
        self.ends()
        self.assertIn("busy", self.text("out"))

    def test_an_unusable_terminal(self):
        self.open("--", "touch", "ran", before=["env", "TERM=dumb"])
        self.assertIn("use -b", self.ends(2))
        self.assertFalse((self.folder / "ran").exists())

    def test_an_unknown_terminal_is_drawn_as_a_common_one(self):
        self.open("-p", self.target(THREADS).pid, before=["env", "TERM=xterm-new-one"])
        self.see("which terminfo lacks; drawing as xterm")
        self.see("busy")
        self.keys("q")
        self.ends()

    def test_a_bad_pid(self):
        self.open("-p", "2147483000")
        self.assertIn("2147483000", self.ends(2))

    def test_termination(self):
        self.watch_threads("-o", self.export)
        os.kill(self.pid, signal.SIGTERM)
        self.ends()
        self.assertEqual(self.rows()[-1]["kind"], "total")

    def test_a_crash_restores_the_terminal(self):
        self.watch_threads()
        os.kill(self.pid, signal.SIGABRT)
        self.ends(128 + signal.SIGABRT)

    def test_a_lost_terminal(self):
        self.watch_threads("--record", "run.rec", before=["env", "--ignore-signal=HUP"])
        self.tmux("kill-server")
        wait_until(lambda: not self.runs(self.pid), "pptop to end")
        self.assertEqual(self.pptop("replay", "-b", "run.rec").err, "")

    def test_picking_a_process(self):
        process = self.target("name=pick-me-please say=ready wait")
        self.open()
        self.see("Which process?")
        self.keys(str(process.pid))
        self.see(f"Search: {process.pid}", "pick-me-please")
        self.keys("Enter")
        self.see(f"pick-me-please {process.pid} · 1 thread")
        self.quit()

    @unittest.skipUnless(AS_USER, "needs two users")
    def test_other_users_processes_are_not_listed(self):
        self.target("name=not-for-you say=ready wait")
        self.target("name=is-for-you say=ready wait", AS_USER)
        self.open(before=AS_USER)
        self.see("Which process?")
        self.keys("for-you")
        self.assertNotIn("not-for-you", self.see("Search: for-you", "is-for-you"))


class Launched(ScreenCase):
    def shell(self, script, *arguments, **options):
        self.open("-I", "50", *arguments, "--", "sh", "-c", script, **options)

    def release(self):
        (self.folder / "go").touch()

    AWAIT_RELEASE = "until test -e go; do sleep 0.02; done"

    def test_output_goes_to_a_pane_and_is_printed_at_the_end(self):
        self.shell(r"seq 100; printf '\033[2J\033[Hlast'; echo ' words' >&2; exit 3")
        self.see("EXITED 3", "output│ last words", "THREAD")
        self.keys("o", "Home")
        self.see("101 lines", "\n1\n2\n")
        self.keys("o")
        printed = self.quit(3)
        self.assertIn("\n".join(map(str, range(1, 101))), printed)
        self.assertIn("last words\npptop: ", printed)

    def test_redirected_streams_stay(self):
        (self.folder / "in").write_text("fed\n")
        self.shell("cat; echo aside >&2", redirect="<in >out")
        self.see("EXITED 0", "aside")
        self.quit()
        self.assertEqual(self.text("out"), "fed\n")

    def test_keys_do_not_reach_the_program_and_q_asks(self):
        self.shell("cat >typed")
        self.see("THREAD")
        self.keys("Enter", "q")
        self.see("End the program")
        self.keys("n")
        self.see("q quit")
        self.keys("q", "y")
        self.ends(128 + signal.SIGTERM)
        self.assertEqual(self.text("typed"), "")

    def test_a_stubborn_program_can_be_killed(self):
        self.shell("trap '' TERM; echo ready; exec sleep 600")
        self.see("output│ ready")
        self.keys("q", "y")
        self.see("Waiting for the program")
        self.keys("q", "k")
        self.ends(128 + signal.SIGKILL)

    def test_ctrl_c_reaches_the_program_once(self):
        self.shell(f"trap 'echo got >>signals' INT; echo ready; {self.AWAIT_RELEASE}; exit 7")
        self.see("output│ ready")
        self.keys("C-c")
        wait_until(lambda: self.text("signals"), "the signal")
        self.release()
        self.ends(7)
        self.assertEqual(self.text("signals"), "got\n")

    def test_a_flood_starves_nothing(self):
        self.shell(r"exec yes $(printf '%0500d' 0 | tr 0 '\r')", "-o", self.export)
        wait_until(lambda: self.text(self.export.name).count(",total,") >= 5, "intervals")
        self.keys("o")
        self.see("earlier ones were dropped")
        self.keys("o", "q", "y")
        wait_until(lambda: self.text("status"), "the end")
        self.assertEqual(int(self.text("status")), 128 + signal.SIGTERM)

    def test_the_program_outlives_a_killed_pptop(self):
        self.shell(f"echo ready; {self.AWAIT_RELEASE}; echo still here && echo fine >verdict")
        self.see("output│ ready")
        os.kill(self.pid, signal.SIGKILL)
        wait_until(self.is_restored, "the terminal")
        self.release()
        self.see("still here")
        wait_until(lambda: self.text("verdict"), "the program to go on")

    def test_a_write_error_is_shown_and_spares_the_program(self):
        self.shell(f"{self.AWAIT_RELEASE}; echo done", "-o", "/dev/full")
        self.see("NOT MEASURING", "cannot write /dev/full")
        self.release()
        self.see("output│ done")
        self.keys("q", "y")
        self.assertIn("pptop: cannot write /dev/full", self.ends(125))

    def test_a_missing_program(self):
        self.open("--", "/no/such/program")
        self.assertIn("not found", self.ends(127))

    def test_a_hang_up_reaches_the_program_when_pptop_leads_the_session(self):
        script = "echo $PPID $$ >pids; echo ready; exec sleep 600"
        self.session(["exec", PPTOP, "-o", str(self.export), "--", "sh", "-c", script])
        self.see("output│ ready")
        self.tmux("kill-server")
        pids = self.text("pids").split()
        wait_until(lambda: not any(map(self.runs, pids)), "both to end")
        self.assertEqual(self.rows()[-1]["kind"], "total")

    def test_suspending_and_resuming(self):
        self.session(["env", "PS1=prompt:", "HISTFILE=", "bash", "--norc"])
        command = [PPTOP, "-I", "50", "-o", "out.csv", "--", "sleep", "600"]
        self.keys(shlex.join(command), "Enter")
        self.see("THREAD")
        self.keys("C-z")
        self.see("Stopped")
        wait_until(self.is_restored, "the terminal")
        self.keys("bg", "Enter")
        goal = self.text("out.csv").count(",total,") + 3
        wait_until(lambda: self.text("out.csv").count(",total,") >= goal, "sampling to go on")
        self.assertTrue(self.is_restored())
        self.keys("fg", "Enter")
        self.see("THREAD")
        wait_until(lambda: "1" in self.tmux("display", "-p", "#{keypad_cursor_flag}"), "the keypad")
        self.keys("Up")
        self.see("─ total")
        self.keys("q", "y")
        self.see("pptop: 1 thread in all")

    def test_coming_back_from_the_background_after_the_end(self):
        self.session(["env", "PS1=prompt:", "HISTFILE=", "bash", "--norc"])
        self.keys(shlex.join([PPTOP, "--", "sh", "-c", "echo $PPID >pid"]), "Enter")
        self.see("EXITED 0")
        self.keys("C-z")
        self.see("Stopped")
        self.keys("bg; echo sent $?", "Enter")
        self.see("sent 0")
        stat = Path(f"/proc/{int(self.text('pid'))}/stat")
        wait_until(lambda: ") S " in stat.read_text(), "pptop to wait in the background")
        self.keys("fg", "Enter")
        self.see("EXITED 0")
        self.keys("q")
        self.see("pptop: 1 thread in all")

    def test_output_is_shown_between_distant_ticks(self):
        self.shell(f"{self.AWAIT_RELEASE}; echo news; exec sleep 600", "-I", "1h")
        self.see("total")
        self.release()
        self.see("output│ news")

    def test_output_is_shown_when_nothing_is_measured(self):
        news = f"for n in 1 2; do {self.AWAIT_RELEASE}; rm go; echo news $n; done"
        self.shell(f"{news}; exec sleep 600", "-o", "/dev/full")
        self.see("NOT MEASURING")
        # The last tick's drawing may still show the first line.
        for number in (1, 2):
            self.release()
            self.see(f"news {number}")

    def test_regions_and_collections(self):
        self.open("-e", "page-faults", "--", *workload("nested", "marked"))
        self.see("EXITED 0", "3 collections")
        self.keys("BTab", "t")
        screen = self.see("per call", "└─ inner", "mutator", "one call")
        self.assert_near(re.search(r"└─ inner .* 10 .* (\d+)\n", screen)[1], 300, 3)
        self.quit()
