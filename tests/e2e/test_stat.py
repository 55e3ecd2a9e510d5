"""pptop stat: totals, statistics, threads, regions and the ways a series of runs ends."""

import json
import os
import pty
import signal
import sys
import termios

from harness import AS_USER, ONE_PROCESSOR, PPTOP, await_rest, wait_until, workload
from runs_harness import RunsCase, by_measure, line


class Totals(RunsCase):
    def test_all_threads_and_children_are_counted(self):
        script = "touch={0} threads=3 [ touch={0} ] forks=2 [ touch={0} ] join"
        for options in (dict(), dict(before=AS_USER)):
            for backend in ("auto", "proc"):
                few, many = (
                    by_measure(self.stat(script.format(pages), "--backend", backend, **options))
                    for pages in (1, 1001)
                )
                for measure in ("page-faults", "minor-faults"):
                    self.assert_near(many[measure]["mean"], float(few[measure]["mean"]) + 6000, 60)
                if backend == "auto":
                    self.assertEqual(many["threads-spawned"]["mean"], "5")

    def test_times_and_switches(self):
        total = by_measure(self.stat("spin=100 naps=50 sleep=100"))
        mean = {name: float(row["mean"] or "nan") for name, row in total.items()}
        self.assert_near(mean["user-time"] + mean["system-time"], 110e6, 20e6)
        self.assertGreater(mean["real-time"], 200e6)
        self.assert_near(mean["cpu_pct"], 100 * mean["task-clock"] / mean["real-time"], 0.01)
        self.assertGreaterEqual(mean["voluntary-switches"], 40)

    def test_peak_memory_is_the_programs_or_unknown(self):
        hold = "b = bytearray(b'x') * {}"
        small, large = (
            by_measure(self.report("stat", "--", sys.executable, "-Sc", hold.format(size << 20)))
            for size in (64, 96)
        )
        self.assert_near(
            large["max-rss"]["mean"], float(small["max-rss"]["mean"]) + (32 << 20), 2e6
        )
        tiny = by_measure(self.stat("touch=1", program="workload-static"))["max-rss"]
        self.assertEqual(tiny["mean"] == "", tiny["at_most"] != "")
        self.assertLess(float(tiny["mean"] or 0), 1.5e6)

    def test_the_text_goes_to_standard_error_and_the_status_is_the_programs(self):
        done = self.pptop("stat", "--", *workload("say=hello touch=2000 exit=7"), status=7)
        self.assertEqual(done.out, "hello\n")
        self.assertRegex(done.err, r"page-faults +2,\d\d\d")
        self.assertNotIn("n/a", done.err)
        self.pptop("stat", "--", *workload("raise=9"), status=137)
        self.assertIn("not found", self.pptop("stat", "--", "./nothing", status=127).err)

    def test_what_is_not_counted_is_empty(self):
        row = by_measure(self.stat("touch=1", "-e", "cycles", "--backend", "proc"))["cycles"]
        self.assertEqual((row["n"], row["mean"], row["state"]), ("0", "", "unsupported"))

    def test_threads_and_pools_are_matched_by_name(self):
        script = "threads=3 [ name=pool-% touch=1000 ] serial=2 [ name=twin touch=500 ] join"
        rows = self.stat(script, "--per-thread", "-r", "2", "-e", "page-faults")
        expected = [("thread", "pool-1", 1000), ("thread", "twin#2", 500), ("pool", "pool", 3000)]
        for kind, name, pages in expected:
            row = by_measure(rows, kind, name)["page-faults"]
            self.assertEqual(row["n"], "2")
            self.assert_near(row["mean"], pages, 40)
        text = self.pptop("stat", "--per-thread", "--", *workload(script)).err
        self.assertRegex(text, r"(?s)THREAD.*twin#2.*POOL.*pool ×3")

    def test_units_label_and_parameters(self):
        arguments = ["--units", "10k:page", "--label", "=new", "--param", "size=big one"]
        row = by_measure(self.stat("touch=10000", *arguments))["page-faults"]
        self.assert_near(row["per_unit"], 1.01, 0.01)
        self.assertEqual((row["label"], row["param_size"]), ("'=new", "big one"))
        command = ["--", *workload("touch=10000")]
        self.assertRegex(self.pptop("stat", *arguments, *command).err, r"1\.0\d/page")
        report = json.loads(self.pptop("stat", "--format", "json", *arguments, *command).err)
        self.assertEqual((report["label"], report["params"]), ("=new", {"size": "big one"}))
        self.assert_near(by_measure(report["rows"])["page-faults"]["mean"], 10100, 100)

    def test_a_running_process(self):
        script = "touch=5000 say=ready wait serial=1 [ name=late touch=3000 spin=50 ]"
        target = self.target(script, ONE_PROCESSOR)
        await_rest(target.pid)
        idle = by_measure(self.report("stat", "-p", target.pid, "--timeout", "50", "-r", "2"))
        self.assertEqual((idle["page-faults"]["n"], idle["page-faults"]["min"]), ("2", "0"))
        self.assertGreaterEqual(float(idle["real-time"]["min"]), 50e6)
        record = self.folder / "runs.pptop"
        options = ["--per-thread", "-o", self.export, "--record", record, "-p", target.pid]
        pptop = self.start([*ONE_PROCESSOR, PPTOP, "stat", *options])
        wait_until(lambda: record.exists() and record.stat().st_size, "the first frame")
        target.stdin.close()
        self.finish(pptop)
        self.assert_near(by_measure(self.rows(), "thread", "late")["page-faults"]["mean"], 3000, 40)

    def test_no_output_overwrites_the_programs_input(self):
        data = self.folder / "in1"
        data.write_text("data\n")
        for arguments in [
            ["stat", "-o", "in1", "cat", "in1"],
            ["stat", "--record", "in1", "cat", "./in1"],
            ["compare", "-o", "in1", "true", "cat in1"],
            ["fit", "-o", "in1", "--sizes", "1,2,3", "cat", "in{n}"],
        ]:
            self.assertIn("would overwrite", self.pptop(*arguments, status=2).err)
        with data.open() as file:
            self.pptop("stat", "-o", "in1", "cat", stdin=file, status=2)
        self.assertEqual(data.read_text(), "data\n")

    def test_bad_usage(self):
        for arguments, message in [
            ([], "nothing to measure"),
            (["-r", "0", "true"], "from 1 to"),
            (["--units", "1.5:x", "true"], "whole number"),
            (["--param", "novalue", "true"], "KEY=VALUE"),
            (["--multipass", "-p", os.getpid()], "run the program again"),
            (["--gate", "real-time", "true"], "needs --baseline"),
            (["--fail-above", "20", "true"], "needs --baseline"),
            (["-o", "x.prom", "true"], "no Prometheus form"),
        ]:
            self.assertIn(message, self.pptop("stat", *arguments, status=2).err)


