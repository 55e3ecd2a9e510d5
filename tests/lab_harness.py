"""Runs shell commands on a PMU: the emulated one of tests/pmu-lab, or the host's own."""

import os
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, PPTOP, ROOT, parse_csv


@dataclass
class Result:
    status: int
    out: str
    err: str

    def rows(self):
        return parse_csv(self.out)


def host_has_pmu():
    probe = [PPTOP, "-b", "-e", "instructions:u,cycles:u", "--", "true"]
    return "cannot count" not in subprocess.run(probe, capture_output=True, text=True).stderr


def run_commands(commands, in_lab):
    """Runs them in order, as root in the lab, with pptop and the workloads on PATH."""
    build = ROOT / "build/arm64" if in_lab else BUILD
    with tempfile.TemporaryDirectory(prefix="pptop-lab-") as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "bin/.libs").mkdir(parents=True)
        for library in build.glob(".libs/*.so*"):
            shutil.copy(library, folder / "bin/.libs", follow_symlinks=False)
        for program in [build / "pptop", *build.glob("tests/workloads/*")]:
            if program.is_file() and os.access(program, os.X_OK):
                shutil.copy(program, folder / "bin")
        # The guest's own /tmp is far quicker than the shared folder.
        script = [f"cd {name}", f"export PATH={name}/bin:$PATH"]
        if in_lab:
            script += ["cp -a bin /tmp/bin", "export PATH=/tmp/bin:$PATH"]
        for key, command in commands.items():
            script.append(f"({command}\n) >{key}.out 2>{key}.err; echo $? >{key}.status")
        (folder / "script").write_text("\n".join(script) + "\n")
        lab = [ROOT / "tests/pmu-lab/pmu-lab", "run", folder] if in_lab else []
        subprocess.run([*lab, "bash", folder / "script"], check=True, stdin=subprocess.DEVNULL)

        def read(key, ending):
            return (folder / f"{key}.{ending}").read_text(errors="replace")

        return {k: Result(int(read(k, "status")), read(k, "out"), read(k, "err")) for k in commands}


class LabCase(unittest.TestCase):
    """Runs all of a class's `commands` in one boot; `self.result(key)` has what came of each."""

    commands = {}
    in_lab = True

    @classmethod
    def setUpClass(cls):
        if cls.in_lab and os.environ.get("PPTOP_WITHOUT_LAB"):
            raise unittest.SkipTest("the emulated PMU needs Debian 12")
        cls.results = run_commands(cls.commands, cls.in_lab)

    def result(self, key, status=0):
        result = self.results[key]
        self.assertEqual(result.status, status, result.err)
        return result

    def assert_within(self, actual, expected, share):
        self.assertAlmostEqual(float(actual), expected, delta=expected * share)
