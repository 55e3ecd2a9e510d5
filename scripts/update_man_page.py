#!/usr/bin/env python3
"""Rewrites the synopses and option lists in docs/pptop.1 from the program's help.

Usage: scripts/update_man_page.py [PPTOP]

The page is kept in the repository, so that a cross build need not run what it has built.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/pptop.1"
GENERATED = re.compile(r'^(\.\\" generated from (pptop .*)\n)(?s:.*?)(?=^\.\\" end)', re.MULTILINE)
OPTION = re.compile(r"  (?:(-.), |    )(--\S+)((?: \S+)*)(?: {2,}|\n +)(.*(?:\n {20,}.*)*)")


def escape(text: str) -> str:
    return text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def to_roff(help_text: str) -> str:
    synopsis, _purpose, *sections = help_text.split("\n\n")
    lines = [".nf", *(escape(line[len("Usage: ") :]) for line in synopsis.splitlines()), ".fi"]
    for section in sections:
        title, _, body = section.partition(":\n")
        if options := OPTION.findall(body) if title != "Examples" else []:
            lines.append(f".SS {title}")
        for letter, name, argument, description in options:
            names = ", ".join(rf"\fB{escape(each)}\fR" for each in (letter, name) if each)
            lines += [".TP", names + (rf"\fI{escape(argument)}\fR" if argument else "")]
            lines.append(escape(" ".join(description.split())))
    return "".join(f"{line}\n" for line in lines)


def updated(page: str, program: str) -> str:
    def generate(match: re.Match[str]) -> str:
        command = [program, *match[2].split()[1:]]
        return match[1] + to_roff(subprocess.check_output(command, text=True))

    return GENERATED.sub(generate, page)


if __name__ == "__main__":
    pptop = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build/native/pptop")
    PAGE.write_text(updated(PAGE.read_text(), pptop))
