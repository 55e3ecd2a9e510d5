"""pptop stat on a PMU: groups, notes, passes and the default gate."""

from lab_harness import LabCase
from runs_harness import by_measure

CSV = "pptop stat --format csv -o -"
TWELVE = ",".join(["instructions:u"] * 11 + ["cycles:u"])
COPIES = ["instructions:u", *(f"instructions:u#{copy}" for copy in range(2, 12))]
SUM = "sum=" + "+".join(f'"{name}"' for name in COPIES)


class Stat(LabCase):
    commands = {
        "default": "su user -c 'pptop stat -- workload loop=20000000'",
        "multiplexed": f"{CSV} -e {TWELVE} -- workload loop=20000000",
        "passes": f"""{CSV} --multipass -e {TWELVE} -M '{SUM}' --record /tmp/passes \
            -- workload loop=20000000""",
        "replayed": "pptop compare --format csv /tmp/passes /tmp/passes",
        "drift": f"pptop stat --multipass -e {TWELVE} -- workload loop=2000000",
        "regions": f"{CSV} --multipass -e {TWELVE} -- marked instructions",
        "gate": """pptop stat -o /dev/null --record /tmp/base -- workload loop=10000000
            pptop stat --baseline /tmp/base -- workload loop=15000000""",
        "privileges": "su user -c 'pptop stat --baseline /tmp/base -- workload loop=10000000'",
    }

    def test_the_default_report(self):
        text = self.result("default").err
        self.assertRegex(text, r"[┌/] cycles +8\d,\d{3},\d{3} +100\n")
        self.assertRegex(text, r"[└\\] instructions +4\d,\d{3},\d{3} +100 +0.50 insns per cycle")
        self.assertNotIn("branch", text)

    def test_twelve_events_take_turns_in_one_run(self):
        total = by_measure(self.result("multiplexed").rows())
        self.assertLess(min(float(total[name]["running_pct"]) for name in COPIES), 70)

    def test_twelve_events_run_all_the_time_in_passes(self):
        result = self.result("passes")
        total = by_measure(result.rows())
        for name in [*COPIES, "cycles:u"]:
            row = total[name]
            self.assertEqual((row["n"], row["running_pct"], row["state"]), ("1", "100", "exact"))
            self.assert_within(row["mean"], 80e6 if name == "cycles:u" else 40e6, 0.02)
        self.assert_within(total["sum"]["mean"], 11 * 40e6, 0.02)
        second = by_measure(result.rows(), "pass", "2")
        self.assertEqual(set(second), {"instructions:u", "cycles:u", "real-time"})
        self.assertLess(abs(float(second["instructions:u"]["drift"])), 1e4)
        self.assertNotIn("group", result.err)
        replayed = by_measure(self.result("replayed").rows())
        self.assertEqual([replayed[c]["mean"] for c in COPIES], [total[c]["mean"] for c in COPIES])

    def test_later_passes_are_signed_differences(self):
        text = self.result("drift").err
        self.assertRegex(text, r"PASS .*\n +1 +[\d,]+ +[\d,]+ +\S+\n +2 +[-+]\S+ +[-+]\S+ +[-+]")

    def test_regions_are_counted_in_every_pass(self):
        region = by_measure(self.result("regions").rows(), "region")
        for name in COPIES:
            self.assert_within(region[name]["call_median"], 1e6, 0.02)

    def test_instructions_are_gated_by_default(self):
        self.assertRegex(self.result("gate", 1).err, r"total +instructions .*DEGRADED")

    def test_a_baseline_that_counted_the_kernel_too_is_pointed_out(self):
        self.assertIn("one side counted instructions in user mode", self.result("privileges").err)
