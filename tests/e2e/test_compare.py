"""pptop compare, stat --baseline and pptop fit."""

import json
import re
import signal

from harness import PPTOP, workload
from runs_harness import RunsCase, by_measure, line, recording

FAULTS = ["-e", "page-faults"]


class Recorded(RunsCase):
    def record(self, name, script, *arguments, **options):
        return self.stat(script, "-r", "3", "--record", name, *arguments, **options)

    def known(self, name, *faults):
        """A recording with a run for each count of page faults."""
        events = ["task-clock", "page-faults", "minor-faults"]
        runs = [[{("thread", "t"): [10**9, count, 100]}] for count in faults]
        metrics = [("share", "minor-faults / page-faults")]
        (self.folder / name).write_text(recording(events, runs, metrics))


class Compare(Recorded):
    def faults(self, *arguments):
        rows = self.report("compare", *FAULTS, *arguments)
        return [r for r in rows if r["measure"] == "page-faults" and r["kind"] == "total"]

    def test_a_three_percent_difference_in_faults_is_found(self):
        commands = [line(f"touch={pages}") for pages in (10000, 10300, 10000, 9700)]
        rows = self.faults("-r", "4", *commands)
        self.assertEqual([row["command"] for row in rows], commands)
        self.assertEqual([row["verdict"] for row in rows], ["same", "higher", "same", "lower"])
        self.assert_near(rows[1]["change_pct"], 3, 0.15)

    def test_the_interval_is_welchs(self):
        self.known("a.pptop", 990, 1000, 1010)
        self.known("b.pptop", 1090, 1100, 1110)
        row = self.faults("a.pptop", "b.pptop")[1]
        # Student's t for 4 degrees of freedom, times the standard error of the difference.
        margin_pct = 2.7764 * (2 * 10**2 / 3) ** 0.5 / 10
        self.assert_near(row["ci_low_pct"], 10 - margin_pct, 0.01)
        self.assert_near(row["ci_high_pct"], 10 + margin_pct, 0.01)

    def test_runs_take_turns_in_a_shuffled_order(self):
        self.pptop("compare", "-r", "30", "-w", "0", "printf a >>log", "printf b >>log")
        rounds = re.findall("..", (self.folder / "log").read_text())
        self.assertEqual((len(rounds), set(rounds)), (30, {"ab", "ba"}))

    def test_output_is_discarded_unless_asked_for(self):
        commands = ["-r", "2", "--format", "json", "echo 'x  y'", "true"]
        self.assertEqual(len(json.loads(self.pptop("compare", *commands).out)["commands"]), 2)
        self.assertEqual(self.pptop("compare", "--show-output", *commands).out.count("x  y\n"), 3)

    def test_a_failing_command_is_named(self):
        done = self.pptop("compare", "true", "exit 3", status=3)
        self.assertIn("exit 3 failed with status 3", done.err)
        self.assertIn("nothing to compare", self.pptop("compare", status=2).err)

    def test_recordings_give_the_numbers_of_their_reports(self):
        live = self.record("a.pptop", "touch=2000", *FAULTS, "--label", "old", "--param", "k=v")
        self.record("b.pptop", "touch=3000", *FAULTS)
        rows = self.report("compare", "a.pptop", "b.pptop")
        replayed = {row["measure"]: row["mean"] for row in rows if row["command"] == "a.pptop"}
        self.assertEqual(replayed, {name: row["mean"] for name, row in by_measure(live).items()})
        text = self.pptop("compare", "-r", "2", "a.pptop", "b.pptop", line("touch=1000")).out
        self.assertRegex(text, r"(?s)\[old, k=v\].*page-faults[^\n]*higher.*page-faults[^\n]*lower")

    def test_parameters_survive_a_recording(self):
        params = {"N": "1/2", "n": "2024-01-02", "fast": "true", "share": "5%"}
        self.record("a.pptop", "touch=1", *(f"--param={k}={v}" for k, v in params.items()))
        for value in params.values():
            self.assertIn(f"'{value}'", (self.folder / "a.pptop").read_text())
        report = json.loads(self.pptop("compare", "--format", "json", "a.pptop", "a.pptop").out)
        self.assertEqual(report["commands"][0]["params"], params)

    def test_what_is_made_of_lower_bounds_is_marked(self):
        self.known("a.pptop", 100, 100)
        self.known("b.pptop", (200, "partial"), 200)
        text = self.pptop("compare", "a.pptop", "b.pptop").out
        self.assertRegex(text, r"page-faults +100 +>200 +!\+100% +!\+100% to \+100%")
        self.assertRegex(text, r"share +1 +!0.500 +!-50.0%")
        self.assertRegex(text, r"minor-faults +100 +100 +0%")

    def test_what_only_the_first_has_is_shown(self):
        thread, rest = ("thread", "t"), ("unattributed", "(unattributed)")
        before = [{thread: [900, 70], ("region", "gone"): [500, 30], rest: [800, 0]}]
        after = [{thread: [900], rest: [8]}]
        (self.folder / "a.pptop").write_text(recording(["task-clock", "page-faults"], [before] * 2))
        (self.folder / "b.pptop").write_text(recording(["task-clock"], [after] * 2))
        done = self.pptop("compare", "--per-thread", *FAULTS, "a.pptop", "b.pptop")
        self.assertRegex(done.out, r"page-faults +70 +- ")
        self.assertRegex(done.out, r"region gone\n +task-clock +500 +- ")
        self.assertRegex(done.out, r"\(unattributed\)\n +task-clock +800 +8 +- +- +-\n")
        self.assertIn("no effect", done.err)


