"""pptop compare takes hyperfine's command lines, and writes its exports."""

import csv
import json
import re
import statistics

from harness import PPTOP
from runs_harness import RunsCase

EXPORTS = ["--export-json", "out.json", "--export-csv", "out.csv", "--export-markdown", "out.md"]


class Hyperfine(RunsCase):
    def read(self, name):
        return (self.folder / name).read_text()

    def results(self):
        return json.loads(self.read("out.json"))["results"]

    def compare(self, *arguments, **options):
        return self.pptop("compare", "-w0", *arguments, **options)

    def both(self, observe, *arguments):
        """Runs the command line through both programs, and returns what they agree on."""
        seen = []
        for program in (["hyperfine"], [PPTOP, "compare"]):
            (self.folder / "log").write_text("")
            self.finish(self.start([*program, *arguments]), 0)
            seen.append(observe())
        self.assertEqual(seen[1], seen[0])
        return seen[1]

    def log(self):
        return self.read("log").split()

    def exports(self):
        """All but the measured numbers."""
        results = [
            {
                key: len(value) if key == "times" else "x" if isinstance(value, float) else value
                for key, value in result.items()
            }
            for result in self.results()
        ]
        rows = list(csv.reader(self.read("out.csv").splitlines()))
        markdown = [re.sub(r" ± \S+ \|$", " |", row) for row in self.read("out.md").splitlines()]
        return (
            [list(result.items()) for result in results],
            [rows[0], *(row[:1] + row[8:] for row in rows[1:])],
            [re.sub(r"\d+\.(\d+) (?=[|±])", lambda m: f"{len(m[1])} ", row) for row in markdown],
        )

    def test_exports_have_the_same_form(self):
        for arguments in [
            ["-r2", "-i", "-n", "first", "true", "false"],
            ["-r1", "-u", "second", "true"],
            ["-m2", "--max-runs=2", "-L", "z", r"1,a\,b", "-L", "a", "x,", "true {z} {a} {b}"],
            ["-r2", "-P", "t", "0.1", "0.35", "-D", "0.10", "-n", "at {t}", "true {t}"],
            ["-r2", "true {t}", "echo a|{t}", "--parameter-scan", "t", "9", "10", "--style=none"],
        ]:
            with self.subTest(arguments):
                self.assertTrue(self.both(self.exports, "-N", *EXPORTS, *arguments)[0])

    def test_the_figures_are_those_of_the_runs_in_their_order(self):
        script = self.counting("[ $n = 1 ] && sleep 0.05; exit $n")[2]
        self.compare("-r3", "-i", *EXPORTS, script)
        (result,), (row,) = self.results(), csv.DictReader(self.read("out.csv").splitlines())
        self.assertEqual(result["exit_codes"], [1, 2, 3])
        self.assertGreater(result["times"][0], 0.05)
        figures = dict(mean=statistics.mean, stddev=statistics.stdev, median=statistics.median)
        for key, figure in dict(figures, min=min, max=max).items():
            self.assert_near(result[key], figure(result["times"]), 1e-9)
            self.assert_near(float(row[key]), result[key], 1e-9)

    def test_names_stay_text(self):
        self.compare("-r1", "-L", "v", "-1,@a", "-n", "=1|`<b>\n", *EXPORTS, "true")
        rows = list(csv.reader(self.read("out.csv").splitlines()))[1:]
        self.assertEqual([(r[0], r[8]) for r in rows], [("'=1|`<b>?", v) for v in ("-1", "'@a")])
        self.assertIn("\n| `` =1\\|`<b>? `` | ", self.read("out.md"))

    def test_runs_that_were_cut_off_are_marked(self):
        self.compare("-r1", "--timeout=20ms", *EXPORTS, "sleep 60")
        self.assertEqual(self.results()[0]["exit_codes"], [None])
        self.assertIn("| `sleep 60` | >", self.read("out.md"))

    def test_setup_and_cleanup_enclose_each_commands_runs(self):
        hooks = [word for hook in "spc" for word in (f"-{hook}", f"echo {hook}{{v}} >>log")]
        arguments = ["-r1", "-w1", "-L", "v", "1,2", *hooks, "echo r{v} >>log"]
        expected = "s1 p1 r1 p1 r1 c1 s2 p2 r2 p2 r2 c2"
        self.assertEqual(" ".join(self.both(self.log, *arguments)), expected)

    def test_conclude_and_cleanup_follow_a_run_that_fails(self):
        hooks = ["--conclude", "echo after >>log", "--cleanup", "echo end >>log; exit 9"]
        done = self.compare("-r2", *hooks, "exit 3", status=3)
        self.assertEqual(self.log(), ["after", "end"])
        self.assertIn("--cleanup failed with status 9", done.err)
        self.compare("--setup", "exit 4", *hooks, "echo ran >>log", status=4)
        self.assertEqual(self.log(), ["after", "end"])

    def test_shells(self):
        bash = ["-r1", "-w0", "-S", "bash --norc", "-p", "echo {1..2} >>log", "echo {3..4} >>log"]
        self.assertEqual(self.both(self.log, *bash), list("1234"))
        words = r"""sh -c 'printf "%s\n" "$@" >>log' sh $HOME * a|b "c\"d" e\'f ~"""
        expected = ["$HOME", "*", "a|b", 'c"d', "e'f", "~"]
        self.assertEqual(self.both(self.log, "-r1", "-w0", "-N", words), expected)

    def test_input_and_output(self):
        (self.folder / "in").write_text("text\n")
        self.compare("-r2", "--input", "in", "--stdout", "out", "tee -a log")
        self.assertEqual((self.log(), self.read("out")), (["text"] * 2, "text\n"))
        self.compare("-r2", "--stdout", "pipe", "test -p /dev/stdout && head -c 3000000 /dev/zero")
        self.compare("-r1", "--stdout", "null", "test -c /dev/stdout")
        self.assertIn("text\n", self.compare("-r1", "--stdout", "inherit", "cat in").out)
        self.assertIn("results", json.loads(self.compare("-r1", "--export-json=-", "true").out))

    def test_mistakes_are_named_and_lose_nothing(self):
        (self.folder / "in").write_text("text\n")
        for arguments, message in [
            ("--export-orgmode x", "--export-orgmode is not supported: convert"),
            ("--reference x", "give that command first"),
            ("-M 20", "write --max-runs 20"),
            ("-r 3 -m 2", "-r fixes"),
            ("-m 3 --max-runs 2", "above --max-runs"),
            ("-n a -n b", "2 times for 1 command"),
            ("-L v", "give VAR LIST"),
            ("-L v 1 -L v 2", "a name of its own"),
            ("-P v 1 x", "'x' is not a number"),
            ("-P v 2 1", "the range is empty"),
            ("-P v 0 0.5", "needs a step"),
            ("-P v 1 999999999999", "more than 702"),
            ("-D 2", "add -P"),
            ("-N 'open", "is not closed"),
            ("--input absent", "cannot open absent"),
            ("--input in --stdout in", "would overwrite"),
            ("--input in --export-csv in", "would overwrite"),
            ("--export-csv in --export-json in", "in"),
            ("--backend sim --export-json in", "measures none"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.compare("true", *arguments.split(), status=2).err)
                self.assertEqual(self.read("in"), "text\n")
