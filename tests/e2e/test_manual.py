"""The manual and the completions keep up with the program."""

import re
import shlex
import subprocess

from harness import PPTOP, ROOT, Case, stage

COMMANDS = [
    [],
    ["why"],
    ["profile"],
    ["stat"],
    ["compare"],
    ["fit"],
    ["replay"],
    ["list"],
    ["doctor"],
]
COMPLETION = ROOT / "packaging/completion"


class Manual(Case):
    def test_every_option_is_in_the_man_page_and_every_command_has_examples(self):
        page = (ROOT / "docs/pptop.1").read_text().replace("\\-", "-")
        for command in COMMANDS:
            text = self.pptop(*command, "--help").out
            self.assertIn("Examples:\n", text)
            options = re.findall(r"^  (?:-., |    )(--[a-z-]+)", text, re.MULTILINE)
            self.assertTrue(options or "[options]" not in text)
            for option in options:
                self.assertRegex(page, rf"{option}\b")

    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text()):
                self.assertTrue((page.parent / link).exists(), f"{page.name}: {link}")


class Completion(Case):
    CASES = {
        "pptop st": "stat",
        "pptop stat --mul": "--multipass",
        "pptop -e task-clock,page-f": "page-faults",
        "pptop -M cpu_p": "cpu_pct",
        "pptop --view sch": "scheduler",
    }

    def test_bash(self):
        for line, expected in self.CASES.items():
            words = line.split()
            script = f"""source {COMPLETION}/pptop; COMP_WORDS=({line}); COMP_CWORD={len(words) - 1}
                _pptop {PPTOP} {words[-1]} {words[-2]}; echo "${{COMPREPLY[@]}}" """
            offered = subprocess.check_output(["bash", "-c", script], text=True).split()
            self.assertEqual([word.split(",")[-1] for word in offered], [expected])

    def test_zsh(self):
        for line, expected in self.CASES.items():
            setup = (
                f"PATH={stage()}:$PATH; fpath=({COMPLETION} "
                "$fpath); autoload compinit; compinit -uD"
            )
            # The completed line is run as an echo, and the reading ends at its output.
            script = f"""zmodload zsh/zpty; zpty shell zsh -f -i
                zpty -w shell {shlex.quote(setup + "; bindkey -e")}
                zpty -w shell $'{line}\\t\\001echo \\005 D""ONE'
                zpty -r shell screen '*DONE*'; print -r -- $screen; zpty -d shell"""
            screen = subprocess.check_output(["zsh", "-f", "-c", script], text=True, timeout=60)
            self.assertIn(f"{expected} DONE", screen)
