"""Hardware events on the made-up machines of tests/mock-pmu."""

import os
import platform
import unittest

from harness import AS_USER, PPTOP, of_kind, workload
from mock_pmu import MACHINES, MockCase
from runs_harness import RunsCase, by_measure

HYBRIDS = ["alder-lake", "apple-m1"]
has_two_kinds = unittest.skipUnless({0, 1} <= os.sched_getaffinity(0), "needs processors 0 and 1")


class ProcessorCase(MockCase, RunsCase):
    def count(self, name, events, before=(), **settings):
        environment = self.machine(name, **settings).environment()
        rows = self.stat("spin=20", "-e", f"task-clock,{events}", env=environment, before=before)
        return by_measure(rows)

    def assert_rate(self, rows, event, per_ns, state="exact"):
        rate = float(rows[event]["mean"]) / float(rows["task-clock"]["mean"])
        self.assert_near(rate, per_ns, per_ns / 100)
        self.assertEqual(rows[event]["state"], state)


class DefaultView(ProcessorCase):
    def test_it_fits_the_free_counters_of_every_machine(self):
        ratios = {
            "skylake": {"cache_miss_pct": 25},
            "small-guest": {},
            "apple-m1": {},
            "neoverse-n1": {"cache_miss_pct": 5},
            "neoverse-v2": {"cache_miss_pct": 5, "branch_miss_pct": 2},
            "zen2": {"cache_miss_pct": 25},
            "zen4": {"cache_miss_pct": 25},
        }
        for name in set(MACHINES) - {"dead-guest"}:
            with self.subTest(name):
                row = self.totals(self.machine(name))
                self.assertEqual(row["cycles_running_pct"], "100")
                self.assertNotIn("scaled", row["flags"])
                self.assert_near(row["ipc"], 1.4 if name in HYBRIDS else 1.5, 0.01)
                expected = ratios.get(name, {"cache_miss_pct": 25, "branch_miss_pct": 2})
                for ratio, value in expected.items():
                    self.assert_near(row[ratio], value, 0.05)

    def test_the_watchdog_costs_a_column(self):
        self.assertEqual(self.totals(self.machine("zen4"))["branch_miss_pct"], "")
        self.assertIn("not counting branch_miss_pct: too few counters", self.done.err)
        self.assert_near(self.totals(self.machine("zen4", watchdog=0))["branch_miss_pct"], 2, 0.05)
        self.assertNotIn("not counting", self.done.err)

    def test_named_events_take_turns(self):
        rows = self.count("small-guest", "cycles,instructions,branches,branch-misses")
        self.assertEqual(rows["branches"]["running_pct"], "50")
        self.assert_rate(rows, "branches", 0.9, "scaled")


class Faults(ProcessorCase):
    def test_a_dead_counter_gives_no_number(self):
        rows = self.count("dead-guest", "cycles,cache-misses,r1234")
        for event in ["cycles", "cache-misses", "r1234"]:
            self.assertEqual((rows[event]["mean"], rows[event]["state"]), ("", "unsupported"))
        self.assertIn("open, but count nothing", self.done.err)
        self.assertIn("user-time", self.totals(self.machine("dead-guest")))

    def test_user_cycles_give_no_frequency(self):
        self.assert_near(self.count("zen4", "cycles:uk")["cycles_per_ns"]["mean"] or 3, 3, 0.03)
        self.assertEqual(self.count("zen4", "cycles:u")["cycles_per_ns"]["mean"], "")
        rows = self.count("zen4", "cycles", before=AS_USER)
        narrowed = "user mode only" in self.done.err
        self.assert_rate(rows, "cycles", 2.4 if narrowed else 3)
        self.assertEqual(rows["cycles_per_ns"]["mean"] == "", narrowed)

    def test_pinned_events_are_named_as_the_cause(self):
        rows = self.count("zen4", "cycles", pinned="0-4")
        self.assertEqual(rows["cycles"]["state"], "not-counted")
        self.assertIn("cycles gets no counter: another user's", self.done.err)
        self.assertIn("user-time", self.totals(self.machine("zen4", pinned="0-4")))
        self.assertIn("pinned events hold the counters", self.done.err)

    def test_counters_that_are_taken_during_a_run(self):
        machine = self.machine("zen4")
        command = [PPTOP, "-b", "-I", "60000", "-o", self.export, "-e", "cycles", "--"]
        pptop = self.start(command + workload("say=ready wait spin=60"), env=machine.environment())
        self.assertEqual(pptop.stdout.readline(), "ready\n")
        machine.pin("0-5")
        self.assertIn("cycles gets no counter", self.finish(pptop, feed="\n").err)


