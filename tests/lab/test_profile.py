"""Sampling hardware events, and unwinding on arm64."""

from lab_harness import LabCase
from profile_harness import SPLIT, count_with, parse_folded, share_of


def as_user(words):
    return f'su user -c "PATH=$PATH; pptop profile --format folded -o - {words}"'


class Profile(LabCase):
    commands = {
        "cycles": as_user("-e cycles -F 999 -- stacks split 400"),
        "instructions": as_user("-e instructions:u -c 2000003 -- stacks fixed 0 40 | grep ';'"),
        "signal": as_user("-F 999 -- stacks signal 50"),
        "compiled": as_user("-F 999 -- stacks compiled 50 named"),
        "blocked": as_user("--wall -- stacks blocked 300"),
        "refused": "echo 3 >/proc/sys/kernel/perf_event_paranoid; " + as_user("-- true"),
    }

    def stacks(self, key):
        return parse_folded(self.result(key).out)

    def test_cycles(self):
        stacks = self.stacks("cycles")
        self.assertAlmostEqual(share_of(stacks, SPLIT, ";work"), 0.75, delta=0.08)
        self.assertGreater(share_of(stacks, "stacks;_start;"), 0.97)

    def test_the_weights_of_instructions_add_up(self):
        # The loop has three instructions.
        counted = count_with(self.stacks("instructions"), "fixed;three_quarters;work")
        self.assert_within(counted, 40 * 900000 * 3, 0.05)

    def test_a_signal_handler(self):
        self.assertEqual(share_of(self.stacks("signal"), "main;interrupted;", "in_handler"), 1)

    def test_compiled_code(self):
        self.assertGreater(share_of(self.stacks("compiled"), "main;compiled;", "named"), 0.97)

    def test_a_blocked_thread(self):
        self.assertEqual(share_of(self.stacks("blocked"), "main;blocked;sleeper;", "sleeper"), 1)

    def test_a_refusal_names_the_remedy(self):
        self.assertIn("kernel.perf_event_paranoid=2", self.result("refused", 125).err)
