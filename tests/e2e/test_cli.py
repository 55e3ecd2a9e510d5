"""The main command without a screen: streams, exit statuses, signals and refusals."""

import signal
import subprocess
import unittest

from harness import AS_USER, PPTOP, Case, of_kind, parse_csv, thread_totals, wait_until, workload


class Streams(Case):
    def test_a_launched_program_keeps_its_streams(self):
        done = self.pptop("-b", "--", "sh", "-c", "cat; echo aside >&2", feed="fed\n")
        self.assertEqual(done.out, "fed\n")
        self.assertIn("aside\n", done.err)
        self.assertIn("CPU%", done.err)

    def test_dash_sends_the_report_to_standard_output(self):
        done = self.pptop("-b", "--format", "csv", "-o", "-", "--", "true")
        self.assertEqual(parse_csv(done.out)[-1]["kind"], "total")

    def test_csv_on_standard_error_has_no_summary_after_it(self):
        done = self.pptop("--format", "csv", "-e", "task-clock", "--", "true")
        self.assertEqual(parse_csv(done.err)[-1]["kind"], "total")

    def test_a_new_option_leaves_the_abbreviations_of_old_ones_alone(self):
        short = ["--ev=page-faults", "--metr", "two=2", "--form", "csv"]
        done = self.pptop("stat", *short, "--", "true")
        self.assertLessEqual({"page-faults", "two"}, {r["measure"] for r in parse_csv(done.err)})
        self.assertIn(
            "B  2 runs of true", self.pptop("compare", "true", "--ru", "2", "--s", "true").out
        )
        self.assertIn("--re is ambiguous", self.pptop("stat", "--re", "true", status=2).err)
        self.assertIn("--tid: 'x'", self.pptop("--ti", "x", status=2).err)
        self.assertIn("--verbose takes no value", self.pptop("list", "--v=x", status=2).err)

    def test_command_lines_stay_in_their_rows(self):
        lines = self.pptop("-b", "--cmdline", "--", "sleep", "0.05").err.splitlines()
        self.assertTrue(any(line.endswith("THREAD  COMMAND") for line in lines))

    def test_a_time_limit_ends_the_program(self):
        self.assertIn("total", self.pptop("-b", "--timeout", "50", "--", *workload("park")).err)

    def test_a_pipe_implies_batch(self):
        target = self.target("name=parked say=ready wait")
        done = self.pptop("-I", "10", "-n", "2", "-p", target.pid)
        self.assertEqual(done.out.count(" parked\n"), 2)

    def test_a_launch_without_a_terminal_is_batch(self):
        self.assertIn("CPU%", self.pptop("--", "true", start_new_session=True).err)

    def test_a_closed_pipe_ends_it_quietly(self):
        target = self.target("say=ready wait")
        pptop = self.start([PPTOP, "-e", "task-clock", "-I", "10", "-p", target.pid])
        pptop.stdout.readline()
        pptop.stdout.close()
        self.assertEqual(pptop.stderr.read(), "")
        self.assertEqual(pptop.wait(), 0)

    def test_hostile_names_stay_text(self):
        names = {
            r"=1+1": "'=1+1",
            r"a,\x22b\x22": 'a,"b"',
            r"two\x0alines": "two?lines",
            r"\x1b[2J\xff": "?[2J?",
        }
        script = " ".join(f"threads=1 [ 'name={name}' touch=1 ]" for name in names) + " join"
        found = thread_totals(self.launch(script), "cpu_pct")
        self.assertLessEqual(set(names.values()), set(found))
        text = self.pptop("-b", "--", *workload(script)).err
        self.assertIn("?[2J?", text)
        self.assertNotIn("\x1b", text)