class Baseline(Recorded):
    def gate(self, script, *arguments, status=0, **options):
        rows = self.stat(
            script, "-r", "3", "--baseline", "base", *arguments, status=status, **options
        )
        return {(row["name"], row["measure"]): row["gate"] for row in rows if row["gate"]}

    def test_thresholds(self):
        self.record("base", "touch=5000", *FAULTS)
        for pages, arguments, status, grade in [
            (5000, [], 0, "ok"),
            (5500, [], 0, "warning"),
            (6500, [], 1, "degraded"),
            (4000, [], 0, "improved"),
            (5500, ["--fail-above", "8%"], 1, "degraded"),
            (6500, ["--fail-above", "50", "--warn-above", "40"], 0, "ok"),
        ]:
            grades = self.gate(f"touch={pages}", *FAULTS, *arguments, status=status)
            self.assertEqual(grades, {("total", "page-faults"): grade})
            self.assertEqual("DEGRADED" in self.done.err, status == 1)

    def test_without_named_events_one_measure_is_gated(self):
        self.record("base", "spin=10", "--backend", "proc")
        grades = self.gate("spin=60", "--backend", "proc", status=1)
        self.assertEqual(grades, {("total", "task-clock"): "degraded"})

    def test_a_rise_where_higher_is_better(self):
        (self.folder / "ini").write_text("[metric score]\nformula = page-faults\nbetter = higher\n")
        score = ["--config", "ini", "-M", "score"]
        self.record("base", "touch=2000", *score)
        for pages, status, grade in [(4000, 0, "improved"), (1000, 1, "degraded")]:
            grades = self.gate(f"touch={pages}", *score, "--gate", "score", status=status)
            self.assertEqual(grades, {("total", "score"): grade})

    def test_a_change_within_the_noise(self):
        self.record("base", "touch=2000", *FAULTS)
        command = self.counting(f"exec {line('')} touch=$((n == 2 ? 9000 : 1000))")
        done = self.pptop("stat", "-r", "3", *FAULTS, "--baseline", "base", "--", *command)
        self.assertIn("within the noise", done.err)

    def test_a_partial_baseline_is_pointed_out(self):
        self.known("base", (10**6, "partial"), 10**6)
        self.gate("touch=1", *FAULTS)
        self.assertIn("some of page-faults was not counted", self.done.err)

    def test_a_peak_that_outgrows_the_baselines_bound(self):
        self.known("base", 1)
        base = self.folder / "base"
        known = base.read_text()
        for measure, script, status, grade in [
            ("max-rss-at-most,2000000", "touch=10000", 1, "degraded"),
            ("max-rss-at-most,2000000000", "touch=10000", 2, "new"),
            ("max-rss,2000000000", "touch=1", 0, "improved"),
        ]:
            base.write_text(known.replace("measure,,,", f"measure,,,{measure}\nmeasure,,,"))
            arguments = ["--gate", "max-rss", "--baseline", "base"]
            rows = self.stat(script, *arguments, status=status, program="workload-static")
            self.assertEqual(by_measure(rows)["max-rss"]["gate"], grade)

    def test_an_interrupted_run_does_not_pass(self):
        self.known("base", 1)
        script = "trap 'exit 0' TERM; echo ready; while :; do sleep 0.05; done"
        pptop = self.start([PPTOP, "stat", "--baseline", self.folder / "base", "sh", "-c", script])
        self.assertEqual(pptop.stdout.readline(), "ready\n")
        pptop.send_signal(signal.SIGTERM)
        self.assertIn("nothing was compared", self.finish(pptop, 2).err)

    def test_row_by_row(self):
        script = "touch=9000 threads=1 [ name={} touch=500 ] threads=1 [ name=w touch={} ] join"
        self.record("base", script.format("old", 1000), *FAULTS, "--per-thread")
        grades = self.gate(script.format("young", 1400), *FAULTS, "--per-thread", status=1)
        expected = dict(total="ok", workload="ok", w="degraded", old="missing", young="new")
        self.assertEqual({name: grade for (name, _), grade in grades.items()}, expected)

    def test_regions_are_gated(self):
        self.record("base", "nested", *FAULTS, program="marked")
        grades = self.gate("nested", *FAULTS, program="marked")
        self.assertEqual(grades["outer/inner", "page-faults"], "ok")
        grades = self.gate("nested", *FAULTS, "--region", "outer", program="marked")
        self.assertEqual(grades, {("outer", "page-faults"): "ok"})

    def test_a_baseline_of_a_failed_run_is_pointed_out(self):
        self.stat("touch=900 exit=3", *FAULTS, "--record", "base", status=3)
        self.gate("touch=900", *FAULTS)
        self.assertIn("in base the program failed with status 3", self.done.err)

    def test_what_is_missing_or_foreign_is_said(self):
        command = ["--baseline", "base", "--", *workload("say=ran touch=900")]
        done = self.pptop("stat", *command, status=2)
        self.assertIn("there is no baseline", done.err)
        self.assertEqual(done.out, "")
        self.record("base", "touch=900", *FAULTS)
        done = self.pptop("stat", "-e", "alignment-faults", *command, status=2)
        self.assertIn("has no alignment-faults", done.err)
        base = self.folder / "base"
        base.write_text(re.sub(r"(,processor,{10,}).*", r"\1Z80", base.read_text()))
        self.assertIn("another processor (Z80", self.pptop("stat", *FAULTS, *command).err)
        kept = base.read_text()
        self.pptop("stat", "--record", "base", *command, status=2)
        self.assertEqual(base.read_text(), kept)


