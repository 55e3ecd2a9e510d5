"""`pptop profile` on programs with known stacks, as an ordinary user."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from harness import AS_USER, PPTOP, ROOT, Case, parse_csv, wait_until, workload
from profile_harness import SPLIT, count_with, parse_folded, share_of

STARTUP_FAULTS_MAX = 400


class ProfileCase(Case):
    def profile(self, script, *options, before=AS_USER):
        command = workload(script, "stacks") if isinstance(script, str) else script
        outputs = ["-o", "out.folded", "-o", "out.json"]
        self.done = self.pptop(
            "profile", "-F", "999", *outputs, *options, "--", *command, before=before
        )
        return self.results()

    def results(self):
        self.report = json.loads((self.folder / "out.json").read_text())
        self.functions = {row["function"]: row for row in self.report["rows"]}
        return parse_folded((self.folder / "out.folded").read_text())

    def has_header(self):
        recording = self.folder / "r"
        return recording.exists() and recording.stat().st_size

    def on_cue(self, command, *options, option="-p", meanwhile=lambda target: None, until=None):
        """Attaches at the target's "ready", and lets it run to its end, or until that is seen."""
        target = self.start([*AS_USER, *command])
        self.assertEqual(target.stdout.readline(), "ready\n")
        meanwhile(target)
        words = ["-F", "999", "--record", "r", "-o", "out.folded", "-o", "out.json", *options]
        pptop = self.start([*AS_USER, PPTOP, "profile", *words, option, target.pid])
        wait_until(self.has_header, "the header")
        target.stdin.close()
        if until:
            wait_until(lambda: until in (self.folder / "r").read_text(), until)
            target.kill()
        self.done = self.finish(pptop)
        return self.results()


class Sampling(ProfileCase):
    def test_shares_lines_and_whole_stacks(self):
        stacks = self.profile("split 500", "--record", "r")
        self.assert_near(share_of(stacks, SPLIT, ";work"), 0.75, 0.1)
        self.assertEqual(count_with(stacks, ";main;split;"), count_with(stacks, ";split;"))
        self.assertLess(self.report["cut_short"], 0.03 * self.report["samples"])
        spin = self.functions["spin"]
        line = (ROOT / "tests/workloads/stacks.c").read_text().splitlines()[spin["line"] - 1]
        self.assertRegex(line, "count|volatile")
        self.assertEqual([caller["function"] for caller in spin["callers"]], ["work"])
        self.assert_near(sum(row["self_pct"] for row in self.report["rows"]), 100, 0.1)
        # The recording needs neither the program nor this machine.
        again = self.pptop("profile", "--format", "folded", "r").out
        self.assertEqual(parse_folded(again), stacks)
        self.assertRegex(self.pptop("profile", "r").out, r"% +spin \(inlined\) +stacks +stacks.c:")
        self.assertIn("total", self.pptop("replay", "-b", "r").out)

    def test_later_threads_children_execs_and_signal_handlers(self):
        stacks = self.profile("family 60 3")
        for thread, part in [("late", "start_thread;"), ("child", "main;family;")]:
            self.assertTrue([s for s in stacks if s.startswith(thread) and part in s], stacks)
        self.assertRegex("\n".join(stacks), f"main;interrupted;.*;in_handler;{SPLIT}")
        alone = self.profile("family 30 0", "--no-children", "--no-inline")
        self.assertEqual(count_with(alone, "child;") + count_with(alone, "spin"), 0)

    def test_a_running_process_with_many_threads(self):
        stacks = self.on_cue(workload("cue 100 500", "stacks"))
        self.assertEqual(share_of(stacks, f"main;{SPLIT}", SPLIT), 1)

    def test_a_single_thread(self):
        stacks = self.on_cue(workload("cue 50 2", "stacks"), option="-t")
        self.assertTrue(count_with(stacks, SPLIT))

    def test_the_kernels_time_is_a_share_of_its_own(self):
        self.profile("kernel 200")
        self.assert_near(self.report["kernel_pct"], 50, 20)

    def test_threads_too_brief_to_sample_are_not_dropped(self):
        self.profile(["sh", "-c", "for i in 1 2 3 4 5 6 7 8; do /bin/true; done"], "-F", "1")
        self.assertGreater(self.report["not_sampled_pct"] + self.report["kernel_pct"], 99)
        self.assertIn("no samples were taken", self.done.err)

    def test_page_faults(self):
        stacks = self.profile("faults 100", "-e", "page-faults", "-c", "101")
        self.assert_near(share_of(stacks, "touch_three", "touch_"), 0.75, 0.08)
        self.assertEqual(self.report["event"], "page-faults")

    def test_events_after_the_last_sample_are_not_dropped(self):
        # The child outlives the program, and keeps its events open.
        program = workload("touch=2500 forks=1 [ sleep=300 ]")
        stacks = self.profile(program, "-e", "page-faults", "-c", "1000")
        self.assertTrue(count_with(stacks, "[not sampled]"))
        self.assertTrue(2500 < stacks.total() < 2500 + STARTUP_FAULTS_MAX, stacks)

    def test_the_vdso(self):
        stacks = self.profile("vdso 60")
        self.assertEqual({";main;" in stack for stack in stacks if "gettime" in stack}, {True})
        self.assertIn("[vdso]", [row["module"] for row in self.report["rows"]])

    def test_lost_samples_are_counted(self):
        stop = f"kill -STOP $PPID; {workload('', 'stacks')[0]} split 300; kill -CONT $PPID"
        self.profile(["sh", "-c", stop], "--no-preload", "--stack-size", "64")
        self.assertGreater(self.report["lost"], 100)
        self.assertGreater(self.report["lost"] + self.report["samples"], 200)
        self.assertLess(self.report["kernel_pct"], 50)
        self.assertIn("samples were lost", self.done.err)

    def test_a_loss_that_the_kernel_has_yet_to_report_is_counted(self):
        target = self.start([*AS_USER, *workload("say=ready wait touch=3000 say=done park")])
        self.assertEqual(target.stdout.readline(), "ready\n")
        words = ["-e", "page-faults", "-c", "1", "--record", "r", "-o", "out.json"]
        pptop = self.start([*AS_USER, PPTOP, "profile", *words, "-p", target.pid])
        wait_until(self.has_header, "the header")
        pptop.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, pptop.pid, os.WSTOPPED)
        target.stdin.close()
        self.assertEqual(target.stdout.readline(), "done\n")
        pptop.send_signal(signal.SIGINT)
        pptop.send_signal(signal.SIGCONT)
        pptop.wait()
        report = json.loads((self.folder / "out.json").read_text())
        self.assertGreater(report["lost"], 2000)
        self.assert_near(report["samples"] + report["lost"], 3000, 100)

    def test_blocked_stacks_through_frames_that_need_a_frame_pointer(self):
        stacks = self.profile("blocked 250", "--wall")
        self.assertGreater(share_of(stacks, ";main;blocked;sleeper;nanosleep", "sleeper"), 0.99)

    def test_broken_stacks_are_cut_short(self):
        for script in ["smash 40 noise", "smash 40 loop", "deep 40 100000"]:
            stacks = self.profile(script)
            in_work = {stack.split(";")[1] for stack in stacks if ";work;" in stack}
            self.assertEqual(in_work, {"[cut short]"}, script)
            self.assertIn("cut short", self.done.err)