class Statuses(Case):
    def test_the_programs_own(self):
        self.launch("exit=42", status=42)
        self.launch(f"raise={signal.SIGUSR1.value}", status=128 + signal.SIGUSR1)

    def test_a_program_that_cannot_run(self):
        (self.folder / "plain").touch()
        self.assertIn("executable", self.pptop("-b", "--", "./plain", status=126).err)
        done = self.pptop("-b", "-o", self.export, "--", "./missing", status=127)
        self.assertIn("not found", done.err)
        self.assertFalse(self.export.exists())

    def test_a_full_disk_spares_the_program(self):
        script = workload("sleep=100 say=finished")
        done = self.pptop("-b", "-I", "10", "-o", "/dev/full", "--", *script, status=125)
        self.assertEqual(done.out, "finished\n")
        self.assertEqual(done.err.count("cannot write /dev/full"), 1)

    def test_count_stops_measuring_and_waits_for_the_program(self):
        pptop = self.attach("-I", "10", "-n", "1", "--", *workload("wait exit=5"))
        self.finish(pptop, 5)
        self.assertEqual(len(of_kind(self.rows(), "total")), 1)


class Refusals(Case):
    def test_nothing_is_launched_after_a_mistake(self):
        for arguments, status, cause in [
            (["--intervall", "1"], 2, "--interval"),
            (["-I", "5"], 2, "10 ms"),
            (["-I", "soon"], 2, "soon"),
            (["-n", "0"], 2, "--count"),
            (["-e", "page-fault"], 2, "page-faults"),
            (["--view", "overveiw"], 2, "overview"),
            (["-p", "1"], 2, "not both"),
            (["-o", "no/folder.csv"], 125, "no/folder.csv"),
        ]:
            with self.subTest(arguments):
                done = self.pptop("-b", *arguments, "--", "touch", "ran", status=status)
                self.assertIn(cause, done.err)
                self.assertFalse((self.folder / "ran").exists())

    def test_a_missing_target(self):
        self.assertIn("nothing to watch", self.pptop(status=2).err)
        self.assertIn("pptop -- ls", self.pptop("ls", status=2).err)
        self.assertIn("pgrep", self.pptop("-p", "java", status=2).err)

    def test_a_missing_pid_leaves_an_old_export_alone(self):
        self.export.write_text("precious")
        done = self.pptop("-o", self.export, "-p", "2147483000", status=2)
        self.assertIn("2147483000", done.err)
        self.assertEqual(self.export.read_text(), "precious")

    @unittest.skipUnless(AS_USER, "needs two users")
    def test_another_users_process(self):
        pid = self.target("say=ready wait").pid
        done = self.pptop("--backend", "perf", "-n", "1", "-p", pid, before=AS_USER, status=125)
        self.assertIn(str(pid), done.err)


class Signals(Case):
    ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
    DEFAULTS = ("env", "--default-signal")

    def test_an_attached_export_ends_whole_and_the_target_runs_on(self):
        target = self.target("say=ready wait")
        for number in (*self.ENDINGS, signal.SIGKILL):
            with self.subTest(number):
                pptop = self.attach("-I", "10", "-p", target.pid, before=self.DEFAULTS)
                pptop.send_signal(number)
                self.finish(pptop, -number if number == signal.SIGKILL else 0)
                self.assertEqual(self.rows()[-1]["kind"], "total")
                self.assertIsNone(target.poll())

    def test_they_are_passed_to_a_launched_program_and_the_last_interval_is_written(self):
        script = workload("touch=500 say=ready park")
        for number in self.ENDINGS[:3]:
            with self.subTest(number):
                options = ["-b", "-I", "1h", "-e", "page-faults", "-o", self.export]
                pptop = self.start([*self.DEFAULTS, PPTOP, *options, "--", *script])
                pptop.stdout.readline()
                pptop.send_signal(number)
                self.finish(pptop, 128 + number)
                self.assertGreaterEqual(float(self.rows()[-1]["page-faults"]), 500)

    def test_the_third_is_not_waited_out(self):
        script = "trap 'echo got' TERM; echo ready; for _ in 1 2 3 4; do read _; done"
        pptop = self.start([PPTOP, "-b", "--", "sh", "-c", script], stderr=subprocess.DEVNULL)
        for _ in range(3):
            pptop.stdout.readline()
            pptop.terminate()
        wait_until(lambda: pptop.poll() is not None, "pptop to end")
        self.assertEqual(pptop.returncode, 125)
