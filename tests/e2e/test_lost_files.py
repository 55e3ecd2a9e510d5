"""No output is lost: to a failed run, a second writer, a reader, a rotation or another -o."""

import json
import os
import signal
import stat

from harness import PATIENCE, PPTOP, of_kind, parse_csv, wait_until, workload
from runs_harness import RunsCase


class FilesCase(RunsCase):
    def text(self, name):
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def names(self):
        return sorted(set(os.listdir(self.folder)) - {"count"})


class Baselines(FilesCase):
    def setUp(self):
        super().setUp()
        self.pptop("stat", "-r", "2", "--record", "base", "-o", "r.csv", "--", "true")
        self.old = self.text("base"), self.text("r.csv")

    def record(self, script, *arguments, **options):
        options_of_stat = ["--record", "base", "-o", "r.csv", *arguments]
        return self.pptop("stat", *options_of_stat, "--", *self.counting(script), **options)

    def test_whole_ones_replace_the_old_behind_a_link_and_keep_the_mode(self):
        (self.folder / "base").rename(self.folder / "real")
        (self.folder / "base").symlink_to("real")
        (self.folder / "real").chmod(0o640)
        self.record("true", "-r", "3")
        self.assertEqual(self.names(), ["base", "r.csv", "real"])
        self.assertEqual(self.text("real").count("\nrun,"), 3)
        self.assertEqual(stat.S_IMODE((self.folder / "real").stat().st_mode), 0o640)
        self.assertNotEqual(self.text("r.csv"), self.old[1])

    def test_short_ones_are_kept_beside_the_old_and_warn(self):
        cases = [
            ("partial", "[ $n -lt 3 ]", 1, "stopped"),
            ("partial2", "[ $n -lt 3 ] || { kill $PPID; exec sleep 60; }", 143, "interrupted"),
        ]
        for ending, script, status, how in cases:
            done = self.record(script, "-r", "10", status=status)
            self.assertEqual((self.text("base"), self.text("r.csv")), self.old)
            self.assertRegex(done.err, f"base is left as it was; .*/base.{ending}\n")
            self.assertIn("task-clock", self.text(f"r.csv.{ending}"))
            gated = self.pptop("stat", "--baseline", f"base.{ending}", "--", "true", status=None)
            self.assertIn(f"is short: it was {how} after 2 of 10 runs", gated.err)

    def test_a_lone_run_that_fails_replaces_no_baseline(self):
        self.record("exit 3", status=3)
        self.assertEqual(self.text("base"), self.old[0])
        self.assertIn("exit-status,3", self.text("base.partial"))

    def test_a_full_disk_leaves_the_old_ones(self):
        done = self.record("true", status=125, before=["prlimit", "--fsize=100"])
        self.assertIn("free some space", done.err)
        self.assertEqual((self.text("base"), self.text("r.csv")), self.old)
        self.assertEqual(self.names(), ["base", "r.csv"])

    def test_a_conversion_that_fails_leaves_the_old_file(self):
        head, _, tail = self.old[0].rpartition(",check,")
        (self.folder / "bad").write_text(f"{head},check,1{tail}")
        self.pptop("replay", "-o", "r.csv", "bad", status=2)
        self.assertEqual(self.text("r.csv"), self.old[1])


