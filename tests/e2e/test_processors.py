"""Hardware events on the made-up machines of tests/mock-pmu."""

from mock_pmu import MACHINES, MockCase

HYBRIDS = ["alder-lake", "apple-m1"]


class EveryMachine(MockCase):
    def test_ipc(self):
        for name in set(MACHINES) - {"dead-guest", "apple-m1"}:
            with self.subTest(name):
                row = self.totals(self.machine(name), "-e", "cycles,instructions")
                self.assert_near(row["ipc"], 1.4 if name in HYBRIDS else 1.5, 0.01)
