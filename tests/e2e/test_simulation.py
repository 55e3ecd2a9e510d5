"""--backend sim against loops that take two instructions and one branch a turn."""

from harness import workload
from runs_harness import RunsCase, by_measure, line

SIM = ("--backend", "sim", "-e", "instructions")
# What a process or a thread executes besides its loop.
START_MOST = 400_000


class Simulation(RunsCase):
    def test_counts_repeat_exactly_and_hold_no_time(self):
        rows = self.report("stat", "--backend", "sim", "-r", "2", "--", *workload("loop=1000000"))
        total = by_measure(rows)
        self.assertEqual(total["instructions"]["min"], total["instructions"]["max"])
        self.assert_near(total["instructions"]["mean"], 2e6 + START_MOST / 2, START_MOST / 2)
        self.assert_near(total["branches"]["mean"], 1.05e6, 0.05e6)
        self.assertGreater(float(total["cache-misses"]["mean"]), 0)
        self.assertEqual({row["state"] for row in rows}, {"simulated"})
        self.assertFalse({"task-clock", "real-time", "cpu_pct", "user-time"} & set(total))

    def test_each_thread_child_and_exec_is_counted_once(self):
        script = "loop=4000000 threads=1 [ loop=2000000 ] join forks=1 [ loop=1000000 ] join"
        rows = self.report(
            "stat", *SIM, "--per-thread", "--", *workload("loop=500000 exec"), *workload(script)
        )
        counts = sorted(float(row["mean"]) for row in rows if row["kind"] == "thread")
        self.assertEqual([count // 1e6 for count in counts], [1, 2, 4, 8])
        self.assertEqual(float(by_measure(rows)["instructions"]["mean"]), sum(counts))
        self.assertEqual(by_measure(rows)["instructions"]["state"], "simulated")

    def test_a_gate_catches_two_percent_in_one_run_and_names_the_function(self):
        self.pptop("stat", *SIM, "--record", "base.pptop", "--", *workload("loop=5000000"))
        gate = ("stat", *SIM, "--baseline", "base.pptop", "--fail-above", "1", "--")
        self.pptop(*gate, *workload("loop=5000000"))
        done = self.pptop(*gate, *workload("loop=5110000"), status=1)
        self.assertRegex(done.err, r"220000 more instructions in (loop|run|run_step):")
        for command in (
            ("stat", "--baseline", "base.pptop", "--", "true"),
            ("compare", "base.pptop", line("loop=1")),
        ):
            self.assertIn("cannot be compared", self.pptop(*command, status=2).err)
        self.assertIn("no time", self.pptop("replay", "-b", "base.pptop", status=2).err)

    def test_a_killed_process_makes_the_count_partial(self):
        rows = self.report(
            "stat", *SIM, "--", "sh", "-c", "sh -c 'kill -9 $PPID'; exit 0", status=137
        )
        self.assertEqual(by_measure(rows)["instructions"]["state"], "partial")
        self.assertIn("no counts for some of the work", self.done.err)

    def test_fit_finds_the_order_and_the_factor(self):
        rows = self.report("fit", *SIM, "--sizes", "100k,400k,1600k", "--", *workload("loop={n}"))
        self.assertEqual({row["order"] for row in rows}, {"n"})
        self.assert_near(rows[0]["factor"], 2, 0.01)

    def test_refusals_name_the_remedy(self):
        done = self.pptop("stat", *SIM, "--", "/bin/true", env={"PATH": "/nowhere"}, status=125)
        self.assertIn("apt install valgrind", done.err)
        self.assertIn("use it with stat", self.pptop("-b", *SIM, "--", "true", status=2).err)
        done = self.pptop("stat", "--backend", "sim", "-e", "cycles", "--", "true", status=2)
        self.assertIn("list --backend sim", done.err)
