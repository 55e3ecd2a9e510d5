"""Reads the manual's code blocks, and compares what they show with real output.

docs/contributing.md says how to write an example.
"""

import re
import shlex
import textwrap
from dataclasses import dataclass, field

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SETTINGS = {"lab", "mock", "unordered", "varies"}
BLOCK = re.compile(
    r"^(?:<!-- test: (?P<settings>[^\n]*) -->\n+)?"
    r"(?: *```(?P<language>\w*)\n(?P<fenced>.*?)^ *```$|(?<=\n\n)(?P<indented>(?:    [^\n]*\n)+))",
    re.MULTILINE | re.DOTALL,
)
# A number with its mark and unit, or a timestamp; not the digits in a name such as L1-dcache.
NUMBER = re.compile(
    r"(?<![\w.])[~≈>≤!*±+-]*(?:0x[0-9a-f]+|[\d-]{10}T[\d:.]+|\d+(?:[.,:]\d+)*(?:e[+-]?\d+)?)"
    r"(?: ?(?:[nµum]?s|[KMGT]i?B|B)\b|[kMGTmµ]\b)?"
)


@dataclass
class Step:
    command: str
    shown: list = field(default_factory=list)


@dataclass
class Block:
    page: str
    line: int
    language: str
    text: str
    settings: dict

    def steps(self):
        """The commands of a console block, each with the lines that are shown below it."""
        steps = []
        for line in self.text.replace("\\\n", "").splitlines():
            if line.startswith("$ "):
                steps.append(Step(line[2:]))
            elif line.strip():
                steps[-1].shown.append(line)
        return steps

    def pptop_arguments(self):
        """The arguments of each pptop command. A variable or a substitution becomes 1234."""
        text = re.sub(r"\$\([^)]*\)|\$\{?\w+\}?", "1234", self.text.replace("\\\n", ""))
        for command in re.finditer(r"(?<![^\s;|(])pptop(?= [a-z-])(?=(.*))", text):
            before = text[: command.start()].rpartition("\n")[2]
            if "#" not in before and not re.search(r"\b(group\w+|chgrp|usermod) [^&;]*$", before):
                lexer = shlex.shlex(re.sub(r" \d>", " >", command[1]), None, True, True)
                lexer.whitespace_split = True
                yield list(iter(lambda lexer=lexer: next_argument(lexer), None))


def next_argument(lexer):
    word = lexer.get_token()
    return None if word is None or re.fullmatch(r"[|&;<>()]+", word) else word


def read_blocks(page):
    text = page.read_text()
    for found in BLOCK.finditer(text):
        settings = [part.partition(" ")[::2] for part in (found["settings"] or "").split("; ")]
        yield Block(
            page.name,
            text.count("\n", 0, found.start()) + 1,
            found["language"] or "",
            textwrap.dedent(found["fenced"] or found["indented"] or ""),
            {name: value for name, value in settings if name},
        )


def prose(page):
    return BLOCK.sub("", page.read_text())


def read_inline(page):
    """Commands within sentences, if they have options and operands, and no placeholder."""
    text = page.read_text()
    for found in re.finditer(r"`(pptop [^`\n]*)`", text):
        if len(found[1].split()) > 3 and not re.search(r"[A-Z]{2}|\.\.\.", found[1]):
            yield Block(page.name, text.count("\n", 0, found.start()) + 1, "sh", found[1], {})


def anchors(page):
    """The names that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def shape(line):
    return " ".join(NUMBER.sub("0", line).split())


def first_missing(shown, output, settings):
    """The first line of `shown` that starts no line of `output`, or None."""
    lines = [shape(line) for line in output.splitlines()]
    start = 0
    for line in shown:
        if line.strip() == "..." or re.search(settings.get("varies", "(?!)"), line):
            continue
        pattern = ".*".join(re.escape(part.strip()) for part in shape(line).split("..."))
        found = next((i for i in range(start, len(lines)) if re.match(pattern, lines[i])), None)
        if found is None:
            return line
        start = 0 if "unordered" in settings else found + 1
    return None


BLOCKS = [block for page in PAGES for block in read_blocks(page)]
INLINE = [block for page in PAGES for block in read_inline(page)]
SESSIONS = [block for block in BLOCKS if block.language == "console"]


def find_problem(block, results):
    """`results` has the status and the output of each step, and None for an `echo $?`."""
    steps = block.steps()
    for step, following, result in zip(steps, [*steps[1:], None], results, strict=True):
        if result is None:
            continue
        status, output = result
        where = f"\n{block.page}:{block.line}\n$ {step.command}\n{output}"
        shows_status = following and following.command == "echo $?"
        if status != (int(following.shown[0]) if shows_status else 0):
            return f"{where}\nThe status is {status}."
        if missing := first_missing(step.shown, output, block.settings):
            return f"{where}\nThat lacks this line:\n{missing}"
    return None