class Repeats(RunsCase):
    def test_runs_of_10_20_30_and_40_thousand_faults(self):
        command = self.counting(f"exec {line('')} touch=$((n == 1 ? 90 : (n - 1) * 10000))")
        row = by_measure(self.report("stat", "-w", "1", "-r", "4", "--", *command))["page-faults"]
        start_up = float(row["min"]) - 10000
        self.assertTrue(0 < start_up < 400, start_up)
        self.assertEqual(row["n"], "4")
        for column, expected in dict(best=13000, median=25000, mean=25000, max=40000).items():
            self.assert_near(row[column], expected + start_up, 30)
        self.assert_near(row["geomean"], 22134 + 1.15 * start_up, 40)
        self.assert_near(row["stddev"], 12910, 20)
        self.assert_near(row["ci95"], 20543, 40)

    def test_an_outlier_is_pointed_out(self):
        command = self.counting(f"exec {line('')} touch=$((n == 3 ? 5000 : 500))")
        done = self.pptop("stat", "-r", "6", "-e", "page-faults", "--", *command)
        self.assertRegex(done.err, r"outliers.*1 in page-faults")
        self.assertRegex(done.err, r"N +MIN +BEST +MEDIAN +MEAN +GEOMEAN +MAX +STDDEV")

    def test_prepare_runs_each_time_and_is_not_counted(self):
        prepare = f"{line('touch=9000')}; echo >>prepared"
        rows = self.stat("touch=1", "-r", "3", "--warmup", "2", "--prepare", prepare)
        self.assertEqual((self.folder / "prepared").read_text(), "\n" * 5)
        self.assertLess(float(by_measure(rows)["minor-faults"]["max"]), 500)
        self.assertIn("--prepare", self.pptop("stat", "--prepare", "exit 4", "true", status=4).err)

    def test_a_failing_run_stops_the_rest_unless_told_otherwise(self):
        for extra, status, runs in [([], 9, "2"), (["-i"], 0, "5")]:
            command = self.counting("exit $((n == 3 ? 9 : 0))")
            rows = self.report("stat", "-r", "5", *extra, "--", *command, status=status)
            self.assertEqual(by_measure(rows)["real-time"]["n"], runs)
            self.assertIn("failed", self.done.err)

    def test_an_interrupt_reports_the_finished_runs(self):
        command = self.counting(f"[ $n -lt 3 ] || exec {line('say=ready park')}")
        pptop = self.start([PPTOP, "stat", "-r", "9", "-o", self.export, "--", *command])
        self.assertEqual(pptop.stdout.readline(), "ready\n")
        pptop.send_signal(signal.SIGINT)
        self.assertIn("interrupted after 2 of 9", self.finish(pptop, 130).err)
        self.assertEqual(by_measure(self.rows())["real-time"]["n"], "2")

    def test_a_time_limit_ends_each_run(self):
        row = by_measure(self.stat("park", "-r", "2", "--timeout", "30ms"))["real-time"]
        self.assertEqual(row["n"], "2")
        self.assertIn("--timeout ended 2", self.done.err)

    def test_every_run_reads_the_same_file(self):
        (self.folder / "in").write_text("data\n")
        with (self.folder / "in").open() as file:
            self.assertEqual(self.pptop("stat", "-r", "3", "cat", stdin=file).out, "data\n" * 3)

    def test_a_progress_bar_only_on_a_terminal(self):
        command = ["stat", "-r", "3", "-o", "/dev/null", "true"]
        self.assertNotIn("\033", self.pptop(*command).err)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        termios.tcsetwinsize(theirs, (24, 80))
        before = ["env", "TERM=xterm", "setsid", "--ctty", "--wait"]
        self.pptop(*command, before=before, stdin=theirs, stderr=theirs)
        os.write(theirs, b"END")
        shown = b""
        while not shown.endswith(b"END"):
            shown += os.read(ours, 4096)
        self.assertRegex(shown.decode(), r"█+░+ run 2/3, \d+:\d\d left")


