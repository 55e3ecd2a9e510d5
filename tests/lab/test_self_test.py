"""doctor --self-test on the emulated PMU, which counts instructions and cycles exactly."""

from lab_harness import LabCase


class SelfTest(LabCase):
    commands = {"user": "su user -c 'pptop doctor --self-test'"}

    def test_what_counts_is_trusted_and_the_rest_is_skipped(self):
        text = self.result("user").out
        self.assertRegex(text, r"instructions +ok +2\.0000 for each turn")
        self.assertRegex(text, r"cycles +ok +4\.00\d\d for each turn")
        self.assertRegex(text, r"multiplexing +ok +24 copies of instructions, running 2\d%")
        self.assertRegex(text, r"PAPI +ok +PAPI_TOT_INS is 1\.0000")
        self.assertRegex(text, r"cache misses +skipped +not supported")
