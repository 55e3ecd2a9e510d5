"""Multiplexed hardware counts through a recording."""

import subprocess

from harness import PPTOP, column_sum, of_kind, parse_csv
from lab_harness import LabCase

GROUP = "{instructions:u,cycles:u,instructions:u,instructions:u}"


class Multiplexed(LabCase):
    commands = {
        "live": f"pptop -b -I 100 --format csv -o - --record /tmp/r -e '{GROUP},{GROUP}' "
        "-- workload loop=100000000",
        "recording": "cat /tmp/r",
    }

    def test_another_machine_replays_the_same_bytes(self):
        replayed = subprocess.check_output(
            [PPTOP, "replay", "--format", "csv", "-"], input=self.result("recording").out, text=True
        )
        self.assertEqual(replayed, self.result("live").out)
        threads = of_kind(parse_csv(replayed), "thread")
        self.assert_within(column_sum(threads, "instructions:u"), 200e6, 0.2)
        self.assertLess(min(float(row["instructions:u_running_pct"]) for row in threads), 90)
