"""The reports that total a row agree with each other, on one recording."""

import re
import subprocess

from harness import ROOT, Case, parse_csv, stage

RECORDING = ROOT / "tests/data/reports/server.pptop"


class Agreement(Case):
    def replay(self, form, *options):
        return self.pptop("replay", "-b", "--format", form, *options, RECORDING).out

    def live_report(self, *words):
        return subprocess.check_output([stage() / "print-report", *words, RECORDING], text=True)

    def summary(self, by):
        rows = parse_csv(self.replay("csv", "--summary", "--by", by))
        return {(row["kind"], row["name"], row["measure"]): row for row in rows}

    def test_the_summary_and_stat_have_the_same_totals(self):
        summary = self.summary("thread") | self.summary("pool")
        kinds = set()
        for row in parse_csv(self.live_report("stat", "csv")):
            if other := summary.get((row["kind"], row["name"], row["measure"])):
                self.assertEqual((other["total"], other["state"]), (row["mean"], row["state"]), row)
                kinds.add(row["kind"])
        self.assertEqual(
            kinds, {"thread", "pool", "unattributed", "region", "gc", "mutator", "total"}
        )

    def test_a_brief_thread_has_one_cpu_share_alone_in_its_pool_and_at_exit(self):
        """It used 153 ms of its 220 ms, inside an interval of 1.001 s."""
        for by in ["thread", "pool"]:
            row = self.summary(by)[by, "brief", "cpu_pct"]
            self.assertEqual((row["total"], row["seconds"]), ("69.545", "0.22"))
            self.assertEqual((row["mean"], row["sampled_seconds"]), ("15.281", "1.001"))
        self.assertRegex(self.live_report("exit", "text"), r"brief +220ms +69\.5 ")

    def test_counters_are_the_summarys_totals(self):
        summary = self.summary("thread")
        pattern = r'^pptop_events_total\{kind="(\w+)",name="([-\w/]+)".*event="cycles"\} (\d+)$'
        found = re.findall(pattern, self.replay("prometheus", "--by", "thread"), re.MULTILINE)
        self.assertEqual({kind for kind, _, _ in found}, {"thread", "region", "gc", "mutator"})
        for kind, name, count in found:
            self.assertEqual(summary[kind, name, "cycles"]["total"], count, name)

    def test_the_collector_and_the_mutator_add_up_from_the_start(self):
        summary = self.summary("thread")
        gc, mutator, total = (
            int(summary[kind, kind, "cycles"]["total"]) for kind in ["gc", "mutator", "total"]
        )
        self.assertEqual(gc + mutator, total)

    def test_statistics_are_those_of_the_exported_intervals(self):
        rows = [row for row in parse_csv(self.replay("csv")) if row["name"] == "worker-1"]
        shares = [float(row["cpu_pct"]) for row in rows]
        line = self.summary("thread")["thread", "worker-1", "cpu_pct"]
        self.assertEqual(
            [float(line[key]) for key in ["n", "min", "max"]], [3, min(shares), max(shares)]
        )
        self.assert_near(line["mean"], sum(shares) / 3, 0.001)

    def test_a_thread_reported_an_interval_late_keeps_its_life(self):
        """It lived from 0.5 s to 0.7 s, and first appears in the second interval."""
        lines = RECORDING.read_text().splitlines()[:2] + [
            "event,,0,label,,,,,,,,,,task-clock",
            "event,,0,name,,,,,,,,,,task-clock",
            "event,,0,unit,,,,,,,,,,ns",
            "frame,1000000000,0,check,0,,,,,,,,,",
            "task,2000000000,1,thread,,,,exited,7,8,1,500000000,700000000,late",
            "reading,2000000000,1,task-clock,100000000,0,0,exact,,,,,,",
            "frame,2000000000,2,check,100000000,,,,,,,,,",
            "end,,,,,,,,,,,,,",
        ]
        text = "\n".join(lines) + "\n"
        row = parse_csv(self.pptop("replay", "--summary", "--format", "csv", "-", feed=text).out)[0]
        self.assertEqual((row["name"], row["seconds"], row["total"]), ("late", "0.2", "50"))
