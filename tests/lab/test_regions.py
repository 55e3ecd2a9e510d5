"""A region around a known loop, on the emulated PMU."""

from harness import column_sum, of_kind
from lab_harness import LabCase

STAT = "pptop stat --format csv -o -"
SIX = ",".join(["instructions:u"] * 6)
TWELVE = ",".join(["instructions:u"] * 12)
OVERHEAD = 1500  # as docs/regions.md states
LOOP, CALLS, BEFORE = 1_000_000, 20, 10_000_000


class Regions(LabCase):
    commands = {
        "stat": f"{STAT} -e instructions:u,cycles:u -- marked instructions",
        "full": f"pptop -b --format csv -o - -e '{{{SIX}}}' -- marked instructions",
        "multipass": f"{STAT} --multipass -e {TWELVE} -- marked instructions",
        "papi": f"{STAT} -e PAPI_TOT_INS -- marked instructions",
    }

    def report(self, key, kind):
        return {row["measure"]: row for row in of_kind(self.result(key).rows(), kind)}

    def test_instructions_of_each_call(self):
        region = self.report("stat", "region")
        self.assertGreaterEqual(float(region["instructions:u"]["call_min"]), LOOP)
        self.assertLessEqual(float(region["instructions:u"]["call_max"]), LOOP + OVERHEAD)
        self.assert_within(region["ipc"]["mean"], 0.5, 0.02)

    def test_the_total_has_what_came_before_the_first_region(self):
        total = self.report("stat", "total")["instructions:u"]
        self.assert_within(total["mean"], BEFORE + CALLS * LOOP, 0.02)
        self.assertEqual(total["running_pct"], "100")

    def test_regions_take_no_second_set_of_counters(self):
        rows = self.result("full").rows()
        self.assertEqual({row["instructions:u#6_running_pct"] for row in rows} - {""}, {"100"})
        each = column_sum(of_kind(rows, "region"), "instructions:u#6") / CALLS
        self.assertTrue(LOOP <= each <= LOOP + OVERHEAD, each)

    def test_multipass(self):
        row = self.report("multipass", "region")["instructions:u#12"]
        self.assertTrue(LOOP <= float(row["mean"]) / CALLS <= LOOP + OVERHEAD, row)
        self.assertEqual(row["running_pct"], "100")

    def test_papi_says_that_it_cannot(self):
        self.assertIn("regions cannot count PAPI_TOT_INS", self.result("papi").err)
        region = self.report("papi", "region")
        self.assertEqual(region["calls"]["mean"], str(CALLS))
        self.assertEqual(region.get("PAPI_TOT_INS", {"mean": ""})["mean"], "")
