"""Every report in every format, byte for byte, from the recordings in tests/data/reports.

The recordings are synthetic. After a deliberate change, run this with PPTOP_BLESS=1 and read the
difference: a CSV may only gain columns at its end.
"""

import os
import subprocess
import unittest

from harness import PATIENCE, PPTOP, ROOT, stage

DATA = ROOT / "tests/data/reports"
TABLES = ["text", "csv", "json"]
SIZES = "size1.pptop size2.pptop size3.pptop size4.pptop"

# By name: the formats, and the command, with {} for the format.
CASES = {
    "threads": ([*TABLES, "prometheus"], "replay -b --format {} --by thread server.pptop"),
    "pools": ([*TABLES, "prometheus"], "replay -b --format {} --by pool --to 2.1 server.pptop"),
    "processes": (
        [*TABLES, "prometheus"],
        "replay -b --format {} --by process --active --from 2 -e page-faults,calls server.pptop",
    ),
    "version1": (["text", "csv"], "replay -b --format {} ../version1.rec"),
    "summary": (TABLES, "replay --summary --format {} server.pptop"),
    "summary-pools": (["text"], "replay --summary --by pool --active --from 2 server.pptop"),
    "recordings": (TABLES, "replay --summary --format {} server.pptop ../version1.rec"),
    "compare": (TABLES, "compare --format {} size1.pptop size2.pptop passes.pptop"),
    "compare-parts": (["text", "csv"], "compare --format {} --per-thread before.pptop after.pptop"),
    "stat": (["text", "csv"], "print-report stat {} after.pptop before.pptop"),
    "stat-region": (TABLES, "print-report stat {} before.pptop after.pptop parse"),
    "stat-passes": (TABLES, "print-report stat {} passes.pptop"),
    "fit": (TABLES, "print-report fit {} " + SIZES),
    "exit": (["text"], "print-report exit {} server.pptop"),
    "list": (["text"], "list -v --backend proc --config list.ini golden"),
}


class GoldenReports(unittest.TestCase):
    maxDiff = None

    def check(self, name, command, **environment):
        words = command.split()
        program = [stage() / words.pop(0)] if words[0] == "print-report" else [PPTOP]
        done = subprocess.run(
            program + words,
            cwd=DATA,
            env=os.environ | environment,
            capture_output=True,
            timeout=PATIENCE,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        expected = DATA / "expected" / name
        if os.environ.get("PPTOP_BLESS"):
            expected.write_bytes(done.stdout)
        self.assertEqual(done.stdout.decode(), expected.read_bytes().decode())

    def test_reports_are_as_recorded(self):
        for name, (formats, command) in CASES.items():
            for form in formats:
                with self.subTest(name=name, format=form):
                    self.check(f"{name}.{form}", command.format(form))

    def test_text_without_unicode(self):
        for name in ["stat-passes", "fit"]:
            with self.subTest(name=name):
                self.check(f"{name}.ascii", CASES[name][1].format("text"), LC_ALL="C")
