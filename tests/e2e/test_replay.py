"""Recordings give back the live export, and survive cuts and spreadsheets."""

import csv
import io
import json
import os
import re
import signal

from harness import PPTOP, ROOT, Case, await_rest, of_kind, parse_csv, wait_until, workload
from runs_harness import recording

SAMPLE = ROOT / "tests/data/version1.rec"
# Worked out by hand: half of the first interval is counted, and none of the second.
EXPECTED = """\
time,interval,kind,pid,tid,name,cycles,cycles_per_s,cycles_running_pct,\
branches,branches_per_s,branches_running_pct,cpu_pct,cpi,flags,timestamp
1,1,thread,70,70,"main, é",0,0,100,,,,0,,,
1,1,thread,70,71,worker-1,2000,2000,50,,,,50,2,,
1,1,total,,,total,2000,2000,50,,,,50,2,,
2,1,thread,70,70,"main, é",0,0,100,,,,0,,,
2,1,thread,70,71,worker-1,,,0,,,,25,,exited,
2,1,total,,,total,,,0,,,,25,,,
3,1,thread,70,70,"main, é",0,0,100,,,,0,,,
3,1,thread,70,72,"'=1+1",300,300,100,,,,10,0.5,,
3,1,total,,,total,300,300,100,,,,10,0.5,,
"""
BUSY = (
    r"threads=3 [ name=w-% touch=900 naps=300 ] threads=1 [ 'name==a,\x22\xff\x0a\x20' spin=40 ] "
    "serial=5 [ name=007 touch=10 ] forks=1 [ spin=20 ] join"
)


class Replay(Case):
    def replay(self, *arguments, file=SAMPLE, **options):
        self.done = self.pptop("replay", "--format", "csv", *arguments, file, **options)
        return self.done.out

    def saved(self, text, name="saved.rec"):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def refusal(self, text):
        self.replay(file=self.saved(text), status=2)
        return self.done.err


class SameBytes(Replay):
    def check(self, command, *arguments, ending="csv"):
        live, replayed = self.folder / f"live.{ending}", self.folder / f"again.{ending}"
        self.pptop("-b", "-I", "20", "-o", live, "--record", "r", *arguments, "--", *command)
        self.assertEqual(self.pptop("replay", "-b", "-o", replayed, "r").err, "")
        self.assertEqual(replayed.read_bytes(), live.read_bytes())
        return live.read_text()

    def test_every_format(self):
        for ending in ("csv", "json", "txt"):
            self.assertIn("w-2", self.check(workload(BUSY), ending=ending))

    def test_the_options_and_metrics_are_kept(self):
        (self.folder / "my.ini").write_text("[metric half]\nformula = faults / 2\n")
        options = ["--config", "my.ini", "-M", "q=half / 2", "-e", "faults:u,faults:u,cycles"]
        text = self.check(workload(BUSY), *options, "--by", "pool", "--active")
        self.assertIn(",q,", text)
        self.assertIn(",pool,", text)

    def test_regions(self):
        rows = parse_csv(self.check(workload("nested", "marked"), "-e", "page-faults"))
        inner = [row for row in of_kind(rows, "region") if row["name"] == "outer/inner"]
        self.assertEqual(sum(int(row["calls"]) for row in inner), 10)

    def test_a_summary(self):
        live = self.launch(BUSY, "-I", "20", "--summary", "--record", "r", "-e", "page-faults")
        self.assertEqual(self.replay("--summary", file="r"), self.export.read_text())
        faults = {row["name"]: row["total"] for row in live if row["measure"] == "page-faults"}
        self.assert_near(faults["w-1"], 900, 40)

    def test_an_idle_thread_adds_no_rows(self):
        target = self.target("threads=50 [ park ] say=ready park")
        await_rest(target.pid)
        self.pptop("-b", "-I", "10", "-n", "20", "--record", "r", "-p", target.pid)
        records = [row["record"] for row in parse_csv((self.folder / "r").read_text())]
        self.assertEqual(records.count("frame"), 20)
        self.assertLess(records.count("task"), 2 * 51)


