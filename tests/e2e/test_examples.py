"""The manual's examples run, and print what it shows; its links lead somewhere."""

import os
import re
import shutil
import subprocess
import unittest

import manual
from harness import AS_USER, IS_ROOT, PPTOP, ROOT, stage
from lab_harness import host_has_pmu
from mock_pmu import MockCase
from pid_namespace import open_namespace

# What pptop says of a correct command line whose target or input is not there.
ABSENT = (
    r"No such file|standard input is empty|variable \w+ is not set"
    r"|\bno (\w+ )?(process|thread|baseline|cgroup|unit|container)"
)
ATTEMPTS = 3


class Pages(unittest.TestCase):
    def test_no_example_is_out_of_the_tests_sight(self):
        for block in manual.BLOCKS:
            with self.subTest(page=block.page, line=block.line):
                self.assertLessEqual(set(block.settings), manual.SETTINGS)
                if block.language == "console":
                    self.assertTrue(block.text.startswith("$ "))
                else:
                    self.assertNotRegex(block.text, r"(?m)^\s*\$ ", "use a console block")
        for page in manual.PAGES:
            self.assertNotRegex(manual.prose(page), r"(?m)```|~~~|<pre|<!-- test|^\t", page.name)

    def test_links_lead_to_a_file_and_a_heading(self):
        for page in manual.PAGES:
            for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", manual.prose(page)):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in manual.anchors(target))

    def test_the_readme_lists_every_page(self):
        readme, *pages = manual.PAGES
        for page in pages:
            self.assertTrue(f"(docs/{page.name})" in readme.read_text(), page.name)

    def test_only_numbers_and_spacing_may_differ(self):
        shown = ["real-time  1.20ms  ±3%", "...", "in main (... < start"]
        for output, missing in {
            "real-time 980µs ±12.5%\nmore\nin main (a.c:3) < start": None,
            "wall-time 1.20ms ±3%\nin main (a.c:3) < start": shown[0],
            "real-time ? ±3%\nin main (a.c:3) < start": shown[0],
            "in main (a.c:3) < start\nreal-time 1.20ms ±3%": shown[2],
        }.items():
            self.assertEqual(manual.first_missing(shown, output, {}), missing)
        times = ["a,2025-01-02T03:04:05.678Z", "a,2031-11-22T23:59:59.001Z"]
        self.assertEqual(*map(manual.shape, times))


class Examples(MockCase):
    def test_command_lines_are_accepted(self):
        """Where no program can be found and nothing else runs, most of them end at once."""
        inside = [*open_namespace(self), *AS_USER, "timeout", "-k1", "0.5", "env", "PATH=/none"]
        blocks = [b for b in manual.BLOCKS if b.language != "console"] + manual.INLINE
        commands = [(block, words) for block in blocks for words in block.pptop_arguments()]
        self.assertGreater(len(commands), 20)
        for block, words in commands:
            with self.subTest(page=block.page, line=block.line, words=words):
                done = self.pptop(*words, before=inside, status=None)
                self.assertTrue(done.returncode != 2 or re.search(ABSENT, done.err), done.err)

    def test_configuration_is_accepted(self):
        blocks = [block for block in manual.BLOCKS if block.language == "ini"]
        self.assertTrue(blocks)
        for block in blocks:
            with self.subTest(page=block.page, line=block.line):
                (self.folder / "example.ini").write_text(block.text)
                self.assertEqual(self.pptop("list", "--config", "example.ini", "views").err, "")

    def run_step(self, command, inside, environment):
        if command == "echo $?":
            return None
        if command.startswith("sudo pptop "):
            if not IS_ROOT:
                self.skipTest("this example needs root")
            command = command.removeprefix("sudo ")
        else:
            inside = [*inside, *AS_USER]
        shell = [*inside, "bash", "-o", "pipefail", "-c", command]
        done = self.finish(self.start(shell, env=environment, stderr=subprocess.STDOUT), None)
        return done.returncode, done.out

    def run_page(self, blocks):
        """Runs them in one folder and one PID namespace, beside the example service."""
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        for program in "bank", "unique", "markers":
            shutil.copy(stage() / program, self.folder)
        (self.folder / ".libs").symlink_to(stage() / ".libs")
        for path in self.folder.iterdir():
            if IS_ROOT and not path.is_symlink():
                shutil.chown(path, "nobody")
        inside = open_namespace(self)
        if any("pidof bank" in block.text or "--name bank" in block.text for block in blocks):
            self.assertEqual(self.start([*inside, *AS_USER, "./bank"]).stdout.read(5), "bank:")
        for block in blocks:
            mock = block.settings.get("mock")
            if not mock and host_has_pmu():
                block.settings["varies"] = "."  # it shows a machine without one
            environment = self.machine(mock).environment() if mock else dict(os.environ)
            environment["PATH"] = f"{os.path.dirname(PPTOP)}:{environment['PATH']}"
            # A burst of load can change what pptop says, but a stale example fails every time.
            for _ in range(ATTEMPTS):
                results = [self.run_step(s.command, inside, environment) for s in block.steps()]
                if not (problem := manual.find_problem(block, results)):
                    break
            with self.subTest(line=block.line):
                self.assertFalse(problem, problem)


def add_test(page):
    blocks = [b for b in manual.SESSIONS if b.page == page.name and "lab" not in b.settings]
    if blocks:
        name = f"test_{page.stem.lower().replace('-', '_')}"
        setattr(Examples, name, lambda self: self.run_page(blocks))


for manual_page in manual.PAGES:
    add_test(manual_page)