class Writers(FilesCase):
    def watching(self, *arguments):
        self.pid = self.target("say=ready park").pid
        return self.start([PPTOP, "-b", *arguments, "-p", self.pid])

    def test_a_second_writer_is_refused(self):
        first = self.watching("-I", "10", "--record", "f", "-o", "m.prom")
        wait_until(lambda: self.text("f").count("\nframe,") > 2, "intervals")
        for second in (["-b", "--record", "f"], ["stat", "--record", "f"], ["-b", "-o", "m.prom"]):
            done = self.pptop(*second, "--", "true", status=2)
            self.assertIn("being written by another pptop", done.err)
        first.terminate()
        self.finish(first)
        self.assertEqual(self.pptop("replay", "f").err, "")

    def test_the_others_go_on_when_a_reader_has_gone(self):
        pptop = self.watching("-I", "10", "--record", "f", "-n", "30")
        pptop.stdout.close()
        self.assertEqual(pptop.wait(PATIENCE), 0)
        self.assertIn("its reader has gone; the other output goes on", pptop.stderr.read())
        self.assertEqual(self.text("f").count("\nframe,"), 30)

    def test_nothing_goes_on_for_the_sake_of_dev_null(self):
        pptop = self.watching("-I", "10", "--record", "-", "-o", "/dev/null")
        pptop.stdout.close()
        self.assertEqual(pptop.wait(PATIENCE), 0)

    def test_a_file_that_is_emptied_starts_again_with_its_header(self):
        pptop = self.attach("-I", "10", "-p", self.target("say=ready park").pid)
        self.await_intervals(pptop, 3)
        pptop.send_signal(signal.SIGSTOP)
        os.waitpid(pptop.pid, os.WUNTRACED)
        header = self.export.read_text().splitlines()[0]
        os.truncate(self.export, 0)
        pptop.send_signal(signal.SIGCONT)
        self.await_intervals(pptop, 3)
        pptop.terminate()
        self.finish(pptop)
        self.assertNotIn("\0", self.export.read_text())
        self.assertEqual(self.export.read_text().splitlines()[0], header)

    def test_killed_before_the_first_interval(self):
        for name, command in (("live", ["-b", "-I", "60s"]), ("run", ["stat"])):
            pptop = self.start([PPTOP, *command, "--record", name, "--", *workload("wait")])
            wait_until(lambda name=name: self.text(name), "the header")
            pptop.kill()
            self.finish(pptop, -signal.SIGKILL)
            self.assertIn("stopped before the first", self.pptop("replay", name, status=2).err)

    def test_every_output_is_written(self):
        self.pptop("stat", "-r", "2", "--record", "rec", "--", "true")
        for command, *rest in (
            ["-b", "--", "true"],
            ["stat", "--", "true"],
            ["compare", "rec.pptop", "rec.pptop"],
            ["fit", "-r", "1", "-w", "0", "--sizes", "1,2,3", "--", "true", "{n}"],
            ["replay", "rec"],
            ["replay", "--summary", "rec", "rec"],
        ):
            (self.folder / "rec.pptop").write_text(self.text("rec"))
            outputs = ["--format", "csv", "-o", "a.csv", "-o", "b.json", "-o", "-"]
            done = self.pptop(command, *outputs, *rest)
            self.assertEqual(done.out, self.text("a.csv"))
            self.assertTrue(parse_csv(done.out))
            self.assertTrue(json.JSONDecoder().raw_decode(self.text("b.json"))[0])
            (self.folder / "b.json").unlink()
        self.pptop("-b", "-o", "a.csv", "-o", "./a.csv", "--", "true", status=2)

    def test_help(self):
        self.assertNotIn("  --record", self.pptop("replay", "--help").out)
        with open("/dev/full", "w") as full:
            for arguments in (["--help"], ["stat", "--help"], ["--version"]):
                self.assertIn("No space", self.pptop(*arguments, status=125, stdout=full).err)


class Endings(FilesCase):
    def test_a_reading_is_taken_before_a_fatal_signal(self):
        script = "threads=4 [ name=w touch=300 say=ready park ] park"
        options = ["-b", "-I", "60s", "-o", self.export, "-e", "voluntary-switches,minor-faults"]
        pptop = self.start([PPTOP, *options, "--", *workload(script)])
        self.assertEqual([pptop.stdout.readline() for _ in range(4)], ["ready\n"] * 4)
        pptop.terminate()
        self.finish(pptop, 143)
        rows = [row for row in of_kind(self.rows(), "thread") if row["name"] == "w"]
        self.assertEqual(len(rows), 4)
        for row in rows:
            self.assertGreaterEqual(float(row["minor-faults"]), 300)
            self.assertNotEqual(row["voluntary-switches"], "")

    def is_running(self, name):
        return os.path.exists(f"/proc/{int(self.text(name))}")

    def test_a_timeout_ends_all_that_the_run_started_and_nothing_else(self):
        def daemon(name):
            script = f"echo $$ >{name}.new; mv {name}.new {name}; exec sleep 60"
            return f"(setsid sh -c '{script}' >/dev/null 2>&1 &); until [ -e {name} ]; do :; done"

        hang = f"{daemon('daemon')}; sleep 60 & echo $! >child; wait"
        run = self.counting(f"if [ $n = 1 ]; then {daemon('earlier')}; else {hang}; fi")
        options = [
            "-r",
            "2",
            "--timeout",
            "1s",
            "--prepare",
            f"[ -e setup ] || {{ {daemon('setup')}; }}",
        ]
        self.pptop("stat", *options, "--", *run)
        spared = [name for name in ("setup", "earlier") if self.is_running(name)]
        for name in spared:
            os.kill(int(self.text(name)), signal.SIGKILL)
        self.assertEqual(spared, ["setup", "earlier"])
        self.assertFalse(self.is_running("daemon") or self.is_running("child"))