class Sample(Replay):
    def test_version_1(self):
        self.assertEqual(self.replay(), EXPECTED)
        self.assertEqual(self.replay(file="-", feed=SAMPLE.read_text()), EXPECTED)

    def test_from_and_to(self):
        rows = parse_csv(self.replay("--from", "0:02", "--to", "2500ms"))
        self.assertEqual({row["time"] for row in rows}, {"2"})
        self.replay("--from", "1h", status=2)
        self.assertIn("the last ends at 3.000 s", self.done.err)

    def test_a_new_formula_on_an_event_that_came_later(self):
        rows = parse_csv(self.replay("-M", "twice=2 * page-faults", "--by", "process"))
        self.assertEqual([row["twice"] for row in of_kind(rows, "process")], ["", "80", "4"])

    def test_idle_rows_come_back(self):
        name = self.saved(SAMPLE.read_text().replace("fact,,,host", "fact,,,active"))
        self.assertNotIn("main", self.replay(file=name))
        self.assertEqual(self.replay("--idle", file=name), EXPECTED)

    def test_runs_of_stat(self):
        command = workload("nested", "marked")
        self.pptop("stat", "-r", "2", "-e", "page-faults", "--record", "r", "--", *command)
        rows = of_kind(parse_csv(self.replay(file="r")), "region")
        self.assertEqual([row["calls"] for row in rows], ["5", "10", "5", "10"])

    def test_windows_of_stat_on_a_running_process(self):
        busy, idle, rest = ("thread", "busy"), ("thread", "idle"), ("unattributed", "")
        window = [
            {busy: [100], idle: [], rest: [1]},
            {busy: [300], rest: [3]},
            {busy: [600], rest: [6]},
        ]
        rows = parse_csv(self.replay(file=self.saved(recording(["task-clock"], [window] * 2))))
        totals = [(row["time"], row["task-clock"]) for row in of_kind(rows, "total")]
        self.assertEqual(totals, list(zip("123456", ["101", "202", "303"] * 2, strict=True)))
        for name in ("busy", "idle"):
            flags = [row["flags"] for row in rows if row["name"] == name]
            self.assertEqual(flags, ["", "", "exited"] * 2)

    def test_a_metric_defined_anew(self):
        self.assertEqual(parse_csv(self.replay("-M", "cpi=instructions"))[-1]["cpi"], "600")

    def test_an_event_that_was_not_recorded(self):
        self.replay("-M", "x=cache-misses", status=2)
        self.assertIn("cache-misses was not counted in", self.done.err)

    def test_summary(self):
        rows = parse_csv(self.replay("--summary"))
        found = {(row["name"], row["measure"]): row for row in rows}
        names = ("total", "n", "min", "median", "max")
        cpu = found["total", "cpu_pct"]
        self.assertEqual([cpu[name] for name in names], ["28.333", "3", "10", "25", "50"])
        self.assertEqual(found["worker-1", "cpu_pct"]["total"], "50")
        self.assertEqual(found["total", "cycles"]["state"], "partial")
        self.assertEqual(found["total", "branches"]["total"], "")
        late = of_kind(parse_csv(self.replay("--summary", "--from", "3")), "total")
        self.assertEqual([row["total"] for row in late], ["10", "300", "", "0.5"])

    def test_the_spread_between_recordings(self):
        for rank in (1, 3):
            options = ["-b", "-e", "page-faults", "--record", "rank-%q{RANK}.rec", "--"]
            environment = os.environ | {"RANK": str(rank)}
            self.pptop(*options, *workload(f"touch={rank * 5000}"), env=environment)
        rows = parse_csv(self.replay("--summary", "rank-1.rec", file="rank-3.rec"))
        first, second, spread = [row for row in rows if row["measure"] == "page-faults"]
        self.assertEqual((first["name"], spread["kind"]), ("rank-1.rec", "spread"))
        self.assert_near(int(second["total"]) - int(first["total"]), 10000, 50)
        self.assertEqual((spread["min"], spread["max"]), (first["total"], second["total"]))

    def test_the_deviation_of_lower_bounds_is_no_lower_bound(self):
        def saved(name, *faults):
            frames = [{("thread", "t"): [i * 10**9, n]} for i, n in enumerate(faults, 1)]
            return self.saved(recording(["task-clock", "page-faults"], [frames]), name)

        files = saved("a", (100, "partial")), saved("b", 200), saved("c", 300)
        text = self.pptop("replay", "--summary", *files).out
        for row, cell in [("min", ">100"), ("stddev", "!100"), ("max over mean", r"!\+50.0%")]:
            self.assertRegex(text, rf"\({row}\) .* {cell}\n")
        text = self.pptop("replay", "--summary", saved("d", (100, "partial"), 300, 600)).out
        self.assertRegex(text, r"FAULTS/s +3 +>100 +>200 +>200 +>290 +>300 +!100\n")
        # An interval that was not counted is no sample, and may have been the lowest.
        text = self.pptop("replay", "--summary", saved("e", (0, "not-counted"), 100, 300)).out
        self.assertRegex(text, r"(?s)>300\n.*FAULTS/s +2 +100 +150 ")

    def test_json_has_states_and_nulls(self):
        lines = self.pptop("replay", "--format", "json", SAMPLE).out.splitlines()
        events = json.loads(lines[1])["events"]
        scaled = {"value": 2000, "state": "scaled", "per_s": 2000, "running_pct": 50}
        self.assertEqual(events["cycles"], scaled)
        self.assertEqual(list(events["branches"].values()), [None, "unsupported", None, None])

    def test_an_output_never_overwrites_the_input(self):
        name = self.saved(SAMPLE.read_bytes())
        (self.folder / "link.csv").symlink_to(name)
        self.replay("-o", "link.csv", file=name, status=2)
        self.assertIn("would overwrite the input", self.done.err)
        self.assertEqual((self.folder / name).read_bytes(), SAMPLE.read_bytes())


