"""perf's command lines on a PMU, through both programs."""

from lab_harness import LabCase
from perf_harness import counts, fields, shape

LOOP = "workload loop=5000000"
CROWD = ",".join(["instructions:u"] * 10)
LINES = {
    "ratios": f"-x, -e task-clock,cycles,instructions,instructions:k {LOOP}",
    "modifiers": f"-x, -e instructions:uH,instructions:uG,inst_retired/period=9,name=own/uS {LOOP}",
    "pinned": f"-x, -e instructions:uD,{CROWD} {LOOP}",
}


class PerfStat(LabCase):
    commands = {
        f"{tool}-{key}": f"{tool} stat {line}"
        for tool in ("perf", "pptop")
        for key, line in LINES.items()
    }

    def both(self, key):
        return self.result(f"pptop-{key}").err, self.result(f"perf-{key}").err

    def test_the_ratios_have_perfs_names(self):
        ours, theirs = self.both("ratios")
        self.assertEqual(shape(ours), shape(theirs))
        self.assertEqual(fields(ours)[2][5:], ["0.50", "insn per cycle"])

    def test_a_guest_event_counts_nothing_in_the_host(self):
        ours, theirs = map(counts, self.both("modifiers"))
        for event in ("instructions:uH", "own"):
            self.assert_within(ours[event], int(theirs[event]), 0.001)
        self.assertEqual(ours["instructions:uG"], "0")

    def test_a_pinned_event_does_not_take_turns(self):
        for rows in map(fields, self.both("pinned")):
            self.assertEqual(rows[0][4], "100.00")
            self.assert_within(rows[0][0], 10_000_000, 0.05)
            self.assertLess(min(float(row[4]) for row in rows[1:]), 100)
