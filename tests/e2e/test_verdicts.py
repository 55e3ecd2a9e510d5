"""What stat --baseline, compare and fit conclude, above all from runs that were cut off."""

import re

from harness import ROOT, workload
from runs_harness import RunsCase, by_measure, line, recording

FAULTS = ["-e", "page-faults"]
HANG = ["--timeout", "30ms"]
SECOND = 10**9


class Verdicts(RunsCase):
    def known(self, name, faults, *limits, lasting=SECOND):
        """A recording of equally long runs, each cut off at its limit unless that is 0."""
        runs = [[{("thread", "t"): [SECOND, faults]}]] * len(limits)
        events = ["task-clock", "page-faults"]
        text = recording(events, runs, [("rate", "page-faults / task-clock")])
        left = iter(limits)
        text = re.sub("measure", lambda _: f"measure,,,cut-off-at,{next(left)}\nmeasure", text)
        text = re.sub(rf"(?m)^(\w+),{SECOND},", rf"\g<1>,{lasting},", text)
        (self.folder / name).write_text(text)

    def grade(self, script, *arguments, status, measure="page-faults", base="base"):
        rows = self.stat(script, *FAULTS, "--baseline", base, *arguments, status=status)
        return by_measure(rows)[measure]["gate"]


class Gate(Verdicts):
    def test_a_hang_does_not_pass(self):
        self.known("base", 10**6, 0)
        self.assertEqual(self.grade("park", *HANG, status=1), "cut-off")
        self.assertEqual(by_measure(self.rows())["page-faults"]["state"], "partial")
        self.assertIn("lower bounds cannot pass", self.done.err)

    def test_a_lower_bound_can_show_a_regression(self):
        self.known("base", 1, 0)
        self.assertEqual(self.grade("touch=100 park", "--timeout", "300ms", status=1), "degraded")

    def test_a_limit_that_is_not_reached_changes_nothing(self):
        self.known("base", 10**6, 0)
        self.assertEqual(self.grade("touch=1", "--timeout", "1h", status=0), "improved")
        self.assertNotIn("cut off", self.done.err)

    def test_a_baseline_that_was_cut_off_bounds_one_direction(self):
        self.known("base", 2000, SECOND)
        self.assertEqual(self.grade("touch=1", status=0), "improved")
        self.assertEqual(self.grade("touch=4000", status=1), "cut-off")

    def test_windows_must_be_of_equal_length(self):
        self.stat("park", *FAULTS, *HANG, "--record", "base")
        self.assertEqual(by_measure(self.rows())["page-faults"]["state"], "exact")
        lenient = ["--fail-above", "1e9"]
        self.assertNotEqual(self.grade("park", *HANG, *lenient, status=0), "cut-off")
        self.assertIn("windows of equal length (30.0ms)", self.done.err)
        self.assertEqual(self.grade("park", "--timeout", "20ms", *lenient, status=1), "cut-off")

    def test_windows_on_a_running_process_too(self):
        attach = ["stat", "-p", self.target("say=ready park").pid, "-e", "major-faults"]
        self.pptop(*attach, *HANG, "--record", "base")
        self.assertIn("equal length", self.pptop(*attach, *HANG, "--baseline", "base").err)
        self.pptop(*attach, "--timeout", "10ms", "--baseline", "base", status=1)

    def test_a_released_baseline_is_a_window_if_it_lasted_as_long_as_the_limit(self):
        base = ROOT / "tests/data/version1-timeout.rec"
        lenient = ["--fail-above", "1e9"]
        self.grade("park", "--timeout", "200ms", *lenient, status=0, base=base)
        self.assertIn("windows of equal length", self.done.err)
        self.assertEqual(self.grade("park", *HANG, *lenient, status=1, base=base), "cut-off")

    def test_a_much_longer_real_time_is_pointed_out(self):
        self.known("base", 10**6, 0, lasting=100 * SECOND)
        self.grade("sleep=50", status=0)
        self.assertNotIn("--gate real-time", self.done.err)
        self.known("base", 10**6, 0, lasting=SECOND // 1000)
        self.grade("sleep=50", status=0)
        self.assertIn("--gate real-time", self.done.err)
        gated = self.grade("sleep=50", "--gate", "real-time", status=1, measure="real-time")
        self.assertEqual(gated, "degraded")
        self.assertNotIn("--gate real-time", self.done.err)

    def test_where_neither_direction_is_better_both_are_graded_alike(self):
        (self.folder / "ini").write_text("[metric m]\nformula = page-faults\nbetter = neither\n")
        metric = ["--config", "ini", "-M", "m"]
        self.stat("touch=2000", *metric, "--record", "base")
        for pages, status, grade in [(1000, 1, "degraded"), (2000, 0, "ok"), (3000, 1, "degraded")]:
            found = self.grade(f"touch={pages}", *metric, "--gate", "m", status=status, measure="m")
            self.assertEqual(found, grade)


class Compare(Verdicts):
    def test_a_verdict_stands_only_if_the_bound_proves_it(self):
        whole, cut, longer, mixed = (0, 0), (SECOND,) * 2, (2 * SECOND,) * 2, (0, SECOND)
        for first, second, faults, verdict, of_ratio in [
            (whole, whole, 50, "lower", "lower"),
            (whole, cut, 50, "", ""),
            (whole, cut, 100, "", ""),
            (whole, cut, 200, "higher", ""),
            (whole, mixed, 50, "", ""),
            (cut, whole, 50, "lower", ""),
            (cut, whole, 200, "", ""),
            (cut, cut, 50, "lower", "lower"),
            (cut, longer, 200, "", ""),
            (mixed, mixed, 200, "", ""),
        ]:
            with self.subTest(first=first, second=second, faults=faults):
                self.known("a.pptop", 100, *first)
                self.known("b.pptop", faults, *second)
                rows = self.report("compare", "a.pptop", "b.pptop")
                found = by_measure([row for row in rows if row["command"] == "b.pptop"])
                verdicts = found["page-faults"]["verdict"], found["rate"]["verdict"]
                self.assertEqual(verdicts, (verdict, of_ratio))
                self.assertEqual("equal length" in self.done.err, first == second == cut)

    def test_a_window_that_went_on_until_sigkill_is_not_equal(self):
        self.known("a.pptop", 300, SECOND, SECOND, lasting=3 * SECOND)
        self.known("b.pptop", 100, SECOND, SECOND)
        rows = self.report("compare", "a.pptop", "b.pptop")
        self.assertEqual(by_measure(rows)["page-faults"]["verdict"], "")

    def test_a_command_that_hangs_is_not_cheaper(self):
        self.known("a.pptop", 10**6, 0, 0)
        done = self.pptop("compare", "-r", "2", "-w", "0", *HANG, *FAULTS, "a.pptop", line("park"))
        self.assertRegex(done.out, r"page-faults +1,000,000 +>\d")
        self.assertNotRegex(done.out, "page-faults.*lower")
        self.assertIn("cut off by --timeout 30.0ms in 2 of 2 runs", done.err)

    def test_one_prepare_for_all_or_one_for_each(self):
        def log(*prepares, status=0):
            (self.folder / "log").write_text("")
            options = [f"--prepare=printf {letter} >>log" for letter in prepares]
            commands = ["printf a >>log", "printf b >>log"]
            self.done = self.pptop("compare", "-r1", "-w0", *options, *commands, status=status)
            return sorted(re.findall("..", (self.folder / "log").read_text()))

        self.assertEqual(log("P"), ["Pa", "Pb"])
        self.assertEqual(log("A", "B"), ["Aa", "Bb"])
        self.assertEqual(log("A", "B", "C", status=2), [])
        self.assertIn("3 times for 2 commands", self.done.err)
        for command in (["stat"], ["fit", "--sizes", "1,2,3"]):
            done = self.pptop(*command, *["--prepare=true"] * 2, "echo", "{n}", status=2)
            self.assertIn("2 times for 1 command;", done.err)


class Fit(Verdicts):
    def test_a_size_that_was_cut_off_is_not_fitted(self):
        script = f"[ {{n}} != 8000 ] || exec sleep 60; exec {line('')} touch={{n}}"
        options = ["-r1", "-w0", "--timeout", "2s", "--sizes", "500,1k,2k,8k", *FAULTS]
        row = by_measure(self.report("fit", *options, "--", "sh", "-c", script))["page-faults"]
        self.assertEqual(row["order"], "n")
        self.assert_near(row["factor"], 1, 0.05)
        self.assertIn("size 8000 was cut off", self.done.err)

    def test_windows_have_no_order(self):
        options = ["-r1", "-w0", *HANG, "--sizes", "1,2,3"]
        done = self.pptop("fit", *options, "--", *workload("touch={n} park"), status=2)
        self.assertEqual(done.out, "")
        self.assertIn("nothing was fitted", done.err)