class Damage(Replay):
    def test_saved_again(self):
        rows = list(csv.reader(io.StringIO(SAMPLE.read_text())))
        for style in (
            {"delimiter": ";"},
            {"delimiter": "\t", "lineterminator": "\r"},
            {"quoting": csv.QUOTE_ALL},
        ):
            text = io.StringIO()
            changed = [["Night run"], [], *rows[:9], [""] * 14, *rows[9:], []]
            csv.writer(text, **style).writerows(changed)
            self.assertEqual(self.replay(file=self.saved("\ufeff" + text.getvalue())), EXPECTED)

    def test_lost_digits(self):
        text = SAMPLE.read_text()
        message = self.refusal(text.replace("750000000", "7.5E+08", 1))
        self.assertRegex(message, "saved.rec:34: value is '7.5E.08', which has lost digits")
        self.assertRegex(self.refusal(text.replace(",300,", ",310,")), ":45: .*lost digits")

    def test_other_files_are_named(self):
        text = SAMPLE.read_text()
        self.assertIn("is an interval export", self.refusal(EXPECTED))
        renamed = text.replace("time_ns", "Time ns").replace("cpi", "cpu_pct")
        self.assertIn("lacks some of a recording's columns", self.refusal(renamed))
        self.assertIn("version 99", self.refusal(text.replace("version,1", "version,99")))
        self.assertIn("is empty", self.refusal(""))
        self.assertIn("second recording", self.refusal(text + text))
        self.assertIn("longer than the limit", self.refusal(text + "x" * 70000 + "\n"))

    def test_a_cut_file(self):
        text = SAMPLE.read_text()
        out = self.replay(file=self.saved(text[: text.index("700000902") + 4]))
        self.assertEqual(out, EXPECTED[: EXPECTED.index("3,1,thread")])
        self.assertIn("cut off in the middle", self.done.err)

    def test_killed(self):
        target = self.target("say=ready repeat=0 [ naps=10 ]")
        pptop = self.attach("-I", "10", "--record", "r", "-p", target.pid)
        self.await_intervals(pptop, 5)
        pptop.kill()
        self.finish(pptop, -signal.SIGKILL)
        self.assertTrue(self.replay(file="r").startswith(self.export.read_text()))
        self.assertIn("warning: r is cut", self.done.err)

    def test_a_file_that_cannot_grow(self):
        limit = ["prlimit", "--fsize=9000"]
        command = workload("threads=1 [ repeat=0 [ naps=10 ] ] wait say=unharmed exit=0")
        options = ["-b", "-I", "10", "-o", "/dev/null", "--record", "r", "--"]
        pptop = self.start([*limit, PPTOP, *options, *command])
        wait_until(lambda: "cannot write r" in pptop.stderr.readline(), "the error")
        self.assertEqual(self.finish(pptop, 125, "\n").out, "unharmed\n")
        self.assertTrue(of_kind(parse_csv(self.replay(file="r")), "total"))
        self.assertIn("warning: r is cut short", self.done.err)


class OnScreen(Replay):
    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *arguments]
        return self.finish(self.start(command)).out

    def see(self, pattern, *keys):
        if keys:
            self.tmux("send-keys", *keys)
        wait_until(lambda: re.search(pattern, self.tmux("capture-pane", "-p"), re.S), pattern)

    def test_play_seek_and_step(self):
        self.tmux(
            "new", "-d", "-x", "120", "-y", "24", f"{PPTOP} replay {SAMPLE}; echo ended $?; cat"
        )
        self.addCleanup(self.tmux, "kill-server")
        self.see(r"PAUSED.* 72 =1\+1 +10\.0")
        self.see(r" 71 worker-1 +50\.0", "{")
        self.see(r" 71 worker-1 +25\.0", "Right")
        self.see(r" 71 worker-1 +50\.0", "Left")
        self.see("ended 0", "q")
