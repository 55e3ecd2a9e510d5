"""Reports to hand to someone: Markdown, traces, and the time of day in exports."""

import json
import os
import re
import time
from datetime import datetime

from harness import ROOT, Case, of_kind, parse_csv, workload

DATA = ROOT / "tests/data/reports"


def table_rows(markdown):
    """The cells of each table row, with escapes undone."""
    rows = [
        re.split(r"(?<!\\)\| ?", line)[1:-1] for line in markdown.splitlines() if line[:1] == "|"
    ]
    return [[re.sub(r"\\(.)", r"\1", cell.strip()) for cell in row] for row in rows]


class Markdown(Case):
    def test_names_stay_text(self):
        text = self.pptop("replay", "--format", "md", DATA / "server.pptop").out
        rows = table_rows(text)
        region = next(row for row in rows if "parse/" in row[2])
        self.assertEqual(region[2], "region parse/&lt;b>|*x*")
        self.assertEqual(len(region), len(rows[0]))
        self.assertIn(r"parse/&lt;b>\|\*x\*", text)

    def test_a_command_stays_text(self):
        self.pptop("stat", "-o", "out.md", "--", "true", "`a`|[b](c)", "_d_e", "@me", "#1", "f@plt")
        title = (self.folder / "out.md").read_text().splitlines()[0]
        self.assertIn(r"\`a\`\|\[b\](c)", title)
        self.assertIn(r"\_d_e", title)
        self.assertRegex(title, r"@<!---->me.*\\#<!---->1.*f@plt")

    def test_each_command_starts_with_its_finding(self):
        sizes = [DATA / f"size{n}.pptop" for n in (1, 2)]
        for arguments, finding in [
            (["profile", DATA / "../version2.rec"], "The largest part, ≈63.2%, is in "),
            (["compare", *sizes], "“"),
            (["fit", "-r", 1, "--sizes", "1,2,4", "--", "true", "{n}"], " fits the order "),
        ]:
            with self.subTest(arguments[0]):
                self.pptop(arguments[0], "-o", "out.md", *arguments[1:])
                self.assertIn(finding, (self.folder / "out.md").read_text().splitlines()[2])

    def test_a_gate_comes_before_the_measures(self):
        self.pptop("stat", "--record", "base.pptop", "--", "true")
        gate = ["--baseline", "base.pptop", "-o", "out.md", "--", "true"]
        self.pptop("stat", "--gate", "minor-faults", "--fail-above", 900, *gate)
        text = (self.folder / "out.md").read_text()
        self.assertRegex(text, r"(?s)\A### The check .* passed\n.*### Against .*### 1 run of true")
        self.assertNotRegex(text, r"\n[| ]+\n")

    def test_a_failed_gate_starts_with_what_got_worse(self):
        self.pptop("stat", "--record", "base.pptop", "--", "true")
        gate = ["--baseline", "base.pptop", "--gate", "minor-faults", "-o", "out.md"]
        done = self.pptop("stat", *gate, "--", "sh", "-c", "ls; ls; ls", status=1)
        verdict = "degraded: 1 measure is worse than the baseline by over 20%"
        text = (self.folder / "out.md").read_text()
        self.assertRegex(text, rf"\A### The check against the baseline failed\n\n- {verdict}\n")
        self.assertEqual((text.count(verdict), done.err.count(verdict)), (1, 1))

    def test_a_profile_names_its_program(self):
        self.pptop("profile", "-o", "out.md", "--", "sleep", "0.01")
        self.assertRegex((self.folder / "out.md").read_text(), r"\A### sleep 0.01: \d+ sample")

    def test_a_replay_explains_its_columns_and_has_samples_of_the_total_only(self):
        text = self.pptop("replay", "--format", "md", DATA / "server.pptop").out
        self.assertRegex(text, r"\n- CPU%: \w")
        samples = table_rows(text.partition("### How the total varied")[2])[2:]
        self.assertEqual({row[1] for row in samples}, {"total", ""})

    def test_a_live_run_has_findings_first_and_the_machine_last(self):
        self.pptop("-b", "-I", 100, "-o", "out.md", "--", *workload("sleep=300"))
        text = (self.folder / "out.md").read_text()
        self.assertRegex(text, r"^### .* watched for .*\n\n#### 1\. sleep\n")
        self.assertNotRegex(text, r"\n- (in|called from) ")
        self.assertIn(f"- Kernel: {os.uname().release}\n", text.replace("\\", ""))


