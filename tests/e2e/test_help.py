"""The help, the man page and the completions list exactly the options that each command takes."""

import functools
import re
import shlex
import subprocess
import sys

from harness import PPTOP, ROOT, Case, stage

sys.path.append(str(ROOT / "scripts"))
import update_man_page  # noqa: E402

COMMANDS = ["", "why", "profile", "stat", "compare", "fit", "replay", "list", "doctor"]
COMPLETION = ROOT / "packaging/completion"
OPTION_LINE = re.compile(r"^  (?:(-.), |    )(--[a-z-]+)", re.MULTILINE)


@functools.cache
def full_help(command):
    arguments = [command, "--help"] if command else ["--help-all"]
    return subprocess.check_output([PPTOP, *arguments], text=True)


class Help(Case):
    def offered(self, line):
        lines = self.pptop("__complete", *line.lstrip().split(" ")).out.splitlines()
        return [each.split("\t")[0] for each in lines[1:]]

    def test_the_short_help_fits_one_screen_and_names_every_command(self):
        text = self.pptop("--help").out
        self.assertLessEqual(len(text.splitlines()), 23)
        self.assertLess(max(map(len, text.splitlines())), 80)
        for word in [*COMMANDS, "--help-all"]:
            self.assertIn(f"pptop {word}", text)
        self.assertEqual(self.offered(""), [*COMMANDS[1:], "help"])
        self.assertEqual(self.pptop("help").out, text)
        self.assertEqual(self.pptop("--he").out, text)
        self.assertEqual(self.pptop("help", "why").out, full_help("why"))

    def test_each_help_fits_80_columns_and_lists_what_is_completed(self):
        for command in COMMANDS:
            with self.subTest(command):
                text = full_help(command)
                self.assertLess(max(map(len, text.splitlines())), 80)
                self.assertIn("\nExamples:\n", text)
                listed = [name for pair in OPTION_LINE.findall(text) for name in pair if name]
                self.assertIn("--help", listed)
                self.assertEqual(len(listed), len(set(listed)))
                self.assertCountEqual(self.offered(f"{command} -"), listed)

    def test_the_man_page_is_current(self):
        page = update_man_page.PAGE.read_text()
        current = update_man_page.updated(page, PPTOP)
        self.assertEqual(page, current, "run scripts/update_man_page.py")
        parts = [match[0] for match in update_man_page.GENERATED.finditer(page)]
        for command, part in zip(COMMANDS, parts, strict=True):
            listed = [name for _, name in OPTION_LINE.findall(full_help(command))]
            self.assertEqual(re.findall(r"\\fB(--[a-z-]+)", part.replace("\\-", "-")), listed)

    def test_every_format_that_is_offered_can_be_written(self):
        for command, rest in {
            "": "-b -o out -- true",
            "profile": "-o out -- true",
            "stat": "-o out true",
            "list": "--view overview",
        }.items():
            formats = self.offered(f"{command} --format ")
            self.assertIn("csv", formats)
            for name in formats:
                with self.subTest(command=command, format=name):
                    self.pptop(*f"{command} --format {name} {rest}".split())


class Completion(Case):
    # What is typed before the tab, and the line's end after it. "" means that nothing is added.
    CASES = {
        "st": "stat",
        "help pro": "profile",
        "--help-a": "--help-all",
        "stat --mul": "--multipass",
        "why --mul": "",
        "stat -e cycles:u --mul": "--multipass",
        "compare true --time-b": "--time-budget",
        "compare -P n 1 2 --time-u": "--time-unit",
        "-p 1 2 --by po": "pool",
        "--by=po": "--by=pool",
        "profile --format fo": "folded",
        "stat --format fo": "",
        "stat --backend s": "sim",
        "why --backend s": "",
        "-be task-clock,page-f": "task-clock,page-faults",
        "-M cpu_p": "cpu_pct",
        "--view=sch": "--view=scheduler",
        "replay nig": "night.pptop",
        "stat --baseline nig": "night.pptop",
        "-I nig": "",
        "why -- workloa": "workload",
        "stat -r 2 workloa": "workload",
        "stat workload --mul": "",
    }

    def check(self, shell, setup):
        """Types each case into the shell, and has the completed line echoed."""
        (self.folder / "night.pptop").touch()
        script = [
            f"zmodload zsh/zpty; zpty shell {shell}",
            f"zpty -w shell {shlex.quote(f'PATH={stage()}:/usr/bin:/bin; {setup}')}",
        ]
        for line in ["", *self.CASES]:
            keys = f"pptop {line}\\t" if line else ""
            script.append(f'zpty -w shell $\'{keys}\\001echo B""EGIN \\005 D""ONE\'')
            script.append("zpty -r shell screen '*DONE*'; print -r -- $screen")
        screen = self.finish(self.start(["zsh", "-f", "-c", "\n".join(script)])).out
        lines = re.findall(r"BEGIN pptop (.*) DONE", screen)
        self.assertEqual(
            lines,
            [re.sub(r"\S+$", end or r"\g<0>", line) for line, end in self.CASES.items()],
        )

    def test_bash(self):
        self.check("bash --norc -i", f"source {COMPLETION}/pptop; set -o emacs")

    def test_zsh(self):
        setup = f"fpath=({COMPLETION} $fpath); autoload compinit; compinit -uD; bindkey -e"
        self.check("zsh -f -i", setup)
