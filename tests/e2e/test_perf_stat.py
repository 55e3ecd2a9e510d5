"""The command lines of perf stat, run through both programs."""

import os
import re
import shutil
import subprocess
import unittest

from harness import AS_USER, IS_ROOT, PPTOP, Case, parse_csv, workload
from perf_harness import counts, fields, objects, shape

TOUCH = workload("touch=2000")
SOFTWARE = "task-clock,faults,cs"
HAS_PERF = shutil.which("perf") and " 6.1." in subprocess.getoutput("perf --version")


@unittest.skipUnless(HAS_PERF, "the formats are those of perf 6.1")
class AgainstPerf(Case):
    def both(self, *arguments, before=(), status=0):
        theirs = self.finish(self.start([*before, "perf", "stat", *arguments]), None)
        # perf loses the status of a program that ends before perf waits for it.
        self.assertIn(theirs.returncode, {status, 0}, theirs.err)
        ours = self.pptop("stat", *arguments, before=before, status=status)
        self.assertEqual(ours.out, theirs.out)
        return ours.err, theirs.err

    def assert_alike(self, *arguments, **options):
        ours, theirs = self.both(*arguments, **options)
        self.assertEqual(shape(ours), shape(theirs))
        return ours, theirs

    def test_fields_units_and_stream(self):
        for options in [
            ["-x,", "-e", f"{SOFTWARE},cpu-clock,duration_time,faults"],
            ["-x", "\\t", "--event", "faults", "--repeat", "2", "--all-user"],
            ["-j", "-r2", "-e", f"{SOFTWARE},duration_time"],
            ["-x;", "-e", "faults", "--log-fd", "2", "--pre", "echo a", "--post", "echo b", "-r2"],
        ]:
            with self.subTest(options):
                self.assert_alike(*options, *TOUCH)
        self.assert_alike("-x,", "-r2", "-e", "faults", "sh", "-c", "exit 3", status=3)

    def test_an_ordinary_user(self):
        events = f"{SOFTWARE},faults:u,faults:H,software/config=2/,faults/name=x/"
        self.assert_alike("-x,", "-e", events, *TOUCH, before=AS_USER)

    def test_the_default_and_detailed_events(self):
        ours, theirs = self.both("-x,", "-ddd", "true")
        if "<not supported>,,cycles" not in theirs:
            self.skipTest("with a PMU, perf's choice depends on the processor")
        self.assertEqual(shape(ours), shape(theirs))

    def test_modifiers_and_terms_count_the_same(self):
        events = [f"faults:{letters}" for letters in [*"uHIPDWSe", "GH", "ppp", "uDpS"]]
        events += ["{minor-faults,faults}:uW", "faults/period=1000/", "faults/name=own/u"]
        events += ["software/config=2,period=1,name='a:b=1'/", "dummy"]
        ours, theirs = map(counts, self.assert_alike("-x,", "-e", ",".join(events), *TOUCH))
        for event, count in theirs.items():
            self.assert_near(ours[event], int(count), 15)

    def test_intervals_and_their_summary(self):
        for options in (["-x,"], ["-j"], ["-x,", "--no-csv-summary"]):
            arguments = [*options, "-I", "20", "--summary", "-e", "faults,duration_time"]
            ours, theirs = self.both(*arguments, *workload("spin=50"))
            self.assertEqual(shape(ours).splitlines()[-2:], shape(theirs).splitlines()[-2:])
            self.assertLessEqual(set(shape(ours).splitlines()), set(shape(theirs).splitlines()))

    def test_a_file_has_a_header_and_can_be_appended_to(self):
        self.both("-x,", "-e", "faults", "-o", "log", "--append", "true")
        text = shape((self.folder / "log").read_text())
        self.assertEqual(
            text,
            "# started on DATE\n\nN,,faults{},N,N.NN,,\n".format(":u" if ":u" in text else "") * 2,
        )

    def test_every_option_of_perfs_is_taken_or_refused_by_name(self):
        usage = self.finish(self.start(["perf", "stat", "-h"]), None)
        options = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)( <)?", usage.out + usage.err, re.MULTILINE)
        self.assertGreater(len(options), 40)
        for letter, name, takes_value in options:
            for word in filter(None, (letter, name)):
                # The last option keeps anything from being measured.
                value = ["20"] if takes_value else []
                said = self.pptop("stat", word, *value, "--runs=x", status=2).err
                self.assertRegex(said, rf"--runs: 'x'|{name} is not supported: \w*.")

    @unittest.skipUnless(IS_ROOT, "tracefs needs root")
    def test_wildcards_in_tracepoints(self):
        script = 'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"'
        before = ["unshare", "-m", "sh", "-c", script, "-"]
        if self.finish(self.start([*before, "ls", "/sys/kernel/tracing/events"]), None).returncode:
            self.skipTest("tracefs cannot be mounted")
        arguments = ["-x,", "-e", "sched:sched_process_[f]or?,sch*:sched_process_exi*"]
        ours, theirs = self.both(*arguments, *workload("forks=3 [ ] join"), before=before)
        self.assertEqual(counts(ours), counts(theirs))
        self.assertEqual(counts(ours)["sched:sched_process_fork"], "3")
        said = self.pptop("stat", "-e", "*:*", "true", before=before, status=2).err
        self.assertIn("narrow the pattern", said)


