"""Sampling hardware events, and unwinding on arm64."""

from lab_harness import LabCase
from profile_harness import SPLIT, parse_folded, share_of

TURN_INSTRUCTIONS = 3 * 900000


def as_user(words):
    return f'su user -c "PATH=$PATH; pptop profile --format folded -o - {words}"'


class Profile(LabCase):
    commands = {
        "cycles": as_user("-e cycles -F 999 -- stacks split 400"),
        # The emulator raises an instruction counter's overflow only at the next tick, which comes
        # every 2 million instructions. The kernel skips the periods that have passed by then.
        "instructions": as_user("-e instructions:u -c 4000037 -- stacks fixed 0 60 | grep ';'"),
        "skipped": as_user("-e instructions:u -c 500009 -- stacks fixed 0 20 | grep ';'"),
        "plt": as_user("-F 999 -- stacks plt 100"),
        "signal": as_user("-F 999 -- stacks signal 50"),
        "compiled": as_user("-F 999 -- stacks compiled 50 named"),
        # An idle guest's clock follows the host's, so a short sleep can pass before pptop runs.
        "blocked": as_user("--wall --timeout 1500ms -- stacks blocked 100000"),
        "refused": "echo 3 >/proc/sys/kernel/perf_event_paranoid; " + as_user("-- true"),
    }

    def stacks(self, key):
        return parse_folded(self.result(key).out)

    def test_cycles(self):
        stacks = self.stacks("cycles")
        self.assertAlmostEqual(share_of(stacks, SPLIT, ";work"), 0.75, delta=0.08)
        self.assertGreater(share_of(stacks, "stacks;_start;"), 0.97)

    def test_the_weights_of_instructions_add_up(self):
        stacks = self.stacks("instructions")
        self.assert_within(stacks.total(), 60 * TURN_INSTRUCTIONS, 0.01)
        self.assertGreater(share_of(stacks, "fixed;three_quarters;work"), 0.94)

    def test_skipped_periods_are_shown(self):
        stacks = self.stacks("skipped")
        self.assert_within(stacks.total(), 20 * TURN_INSTRUCTIONS, 0.02)
        self.assertGreater(share_of(stacks, "[not sampled]"), 0.5)

    def test_stubs_without_unwind_rules(self):
        self.assertEqual(
            share_of(self.stacks("plt"), "main;through_plt;[plt]", "through_plt;[plt]"), 1
        )

    def test_a_signal_handler(self):
        self.assertEqual(share_of(self.stacks("signal"), "main;interrupted;", "in_handler"), 1)

    def test_compiled_code(self):
        self.assertGreater(share_of(self.stacks("compiled"), "main;compiled;", "named"), 0.97)

    def test_a_blocked_thread(self):
        self.assertEqual(share_of(self.stacks("blocked"), "main;blocked;sleeper;", "sleeper"), 1)

    def test_a_refusal_names_the_remedy(self):
        self.assertIn("kernel.perf_event_paranoid=2", self.result("refused", 125).err)