class Doctor(ProcessorCase):
    def doctor(self, name, *arguments, status=0, **settings):
        environment = self.machine(name, **settings).environment()
        return self.pptop("doctor", *arguments, env=environment, status=status).out

    def test_who_holds_the_counters(self):
        self.assertRegex(self.doctor("zen4"), r"  counters +5 events fit.*\n! NMI watchdog")
        self.assertRegex(self.doctor("zen4", pinned="0-1"), r"! counters +3 of 6 .* pinned events")

    def test_dead_counters_fail_the_self_test(self):
        text = self.doctor("dead-guest", "--self-test", status=1)
        self.assertRegex(text, r"! counters +they open .* but count nothing")
        self.assertRegex(text, r"! instructions +WRONG +it opens, and counts nothing")
        self.assertIn("0 ok, 5 wrong, 2 skipped", text)


class Slots(ProcessorCase):
    def test_topdown_events_get_their_leader(self):
        for events in [
            "topdown-retiring,topdown-be-bound",
            "topdown-retiring,cycles,slots,cpu/topdown-be-bound/,topdown-be-bound:u",
            "{topdown-be-bound,topdown-retiring,slots}",
            "{cycles,topdown-retiring},topdown-be-bound",
        ]:
            with self.subTest(events):
                rows = self.count("sapphire-rapids", events)
                state = "scaled" if ":u" in events else "exact"
                self.assert_rate(rows, "topdown-retiring", 7.2, state)
                self.assertEqual(self.done.err, "")


@unittest.skipUnless(platform.machine() == "x86_64", "libpfm4 must know Skylake")
class Papi(ProcessorCase):
    def count_instructions(self, name):
        return self.count(name, "PAPI_TOT_INS", ["env", "LIBPFM_FORCE_PMU=skx"])

    def test_an_attached_set_is_not_read_with_rdpmc(self):
        rows = self.count_instructions("skylake")
        rate = float(rows["PAPI_TOT_INS"]["mean"]) / float(rows["task-clock"]["mean"])
        self.assert_near(rate, 4.5, 1)  # PAPI starts before the exec, and task-clock after it

    def test_one_kind_of_core_is_partial(self):
        self.assertEqual(self.count_instructions("alder-lake")["PAPI_TOT_INS"]["state"], "partial")


class Hybrids(ProcessorCase):
    def test_time_on_the_other_kind_of_core_scales_nothing(self):
        rows = self.count("alder-lake", "cycles,cpu_atom/instructions/,cpu_core/topdown-fe-bound/")
        self.assert_rate(rows, "cycles", 0.75 * 4 + 0.25 * 2)
        self.assert_rate(rows, "cpu_atom/instructions/", 0.25 * 2 * 0.8)
        self.assert_rate(rows, "cpu_core/topdown-fe-bound/", 0.75 * 4 * 1.2)

    def test_an_event_that_one_kind_lacks_is_partial(self):
        rows = self.count("alder-lake", "L1-dcache-load-misses")
        self.assert_rate(rows, "L1-dcache-load-misses", 0.75 * 4 * 0.02, "partial")
        self.assertIn("one kind of core only", self.done.err)
        rows = self.count("apple-m1", "cycles", generic_names_pmu=0)
        self.assert_rate(rows, "cycles", 0.75 * 4, "partial")

    @has_two_kinds
    def test_a_thread_that_stays_on_one_kind(self):
        rows = self.count("alder-lake", "L1-dcache-load-misses", ["taskset", "-c", "0"])
        self.assert_rate(rows, "L1-dcache-load-misses", 4 * 0.02)
        rows = self.count("alder-lake", "L1-dcache-load-misses", ["taskset", "-c", "1"])
        self.assertEqual(rows["L1-dcache-load-misses"]["state"], "not-counted")

    def test_a_running_thread_is_never_scaled(self):
        environment = self.machine("alder-lake").environment()
        target = self.target("say=ready repeat=0 [ spin=100 ]")
        arguments = ["-b", "-I", "10", "-n", "20", "-e", "cycles", "-o", self.export]
        self.pptop(*arguments, "-p", target.pid, env=environment)
        target.kill()
        self.assertEqual({row["flags"] for row in of_kind(self.rows(), "thread")}, {""})

    def test_regions_add_up(self):
        environment = self.machine("alder-lake").environment()
        events = "task-clock,cycles,L1-dcache-load-misses"
        rows = self.stat("nested", "-e", events, program="marked", env=environment)
        rows = by_measure(rows, "region", "outer")
        rate = float(rows["cycles"]["mean"]) / float(rows["task-clock"]["mean"])
        self.assertLess(rate, 3.5 * 1.001)
        self.assertEqual(rows["cycles"]["state"], "exact")
        self.assertEqual(rows["L1-dcache-load-misses"]["state"], "partial")