class Names(ProfileCase):
    def library(self, name, *flags, then=None):
        source = ROOT / "tests/workloads/plugin.c"
        build = ["gcc", "-O1", "-shared", "-fPIC", *flags, source, "-o", name]
        subprocess.run(build, cwd=self.folder, check=True)
        subprocess.run(then or "true", shell=True, cwd=self.folder, check=True)
        return str(self.folder / name)

    def test_libraries_that_take_each_others_place(self):
        debug = "objcopy --only-keep-debug {0} {0}.debug && strip {0} && "
        link = debug + "objcopy --add-gnu-debuglink={0}.debug {0}"
        mini = debug + "xz {0}.debug && objcopy --add-section .gnu_debugdata={0}.debug.xz {0}"
        libraries = [
            self.library("a.so", "-DNAME=_ZN5shape4areaIiEEvT_"),
            self.library("b.so", "-DNAME=_ZN4core3fmt5write17h0123456789abcdefE"),
            self.library("c.so", "-g", "-DNAME=linked", then=link.format("c.so")),
            self.library("d.so", "-DNAME=packed", then=mini.format("d.so")),
            self.library("e.so", "-s"),
        ]
        stacks = self.profile(f"plugins 30 {':'.join(libraries)}")
        for name, module in [
            ("shape::area<int>", "a.so"),
            ("core::fmt::write", "b.so"),
            ("linked", "c.so"),
            ("packed", "d.so"),
        ]:
            self.assertEqual(self.functions[name]["module"], module)
        self.assertTrue(self.functions["linked"]["file"].endswith("plugin.c"))
        self.assertTrue(count_with(stacks, ";call_until_done;plugin_work;e.so+0x"))

    def test_a_replaced_library_never_lends_its_names(self):
        old, new = self.library("a.so", "-DNAME=old"), self.library("b.so", "-DNAME=new")
        command = workload(f"plugin-cue 50 {old}", "stacks")
        stacks = self.on_cue(command, meanwhile=lambda _: os.rename(new, old))
        self.assertNotIn("new", self.functions)
        self.assertTrue(count_with(stacks, "call_until_done;plugin_work;a.so+0x"))

    def test_a_deleted_program(self):
        copy = shutil.copy(workload("", "stacks")[0], self.folder)
        stacks = self.on_cue([copy, "cue", "50", "0"], meanwhile=lambda _: os.unlink(copy))
        self.assertTrue(count_with(stacks, SPLIT) or count_with(stacks, "stacks+0x"))

    def test_debuginfod_is_asked_only_on_request(self):
        folder = "server/buildid/1234abcd"
        strip = f"mkdir -p {folder} && cp a.so {folder}/debuginfo && strip a.so"
        path = self.library("a.so", "-g", "-Wl,--build-id=0x1234abcd", then=strip)
        settings = [f"DEBUGINFOD_URLS=file://{self.folder}/server", "DEBUGINFOD_CACHE_PATH=cache"]
        for options in [[], ["--debuginfod"]]:
            self.profile(f"plugins 30 {path}", *options, before=[*AS_USER, "env", *settings])
            self.assertEqual("plugin_hot" in self.functions, bool(options))

    def test_a_file_that_only_the_target_sees(self):
        self.library("a.so", "-DNAME=inside")
        (self.folder / "mount").mkdir()
        program = workload("", "stacks")[0]
        script = f"mount -t tmpfs none mount && cp a.so mount && exec {program} plugin-cue 99999 $0"
        command = ["unshare", "-rm", "sh", "-c", script, "mount/a.so"]
        if subprocess.run([*AS_USER, "unshare", "-rm", "true"]).returncode:
            self.skipTest("this user may make no namespace")
        # The file can be opened only while the target lives.
        self.assertTrue(count_with(self.on_cue(command, until="inside"), "plugin_work;inside"))

    def test_a_library_cut_off_while_it_is_mapped(self):
        path = self.library("a.so", "-g")
        command = workload(f"plugin-cue 50 {path}", "stacks")
        # Its sections go, and what is loaded stays.
        stacks = self.on_cue(command, meanwhile=lambda _: os.truncate(path, 0x3100))
        self.assertTrue(count_with(stacks, "call_until_done;plugin_work;a.so+0x"))