class KnownCounts(Case):
    def controlled(self, *options):
        """Of 1000, 2000, 4000 and 8000 faults, the second and the last are counted."""
        for name in ("ctl", "ack"):
            os.mkfifo(self.folder / name)
        script = "touch=1000 say=x wait threads=2 [ touch=1000 ] join say=x wait touch=4000"
        command = workload(f"{script} say=x wait touch=8000")
        control = ["-D", "-1", "--control", "fifo:ctl,ack"]
        pptop = self.start([PPTOP, "stat", *control, *options, *command])
        with open(self.folder / "ctl", "wb", 0) as ctl, open(self.folder / "ack", "rb", 0) as ack:
            for order in (b"enable\n", b"disable\0", b"enable"):
                self.assertEqual(pptop.stdout.readline(), "x\n")
                ctl.write(order)
                self.assertEqual(ack.read(5), b"ack\n\0")
                pptop.stdin.write("\n")
                pptop.stdin.flush()
        return self.finish(pptop).err

    def test_control_counts_only_while_enabled_also_in_the_recording(self):
        self.controlled("-x,", "-e", "faults", "-o", "log", "--record", "kept")
        count = int(fields((self.folder / "log").read_text())[0][0])
        self.assert_near(count, 10050, 50)
        rows = parse_csv(self.pptop("replay", "-b", "--format", "csv", "kept").out)
        self.assertEqual([row["faults"] for row in rows if row["kind"] == "total"], [str(count)])

    def test_intervals_add_up_across_pauses(self):
        rows = fields(self.controlled("-x,", "-I", "10", "--summary", "-e", "faults"))
        total = sum(int(row[1]) for row in rows[:-1] if row[1] != "<not counted>")
        self.assertEqual([rows[-1][0].strip(), int(rows[-1][1])], ["summary", total])
        self.assert_near(total, 10050, 50)

    def test_a_delay_that_outlasts_the_run_counts_nothing(self):
        events = f"{SOFTWARE},duration_time"
        rows = fields(self.pptop("stat", "-x,", "-D", "1h", "-e", events, *TOUCH).err)
        self.assertEqual([row[0] for row in rows], ["<not counted>"] * 4)
        self.pptop("stat", "--record", "base", "true")
        said = self.pptop("stat", "-D", "1h", "--baseline", "base", "true", status=2).err
        self.assertIn("before counting was enabled", said)

    def test_a_process_is_measured_while_a_command_runs(self):
        target = self.target("name=a,b say=ready wait touch=3000 say=done park")
        command = ["sh", "-c", "echo go; read line; exit 3"]
        options = ["-x,", "--per-thread", "-e", "faults", "-p", target.pid]
        pptop = self.start([PPTOP, "stat", *options, *command])
        self.assertEqual(pptop.stdout.readline(), "go\n")
        target.stdin.close()
        self.assertEqual(target.stdout.readline(), "done\n")
        row = fields(self.finish(pptop, 3, "\n").err)[0]
        self.assertEqual(row[0], f"a_b-{target.pid}")
        self.assert_near(row[1], 3010, 10)

    def test_interval_count_and_the_programs_status(self):
        arguments = ["-j", "-I", "10", "--interval-count", "2", "-e", "cs"]
        pptop = self.start([PPTOP, "stat", *arguments, *workload("wait exit=4")])
        lines = objects(pptop.stderr.readline() + pptop.stderr.readline())
        self.assertLess(lines[0]["interval"], lines[1]["interval"])
        self.assertEqual(self.finish(pptop, 4, "\n").err, "")

    def test_the_host_is_not_counted_as_a_guest(self):
        events = "faults:G,task-clock:G,cs:uG,lock-wait:G"
        rows = fields(self.pptop("stat", "-x,", "-e", events, *TOUCH).err)
        self.assertEqual([row[0] for row in rows], ["<not supported>"] * 4)

    def test_mistakes_name_their_remedy(self):
        for options, remedy in {
            "-x, -j": "different formats",
            "-D -1": "add --control",
            "--control fifo:missing": "mkfifo",
            "--control fd:77": "no open pipe",
            "--interval-count 2": "needs -I",
            "--log-fd 77": "not open",
            "-e no:such*": "no tracepoint matches",
        }.items():
            self.assertIn(remedy, self.pptop("stat", *options.split(), "true", status=2).err)

    def test_each_run_is_pptops_child_with_only_the_callers_descriptors(self):
        script = "echo $PPID $(ls /proc/self/fd) $(env | grep -c ^PPTOP_CHANNEL=) $#"
        with open(os.devnull) as given:
            # The long command line is more than the helper that starts runs takes.
            for words in ([], ["x"] * 2000):
                command = ["sh", "-c", script, "-", *words]
                done = self.pptop("stat", "-r3", *command, pass_fds=[given.fileno()])
                lines = [line.split() for line in done.out.splitlines()]
                self.assertEqual(lines, [lines[0]] * 3)
                self.assertEqual(lines[0][0], str(done.pid))
                self.assertEqual(lines[0][-2:], ["1", str(len(words))])
                # The three streams, the one given, and the folder that ls reads.
                self.assertEqual(len(lines[0][1:-2]), 5)