class Fit(RunsCase):
    def fit(self, sizes, script):
        rows = self.report("fit", *FAULTS, "--sizes", sizes, "--", *workload(script))
        return by_measure(rows)["page-faults"]

    def test_linear_behind_a_start_up_cost(self):
        row = self.fit("500,1k,2k,4k,8k", "touch=3000 touch={n} touch={n}")
        self.assertEqual((row["order"], row["rivals"], row["state"]), ("n", "", "exact"))
        self.assert_near(row["factor"], 2, 0.01)
        self.assert_near(row["constant"], 3100, 100)

    def test_quadratic(self):
        row = self.fit("10,20,40,80", "repeat={n} [ touch={n} ]")
        self.assertEqual(row["order"], "n^2")
        self.assert_near(row["factor"], 1, 0.03)

    def test_json(self):
        command = ["--format", "json", "--sizes", "2k,500,1k", "--", *workload("touch={n}")]
        report = json.loads(self.pptop("fit", *command).out)
        self.assertEqual(report["sizes"], [500, 1000, 2000])
        self.assertEqual(by_measure(report["rows"])["page-faults"]["order"], "n")

    def test_constant(self):
        self.assertEqual(self.fit("1,10,100", "touch=2000 loop={n}")["order"], "1")

    def test_the_text_has_a_plot_and_owns_up_to_doubt(self):
        command = ["--sizes", "1000,1002,1004", "--", f"{line('')} touch=$(({{n}} * 500 - 499000))"]
        text = self.pptop("fit", *FAULTS, *command).out
        self.assertRegex(text, r"page-faults .*(cannot tell|too noisy)")
        self.assertEqual(text.count("●"), 3)

    def test_bad_usage(self):
        for arguments, message in [
            (["--sizes", "1,2,2", "echo", "{n}"], "at least 3"),
            (["--sizes", "1,2,x", "echo", "{n}"], "'x' is not"),
            (["--sizes", "1,2,3", "echo"], "{n}"),
        ]:
            self.assertIn(message, self.pptop("fit", *arguments, status=2).err)