class CompiledCode(ProfileCase):
    def compiled(self, name, prepare="true"):
        program = workload("", "stacks")[0]
        script = f'echo $$ >pid; m=/tmp/perf-$$.map; {prepare}; exec {program} compiled 40 "$0"'
        try:
            return self.profile(["sh", "-c", script, name], "-o", "out.csv")
        finally:
            pid = (self.folder / "pid").read_text().strip()
            Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)

    def test_names_stay_text(self):
        stacks = self.compiled("=cmd;\x1b[2J x")
        self.assertTrue(count_with(stacks, ";main;compiled;call_until_done;=cmd:?[2J x"))
        self.assertIn("'=cmd;?[2J x", [row["function"] for row in self.rows()])

    def test_a_map_that_is_written_at_the_end(self):
        self.assertTrue(count_with(self.compiled("late"), "call_until_done;late"))

    def test_a_map_that_is_missing_or_no_use(self):
        for prepare, notice in [
            ("true", "have its runtime write /tmp/perf-PID.map"),
            ("mkfifo $m", "have its runtime write /tmp/perf-PID.map"),
            ("truncate -s 1T $m", "past the limit of 64 MiB"),
            ("echo 0 7fffffffffff stale >$m; touch -d yesterday $m", "older than the process"),
        ]:
            self.assertTrue(count_with(self.compiled("", prepare), "call_until_done;[jit]"))
            self.assertIn(notice, self.done.err)


class Recordings(Case):
    SAMPLE = ROOT / "tests/data/version2.rec"

    def test_the_sample_of_version_2(self):
        self.assertEqual(
            self.pptop("profile", "--format", "folded", self.SAMPLE).out,
            "main;[cut short];libfoo.so+0x1234 10\n"
            "main;[kernel] 5\n"
            "main;main;JS:*late 20\n"
            "main;main;parse;next_token 60\n",
        )
        rows = parse_csv(self.pptop("profile", "--format", "csv", self.SAMPLE).out)
        self.assertEqual([rows[0][key] for key in ("function", "line")], ["next_token", "12"])

    def test_removed_rows_are_noticed(self):
        lines = self.SAMPLE.read_text().splitlines(keepends=True)
        for kind in ["symbol", "stack", "sample", "sampling"]:
            gone = next(line for line in lines if line.startswith(kind + ","))
            feed = "".join(line for line in lines if line is not gone)
            done = self.pptop("profile", "-", feed=feed, status=2)
            self.assertIn("use the file as pptop wrote it", done.err)

    def test_only_stacks_make_it_version_2(self):
        for version, options in [(1, []), (2, ["--stacks"])]:
            self.pptop("-b", "--record", "r", *options, "--", *workload("split 40", "stacks"))
            self.assertIn(f"pptop,,,version,{version},", (self.folder / "r").read_text())
            done = self.pptop("profile", "r", status=2 if version == 1 else 0)
            self.assertIn("record with --stacks" if version == 1 else "spin", done.err + done.out)

    def test_mistakes(self):
        for words, status, message in [
            ("profile -F 0 -- true", 2, "not a valid rate"),
            ("profile -c 5 -- true", 2, "for time, use -F"),
            ("profile -e page-falts -- true", 2, "page-faults"),
            ("profile -e rss -- true", 125, "cannot sample rss"),
            ("profile --wall -e page-faults -- true", 2, "either --wall or -e"),
            (f"profile -F 99 {self.SAMPLE}", 2, "already taken"),
            ("stat -o x.folded -- true", 2, "only 'pptop profile'"),
        ]:
            self.assertIn(message, self.pptop(*words.split(), status=status).err)