class Regions(RunsCase):
    def test_regions_and_the_collector_have_rows(self):
        rows = self.stat("nested", "-r", "2", "-e", "page-faults", program="marked")
        inner = by_measure(rows, "region", "outer/inner")
        self.assertEqual(inner["calls"]["mean"], "10")
        self.assert_near(inner["page-faults"]["call_mean"], 300, 3)
        self.assert_near(inner["page-faults"]["per_unit"], 300 / 4096, 0.001)
        self.assertEqual(by_measure(rows, "gc")["calls"]["mean"], "3")
        self.assertNotIn("calls", by_measure(rows))
        for measure in ("page-faults", "real-time"):
            gc, mutator, total = (
                float(by_measure(rows, kind)[measure]["mean"])
                for kind in ("gc", "mutator", "total")
            )
            self.assert_near(gc + mutator, total, 1)

    def test_the_spread_over_calls(self):
        rows = self.stat("spread", "-e", "page-faults", program="marked")
        row = by_measure(rows, "region")["page-faults"]
        for figure, pages in dict(first=500, min=10, median=60, mean=95, max=500).items():
            self.assert_near(row[f"call_{figure}"], pages, 4)

    def test_one_region_alone(self):
        rows = self.stat("nested", "--region", "inner", program="marked")
        self.assertEqual({row["name"] for row in rows}, {"outer/inner"})
        command = ["--", *workload("nested", "marked")]
        self.assertRegex(self.pptop("stat", "--region", "outer", *command).err, r"faults +3,5\d\d")
        self.assertIn("outer/inner", self.pptop("stat", "--region", "x", *command, status=2).err)
