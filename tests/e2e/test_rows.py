"""Rows add up, whatever is followed and however it is grouped."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from harness import (
    ONE_PROCESSOR,
    PPTOP,
    ROOT,
    Case,
    await_rest,
    column_sum,
    known_sum,
    of_kind,
    thread_totals,
    wait_until,
    workload,
)

ALL = ("-e", "task-clock,page-faults")


class AddingUp(Case):
    def check_sums(self, rows):
        self.assertTrue(of_kind(rows, "total"))
        for total in of_kind(rows, "total"):
            parts = [r for r in rows if r["time"] == total["time"] and r is not total]
            # With /proc alone, a thread that ended since the last tick has no value.
            self.assertEqual(known_sum(parts, "task-clock"), float(total["task-clock"] or 0))

    def test_work_that_no_row_holds_is_unattributed(self):
        # /proc alone cannot see threads and children that live between two ticks.
        script = (
            "say=ready wait serial=20 [ spin=10 ] repeat=20 [ forks=1 [ spin=10 ] join ] sleep=2500"
        )
        target = self.target(script)
        pptop = self.attach("-I", "1s", *ALL, "--backend", "proc", "-p", target.pid)
        target.stdin.close()
        self.finish(pptop)
        rows = self.rows()
        self.check_sums(rows)
        self.assertGreater(column_sum(of_kind(rows, "unattributed"), "task-clock"), 300e6)
        self.assertGreater(known_sum(of_kind(rows, "unattributed"), "page-faults"), 0)
        self.assert_near(column_sum(of_kind(rows, "total"), "task-clock"), 415e6, 45e6)

    def check_cpu(self, script, seconds, *arguments):
        rows = self.launch(script, "-I", "10", *ALL, "--backend", "proc", *arguments)
        self.assert_near(
            column_sum(of_kind(rows, "total"), "task-clock") / 1e9, seconds + 0.03, 0.07
        )

    def test_an_adopted_orphan_is_counted_once(self):
        self.check_cpu("subreaper forks=1 [ forks=1 [ spin=400 ] sleep=50 ] join sleep=50", 0.4)

    def test_an_exec_from_a_second_thread_is_counted_once(self):
        then = " ".join(workload("sleep=100"))
        self.check_cpu(f"threads=1 [ spin=400 sleep=100 exec {then} ] park", 0.4)

    def test_stat_says_when_children_were_not_waited_for(self):
        child = " ".join(workload("spin=300"))
        done = self.pptop("stat", "--", "sh", "-c", f"mkfifo pipe; {child} >pipe & exec cat pipe")
        self.assertRegex(done.err, r"user-time +>")

    def test_stat_says_when_a_child_runs_on_however_little_it_has_used(self):
        pptop = self.start([PPTOP, "stat", "-o", self.export, "--", *workload("forks=1 [ wait ]")])
        self.assertEqual(pptop.wait(), 0)
        (faults,) = [row for row in self.rows() if row["measure"] == "minor-faults"]
        self.assertEqual(faults["state"], "partial")

    def test_a_build_shows_its_compilers_as_pools(self):
        sources = sorted({path.name: path for path in ROOT.glob("src/core/**/*.c")}.values())[:12]
        for source in sources:
            shutil.copy(source, self.folder)
        names = " ".join(source.stem + ".o" for source in sources)
        (self.folder / "Makefile").write_text(
            f"CFLAGS = -O2 -D_GNU_SOURCE -I{ROOT}/src\nall: {names}\n"
        )
        # bash reports its children's CPU time as the kernel accounts for it.
        build = ["bash", "-c", "make -s -j2; times"]
        done = self.pptop("-b", "-o", self.export, "-I", "60s", "--by", "pool", *ALL, "--", *build)
        kernel = sum(float(time.partition("m")[2][:-1]) for time in done.out.split())
        rows = self.rows()
        self.check_sums(rows)
        (compilers,) = [row for row in of_kind(rows, "pool") if row["name"] == "cc1"]
        self.assertEqual(compilers["members"], "12")
        total = column_sum(of_kind(rows, "total"), "task-clock") / 1e9
        self.assert_task_clock(total, 0.97 * kernel, 1.5 * kernel)


class Targets(Case):
    TREE = "forks=1 [ forks=1 [ name=grandchild say=ready wait touch=1500 ] join ] join sleep=300"

    def test_descendants_from_before_the_attach(self):
        totals = thread_totals(self.watch(self.TREE, *ALL), "page-faults")
        self.assert_near(totals["grandchild"], 1500, 30)

    def test_a_thread_that_a_child_starts_before_it_is_watched(self):
        early = "serial=1 [ name=early touch=700 say=made wait ]"
        target = self.target(f"say=ready wait forks=1 [ {early} ] join")
        pptop = self.start([PPTOP, "-I", "1h", *ALL, "-o", self.export, "-p", target.pid])
        process = Path(f"/proc/{pptop.pid}")
        wait_until(lambda: "poll" in (process / "wchan").read_text(), "the attach")
        pptop.send_signal(signal.SIGSTOP)
        print(file=target.stdin, flush=True)
        target.stdout.readline()
        pptop.send_signal(signal.SIGCONT)
        wait_until(lambda: (process / "maps").read_text().count("[perf_event]") == 3, "its ring")
        target.stdin.close()
        self.finish(pptop)
        self.assert_near(thread_totals(self.rows(), "page-faults")["early"], 700, 30)

    def test_no_children(self):
        rows = self.watch(self.TREE, *ALL, "--no-children")
        self.assertEqual(len({row["pid"] for row in of_kind(rows, "thread")}), 1)
        rows = self.launch("forks=2 [ spin=100 ] join", *ALL, "--no-children")
        self.assertEqual(len(of_kind(rows, "thread")), len(of_kind(rows, "total")))
        self.assertLess(column_sum(of_kind(rows, "total"), "task-clock"), 100e6)

    def test_several_processes_end_with_the_last(self):
        targets = [self.target(f"name=p{n} say=ready wait touch={n}") for n in (1000, 2000)]
        pptop = self.attach("-I", "50", *ALL, "-p", f"{targets[0].pid},{targets[1].pid}")
        for target in targets:
            self.assertIsNone(pptop.poll())
            self.finish(target, feed="\n")
        self.finish(pptop)
        totals = thread_totals(self.rows(), "page-faults")
        self.assert_near(totals["p1000"], 1000, 30)
        self.assert_near(totals["p2000"], 2000, 30)

    def test_a_single_thread(self):
        target = self.target(
            "threads=1 [ name=one say=ready wait serial=1 [ touch=99 ] touch=800 ] join"
        )
        tid = max(set(os.listdir(f"/proc/{target.pid}/task")) - {str(target.pid)})
        pptop = self.attach("-I", "50", *ALL, "-t", tid)
        target.stdin.close()
        self.finish(pptop)
        totals = thread_totals(self.rows(), "page-faults")
        self.assertEqual(list(totals), ["one"])
        self.assert_near(totals["one"], 800, 30)

    def test_a_target_in_another_pid_namespace(self):
        unshare = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
        if subprocess.run([*unshare, "true"], stderr=subprocess.DEVNULL).returncode != 0:
            self.skipTest("this user may not make namespaces")
        command = workload("serial=3 [ name=inner-% touch=600 spin=50 ]")
        self.pptop("-b", "-o", self.export, *ALL, "--", *unshare, *command, before=ONE_PROCESSOR)
        totals = thread_totals(self.rows(), "page-faults")
        for number in range(3):
            self.assert_near(totals[f"inner-{number}"], 600, 30)


class Grouping(Case):
    def test_pools_show_their_busiest_member(self):
        script = (
            "threads=7 [ 'name=GC Thread#%' touch=100 ] "
            "threads=1 [ 'name=GC Thread#12' spin=200 ] join"
        )
        pools = {
            r["name"]: r
            for r in of_kind(self.launch(script, *ALL, "-I", "60s", "--by", "pool"), "pool")
        }
        self.assertEqual(set(pools), {"workload", "GC Thread#"})
        self.assertEqual(pools["GC Thread#"]["members"], "8")
        self.assertGreater(float(pools["GC Thread#"]["busiest_pct"]), 70)
        self.assert_near(pools["GC Thread#"]["page-faults"], 730, 30)
        self.assertIn(
            "GC Thread# ×8",
            self.pptop("-b", "-I", "60s", "--by", "pool", "--", *workload(script)).err,
        )

    def test_processes(self):
        script = "forks=2 [ name=child-% threads=3 [ name=w touch=1000 ] join ] join"
        rows = of_kind(self.launch(script, *ALL, "-I", "60s", "--by", "process"), "process")
        self.assertEqual(sorted(row["name"] for row in rows), ["child-0", "child-1", "workload"])
        for row in (row for row in rows if row["name"] != "workload"):
            self.assertEqual((row["members"], row["tid"]), ("4", ""))
            self.assert_near(row["page-faults"], 3060, 60)

    def test_active_leaves_out_idle_threads(self):
        target = self.target("threads=5 [ name=idle park ] say=ready repeat=0 [ naps=9 ]")
        await_rest(target.pid, but=target.pid)
        self.pptop("-o", self.export, "-I", "100", "-n", "3", "--active", "-p", target.pid)
        self.assertEqual({row["name"] for row in self.rows()}, {"workload", "total"})
