"""Known counts reach the right rows, attached and launched, with and without privileges."""

import statistics

from harness import (
    AS_USER,
    ONE_PROCESSOR,
    Case,
    column_sum,
    known_sum,
    of_kind,
    thread_totals,
    workload,
)

TOUCHERS = " ".join(f"threads=1 [ name=t{n} touch={n} spin=50 ]" for n in (1000, 5000, 20000))


class Faults(Case):
    def check(self, rows, add=column_sum):
        totals = thread_totals(rows, "page-faults", add)
        for pages in (1000, 5000, 20000):
            self.assert_near(totals[f"t{pages}"], pages, 30)

    def test_launched(self):
        for before in ([], AS_USER):
            self.check(self.launch(f"{TOUCHERS} join", "-e", "page-faults", before=before))

    def test_launched_without_the_preload_library(self):
        arguments = ["-e", "page-faults", "--no-preload"]
        self.check(self.launch(f"{TOUCHERS} join", *arguments, before=ONE_PROCESSOR))

    def test_attached(self):
        for before in ([], AS_USER):
            script = f"say=ready wait {TOUCHERS} join"
            self.check(self.watch(script, "-e", "page-faults", before=[*before, *ONE_PROCESSOR]))

    def test_proc_backend(self):
        script = f"say=ready wait {TOUCHERS.replace('spin=50', 'park')} sleep=1500"
        # /proc has no figures for the interval in which a thread ends.
        self.check(self.watch(script, "-e", "page-faults", "--backend", "proc"), known_sum)

    def test_what_came_before_the_attach_is_left_out(self):
        rows = self.watch("touch=9000 say=ready wait touch=2000", "-e", "page-faults")
        self.assert_near(thread_totals(rows, "page-faults")["workload"], 2000, 30)

    def test_threads_that_live_between_two_ticks(self):
        script = "say=ready wait serial=20 [ name=late-% touch=500 spin=30 ]"
        target = self.target(script, ONE_PROCESSOR)
        pptop = self.attach("-I", "2s", "-e", "page-faults", "-p", target.pid, before=ONE_PROCESSOR)
        target.stdin.close()
        self.finish(pptop)
        totals = thread_totals(self.rows(), "page-faults")
        for number in range(20):
            self.assert_near(totals[f"late-{number}"], 500, 30)


class Scheduler(Case):
    def test_an_ordinary_user_sees_true_switches(self):
        rows = self.launch("naps=500", "-e", "cs,voluntary-switches", before=AS_USER)
        self.assertGreaterEqual(thread_totals(rows, "cs")["workload"], 450)
        self.assert_near(thread_totals(rows, "voluntary-switches")["workload"], 500, 50)

    def test_cpu_time_and_percentage(self):
        threads = of_kind(self.launch("spin=300", "-I", "100", "-e", "task-clock"), "thread")
        self.assert_task_clock(column_sum(threads, "task-clock") / 1e9, 0.29, 0.45)
        for row in threads:
            share = float(row["task-clock"]) / float(row["interval"]) / 1e7
            self.assert_near(row["cpu_pct"], share, 0.001)

    def test_a_thread_that_never_leaves_its_processor_is_read_at_every_tick(self):
        target = self.target("say=ready repeat=0 [ loop=1000000 ]")
        self.pptop("-o", self.export, "-I", "200", "-n", "5", "-p", target.pid)
        threads = of_kind(self.rows(), "thread")
        self.assertEqual(len(threads), 5)
        for row in threads:
            self.assertTrue(0 < float(row["cpu_pct"]) < 120, row)

    def test_an_idle_thread_costs_no_system_call(self):
        target = self.target("threads=200 [ park ] say=ready park")
        trace = self.folder / "trace"
        tracer = ["env", "ASAN_OPTIONS=detect_leaks=0", "strace", "-o", trace]
        self.pptop("-o", self.export, "-I", "20", "-n", "25", "-p", target.pid, before=tracer)
        # The first ticks also look at every process of the machine.
        ticks = trace.read_text().split("\nwrite(")[-20:-1]
        self.assertLess(statistics.median(tick.count("\n") for tick in ticks), 20)


class Lives(Case):
    def test_renames_and_execs_are_followed(self):
        script = "name=first spin=150 name=second spin=150 exec sleep 0.1"
        rows = self.launch(script, "-I", "20", before=ONE_PROCESSOR)
        names = list(dict.fromkeys(row["name"] for row in of_kind(rows, "thread")))
        self.assertEqual(names[-3:], ["first", "second", "sleep"])

    def test_exec_from_a_second_thread(self):
        script = f"threads=1 [ spin=50 exec {self.folder}/next name=after spin=50 touch=3000 ] park"
        (self.folder / "next").symlink_to(workload("")[0])
        rows = self.launch(script, "-e", "page-faults", before=ONE_PROCESSOR)
        self.assertGreaterEqual(thread_totals(rows, "page-faults")["after"], 3000)

    def test_a_process_outlives_its_first_thread(self):
        script = "say=ready wait threads=1 [ name=heir spin=50 touch=700 ] quit"
        rows = self.watch(script, "-e", "faults", before=ONE_PROCESSOR)
        self.assertGreaterEqual(thread_totals(rows, "faults")["heir"], 700)