class Timestamps(Case):
    def test_an_export_and_its_replay_agree_with_the_clock(self):
        before = time.time()
        rows = self.launch("sleep=250", "-I", 100, "--record", "run.pptop")
        after = time.time()
        self.assertEqual(list(rows[0])[-1], "timestamp")
        starts = [
            datetime.fromisoformat(r["timestamp"]).timestamp() - float(r["time"]) for r in rows
        ]
        self.assertGreater(min(starts), before - 0.002)
        self.assertLess(max(starts) + float(rows[-1]["time"]), after + 0.002)
        replayed = self.pptop("replay", "--format", "json", "run.pptop").out.splitlines()
        self.assertEqual(
            [json.loads(line)["timestamp"] for line in replayed], [r["timestamp"] for r in rows]
        )

    def replay_with(self, key, text, *options, **settings):
        lines = (DATA / "server.pptop").read_text().splitlines(keepends=True)
        lines.insert(2, f"fact,,,{key},,,,,,,,,,{text}\n")
        out = self.pptop(
            "replay", "--format", "csv", *options, "-", feed="".join(lines), **settings
        ).out
        return [row["timestamp"] for row in of_kind(parse_csv(out), "total")]

    def test_a_replay_is_as_precise_as_its_recording(self):
        precise = self.replay_with("time_zero", "2026-12-31T23:59:58.750Z")
        self.assertEqual(precise[::2], ["2026-12-31T23:59:59.750Z", "2027-01-01T00:00:01.250Z"])
        self.assertEqual(
            self.replay_with("started", "2026-12-31T23:59:58Z")[0], "2026-12-31T23:59:59Z"
        )
        self.assertEqual(self.replay_with("time_zero", "31.12.2026 23:59"), ["", "", ""])

    def test_a_span_may_be_given_by_the_clock(self):
        zero = "2026-12-31T23:59:58.750Z"
        every = self.replay_with("time_zero", zero)
        for zone, options, expected in [
            ("UTC", "--from @00:00", every[1:]),
            ("UTC", "--from @23:30 --to @0:00:01", every[:2]),
            ("CET-1", "--from @00:59:59 --to @01:00", every[:1]),
            ("CET-1", f"--from {every[1]} --to 2027-01-01T00:00:01Z", every[1:2]),
            ("UTC", "--from 1.5 --to 9999-01-01T00:00:00Z", every[1:]),
        ]:
            with self.subTest(options):
                env = os.environ | {"TZ": zone}
                shown = self.replay_with("time_zero", zero, *options.split(), env=env)
                self.assertEqual(shown, expected)

    def test_a_time_of_day_without_its_sign_is_explained(self):
        self.pptop("-b", "--record", "run.pptop", "--", "true")
        done = self.pptop("replay", "--from", "14:02", "run.pptop", status=2)
        self.assertRegex(done.err, r"the time of day @\d\d:\d\d:\d\d; choose")

    def test_the_runs_of_a_benchmark_have_none(self):
        self.pptop("stat", "-r", 2, "--record", "runs.pptop", "--", "true")
        rows = parse_csv(self.pptop("replay", "--format", "csv", "runs.pptop").out)
        self.assertEqual({row["timestamp"] for row in rows}, {""})
        done = self.pptop("replay", "--from", "@12:00", "runs.pptop", status=2)
        self.assertIn("has no times of day", done.err)


class Trace(Case):
    def test_it_has_lives_counters_and_regions(self):
        text = self.pptop("replay", "--format", "trace", DATA / "server.pptop").out
        events = json.loads(text)["traceEvents"]
        lives = {e["name"]: e["dur"] for e in events if e["ph"] == "X"}
        self.assertEqual((lives["brief"], lives["server"], len(lives)), (220000, 2500000, 7))
        rows = parse_csv(self.pptop("replay", "--format", "csv", DATA / "server.pptop").out)
        cpu = [e["args"]["value"] for e in events if e["name"] == "total: cpu_pct"]
        self.assertEqual(cpu, [float(row["cpu_pct"]) for row in of_kind(rows, "total")])
        self.assertIn("region parse: calls_per_s", {e["name"] for e in events})
        brief = [e["args"]["value"] for e in events if e["name"] == "brief 74: cpu_pct"]
        self.assertEqual((len(brief), brief[-1]), (2, 0))

    def test_processes_have_lives_and_no_event_is_of_thread_zero(self):
        options = ["--format", "trace", "--by", "process", DATA / "server.pptop"]
        events = json.loads(self.pptop("replay", *options).out)["traceEvents"]
        self.assertIn(("server", 2500000), [(e["name"], e.get("dur")) for e in events])
        self.assertEqual({e["tid"] == e["pid"] for e in events}, {True})

    def test_pools_have_counters_and_their_threads_have_lives(self):
        def events(by):
            options = ["--format", "trace", "--by", by, DATA / "server.pptop"]
            return json.loads(self.pptop("replay", *options).out)["traceEvents"]

        lives = [e for e in events("thread") if e["ph"] == "X"]
        self.assertEqual(len(lives), 7)
        for by in ("pool", "program", "cgroup"):
            with self.subTest(by):
                self.assertCountEqual([e for e in events(by) if e["ph"] == "X"], lives)
                self.assertEqual({e["tid"] - e["pid"] for e in events(by) if e["ph"] == "C"}, {0})

    def test_only_intervals_have_one(self):
        done = self.pptop("stat", "--format", "trace", "--", "true", status=2)
        self.assertIn("no trace form", done.err)
