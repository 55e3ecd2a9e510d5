"""Waits on arm64, with and without the right to read a thread's system call."""

import unittest

from lab_harness import LabCase

KINDS = ["lock", "disk", "network", "pipe", "child", "sleep", "idle", "other"]
EXPECTED = {
    "pipe-reader": "pipe",
    "pipe-writer": "pipe",
    "parent": "child",
    "sleeper": "sleep",
    "file-locker": "lock",
    "slow-child": "idle",
}


def watch(scope):
    return f"""echo {scope} >/proc/sys/kernel/yama/ptrace_scope
        su user -c 'mkfifo /tmp/said{scope}; waiting others /tmp/locked{scope} >/tmp/said{scope} &
            grep -q ready /tmp/said{scope}; pptop -b --format csv --view waits -I 300 -n 1 -p $!
            kill $!'"""


class Waits(LabCase):
    commands = {"allowed": watch(0), "denied": watch(1)}

    def kinds(self, key):
        rows = self.result(key).rows()
        return {
            row["name"]: max(KINDS, key=lambda kind: float(row[f"{kind}-wait"] or 0))
            for row in rows
        }

    def test_the_calls_of_arm64_are_known(self):
        expected = EXPECTED | {"pool": "idle", "joiner": "child"}
        self.assertLessEqual(expected.items(), self.kinds("allowed").items())
        self.assertNotIn("may not be read", self.result("allowed").err)

    def test_under_yama_a_futex_is_not_guessed_at(self):
        expected = EXPECTED | {"pool": "other", "joiner": "other"}
        self.assertLessEqual(expected.items(), self.kinds("denied").items())
        self.assertIn("kernel.yama.ptrace_scope=0", self.result("denied").err)


if __name__ == "__main__":
    unittest.main()
