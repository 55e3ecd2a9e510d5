"""Prometheus, JSON, output names, and readers that are slow or gone."""

import fcntl
import json
import os
import re
import shutil
import signal
import socket
from pathlib import Path

from harness import PATIENCE, PPTOP, ROOT, Case, of_kind, parse_csv, wait_until, workload

NAMES = r"threads=1 [ 'name=a\x22\x5c\x0a\xff' touch=10 ] threads=1 [ name=w touch=10 ]"
PROMTOOL = shutil.which("promtool") or ROOT / "build/tools/promtool"  # scripts/install-packages


class Formats(Case):
    def counters(self, command, *arguments):
        self.pptop("-b", "-I", "20", "-o", "x.prom", *arguments, "--", *command)
        self.assertEqual(os.listdir(self.folder), ["x.prom"])
        text = (self.folder / "x.prom").read_text()
        self.finish(self.start([PROMTOOL, "check", "metrics"]), feed=text)
        samples = [line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#"]
        self.assertEqual(len(dict(samples)), len(samples))
        return dict(samples)

    def test_prometheus_counts_by_pool_since_the_start(self):
        script = f"{NAMES} threads=4 [ name=w-% touch=1000 ] join sleep=100"
        samples = self.counters(workload(script), "-e", "page-faults,user-time,cycles")
        pool = 'pptop_events_total{kind="pool",name="w",file="x.prom",event="page-faults"}'
        named = [v for k, v in samples.items() if re.search('name="w(-.)?".*page-faults', k)]
        self.assertIn(pool, samples)
        self.assert_near(sum(map(float, named)), 4010, 150)
        self.assertFalse([series for series in samples if "tid=" in series])

    def test_prometheus_by_thread_and_with_regions(self):
        samples = self.counters(workload("nested", "marked"), "--by", "thread")
        calls = 'pptop_calls_total{kind="region",name="outer/inner",file="x.prom"}'
        self.assertEqual(samples[calls], "10")
        self.assertTrue([series for series in samples if "tid=" in series])

    def test_a_prometheus_file_is_replaced_and_never_rewritten(self):
        target, path = self.target("say=ready park"), self.folder / "x.prom"
        self.start([PPTOP, "-b", "-I", "10", "-o", path, "-p", target.pid])
        wait_until(lambda: path.exists() and path.stat().st_size, "the file")
        with path.open() as held:
            wait_until(lambda: os.fstat(held.fileno()).st_nlink == 0, "its replacement")
            self.assertRegex(held.read(), r"pptop_threads\{.*\} 1\n$")

    def test_json_is_valid_for_any_name(self):
        self.pptop("-b", "-o", "x.jsonl", "--", *workload(f"{NAMES} join"))
        lines = (self.folder / "x.jsonl").read_text().splitlines()
        self.assertIn('a"\\??', [json.loads(line)["name"] for line in lines])


class Names(Case):
    def test_patterns(self):
        environment = os.environ | {"RANK": "7"}
        done = self.pptop("-b", "-o", "%h.%p.%q{RANK}.%%", "--", "true", env=environment)
        self.assertEqual(os.listdir(self.folder), [f"{socket.gethostname()}.{done.pid}.7.%"])

    def test_bad_patterns(self):
        for name, cause in (("%q{UNSET_}", "not set"), ("%q{A", "%q{NAME}"), ("5%", "write %%")):
            self.assertIn(cause, self.pptop("-b", "-o", name, "--", "true", status=2).err)

    def test_inputs_are_spared(self):
        (self.folder / "kept").write_text("; kept\n")
        for arguments in (
            ["-o", "kept", "--", "cat", "./kept"],
            ["--config", "kept", "--record", "kept", "--", "true"],
            ["-o", "kept", "--record", "./kept", "--", "true"],
        ):
            self.pptop("-b", *arguments, status=2)
            self.assertEqual((self.folder / "kept").read_text(), "; kept\n")


class Readers(Case):
    def stall(self, *arguments):
        """Starts an export to a pipe that nobody reads, and waits until it is stuck."""
        target = self.target("threads=200 [ park ] say=ready park")
        pptop = self.start([PPTOP, "--format", "csv", "-I", "10", *arguments, "-p", target.pid])
        fcntl.fcntl(pptop.stdout, fcntl.F_SETPIPE_SZ, 4096)
        wait_until(lambda: "pipe_write" in Path(f"/proc/{pptop.pid}/wchan").read_text(), "a stall")
        return pptop

    def test_a_slow_reader_loses_nothing(self):
        rows = parse_csv(self.finish(self.stall("-n", "20")).out)
        self.assertEqual(len(of_kind(rows, "thread")), 20 * 201)

    def test_a_stalled_reader_does_not_hold_off_a_signal(self):
        runs = {
            number: self.stall("--record", number.name)
            for number in (signal.SIGTERM, signal.SIGINT)
        }
        for number, pptop in runs.items():
            pptop.send_signal(number)
        for number, pptop in runs.items():
            self.assertEqual(pptop.wait(PATIENCE), 125)
            self.assertIn("reader has stalled", pptop.stderr.read())
            self.assertIn("total", self.pptop("replay", number.name).out)

    def test_a_closed_pipe_ends_pptop_quietly(self):
        pptop = self.stall()
        pptop.stdout.close()
        self.assertEqual(pptop.wait(PATIENCE), 0)
        self.assertNotIn("write", pptop.stderr.read())

    def test_a_full_disk(self):
        done = self.pptop("-b", "--record", "/dev/full", "--", *workload("say=ran"), status=125)
        self.assertIn("No space left on device; free some space", done.err)
        self.assertEqual(done.out, "ran\n")
