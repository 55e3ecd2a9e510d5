"""What pptop compare concludes, when it stops, and what it warns of."""

import json
import os
import re
import subprocess

from harness import PPTOP
from runs_harness import RunsCase, by_measure, line, recording

MS = 10**6


class Conclusions(RunsCase):
    def known(self, name, times, cpu_share=1.0, faults=100, limit_ms=0):
        """A recording with a run for each time, in ms."""
        events = ["task-clock", "page-faults"]
        runs = [[{("thread", "t"): [int(ms * MS * cpu_share), faults]}] for ms in times]
        head, *parts = recording(events, runs).split("\nrun,")
        cut = f"measure,,,cut-off-at,{limit_ms * MS}\nmeasure,"
        parts = [
            re.sub(r"(?m)^(\w+),1000000000,", rf"\1,{int(ms * MS)},", part).replace("measure,", cut)
            for ms, part in zip(times, parts, strict=True)
        ]
        (self.folder / f"{name}.pptop").write_text("\nrun,".join([head, *parts]))

    def conclusion(self):
        text = self.pptop("compare", "-n", "old", "-n", "new", "a.pptop", "b.pptop").out
        self.found = by_measure(self.report("compare", "a.pptop", "b.pptop"))
        sentences, self.tables = text.split("\n\n", 1)
        return sentences.splitlines()

    def verdict(self, measure):
        return self.found[measure]["verdict"], self.found[measure]["conclusive"]

    def test_a_difference_and_its_counters(self):
        self.known("a", [132, 132, 132], faults=5000)
        self.known("b", [99, 100, 101], faults=2000)
        # Student's t at 97.5% for 2 degrees of freedom is 6.205: `new` takes 100 ± 3.58 ms.
        expected = [
            "`new` is 1.32 times faster than `old` (1.27 to 1.37).",
            "  CPU time explains it: task-clock -24.2%.",
            "  Counters that changed with it: page-faults -60.0%.",
        ]
        self.assertEqual(self.conclusion(), expected)
        self.assertEqual(self.verdict("real-time"), ("lower", "yes"))

    def test_waiting_is_told_from_work(self):
        self.known("a", [100] * 3, cpu_share=0.1)
        self.known("b", [200] * 3, cpu_share=0.05)
        first, second = self.conclusion()
        self.assertEqual(first, "`new` is 2.00 times slower than `old`.")
        self.assertIn("`new` waits longer", second)

    def test_noisy_runs_are_unclear_and_the_runs_that_it_names_suffice(self):
        self.known("a", [90, 100, 110])
        self.known("b", [100, 110, 120])
        first, second = self.conclusion()
        self.assertIn("`new` against `old` is unclear: +10.0% in time", first)
        self.assertRegex(self.tables, r"real-time .* unclear\n")
        self.assertEqual(self.verdict("real-time"), ("same", "no"))
        runs = int(re.search(r"about (\d+) runs", second)[1])
        for count, word in [(runs // 2, "unclear"), (runs + 2, "slower")]:
            self.known("a", [90, 110] * (count // 2))
            self.known("b", [100, 120] * (count // 2))
            self.assertIn(word, self.conclusion()[0])

    def test_same_excludes_a_difference_that_matters(self):
        self.known("a", [999, 1000, 1001])
        self.known("b", [1000, 1001, 1002])
        self.assertIn("`new` takes the same time as `old`, to within 2%", self.conclusion()[0])
        self.assertEqual(self.verdict("real-time"), ("same", "yes"))

    def test_a_row_allows_for_the_others(self):
        """Its own 95% interval is +1.7% to +6.3%."""
        self.known("a", [990, 1000, 1010])
        self.known("b", [1030, 1040, 1050])
        self.conclusion()
        self.assertEqual(self.verdict("task-clock"), ("higher", "no"))
        self.assertRegex(self.tables, r"task-clock .* unclear\n(?s:.*)by chance")

    def test_single_runs_prove_nothing(self):
        self.known("a", [100])
        self.known("b", [900])
        self.assertIn("unclear", self.conclusion()[0])
        self.assertEqual(self.verdict("real-time"), ("", "no"))

    def test_runs_that_were_cut_off_are_lower_bounds(self):
        for first, second, expected in [
            ((100, 0), (300, 300), "`new` is at least 3.00 times slower than `old`, and was cut"),
            ((300, 300), (100, 0), "`new` is at least 3.00 times faster than `old`, which was cut"),
            ((900, 0), (300, 300), "unclear: one was cut off"),
            ((300, 300), (300, 300), "unclear: both were cut off"),
        ]:
            for name, (ms, limit_ms) in zip("ab", (first, second), strict=True):
                self.known(name, [ms] * 3, limit_ms=limit_ms)
            self.assertIn(expected, self.conclusion()[0])

    def test_a_simulation_concludes_on_instructions(self):
        commands = [line("loop=1000000"), line("loop=2000000")]
        arguments = ["--backend=sim", "-e", "instructions", "-r1", "-w0", "-n", "a", "-n", "b"]
        text = self.pptop("compare", *arguments, *commands).out
        self.assertRegex(text, r"^`b` takes [12]\.\d\d times more instructions than `a`\.\n")


class Runs(RunsCase):
    def runs(self, *arguments):
        report = json.loads(self.pptop("compare", "--format=json", *arguments).out)
        return [command["runs"] for command in report["commands"]]

    def test_it_stops_once_it_can_conclude(self):
        """The recording took a second each time, and nothing but a conclusion ends this soon."""
        (self.folder / "a.pptop").write_text(
            recording(["task-clock"], [[{("thread", "t"): [1]}]] * 3)
        )
        self.assertIn(self.runs("--time-budget=1h", "a.pptop", "true")[1], [5, 10, 20, 40])

    def test_the_limits_of_an_unclear_comparison(self):
        self.assertEqual(self.runs("--max-runs=3", "true", "true"), [3, 3])
        self.assertEqual(self.runs("--time-budget=10ms", "-m4", *["sleep 0.002"] * 2), [4, 4])
        self.assertEqual(self.runs("-m2", "--max-runs=4", "--time-budget=1h", "true"), [4])

    def test_a_slow_first_run(self):
        for warmups, advice in [("0", "is counted"), ("1", "cold start")]:
            script = self.counting("[ $n != 1 ] || sleep 0.7")[2]
            done = self.pptop("compare", "-r3", "-w", warmups, "-n", "cold", script)
            self.assertRegex(done.err, f"the first run of cold was slow.*{advice}")

    def test_a_busy_machine(self):
        pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        self.start([*pinned, "sh", "-c", "while :; do :; done"], stdin=subprocess.DEVNULL)
        done = self.finish(self.start([*pinned, PPTOP, "compare", "-r1", "-w0", "sleep 0.25"]), 0)
        self.assertIn("the machine was busy", done.err)
