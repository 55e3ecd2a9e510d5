"""Reports to hand to someone: Markdown, HTML, traces, and the time of day in exports."""

import re

from harness import ROOT, Case

DATA = ROOT / "tests/data/reports"


def table_rows(markdown):
    """The cells of each table row, with escapes undone."""
    rows = [
        re.split(r"(?<!\\)\| ?", line)[1:-1] for line in markdown.splitlines() if line[:1] == "|"
    ]
    return [[re.sub(r"\\(.)", r"\1", cell.strip()) for cell in row] for row in rows]


class Markdown(Case):
    def test_names_stay_text(self):
        text = self.pptop("replay", "--format", "md", DATA / "server.pptop").out
        rows = table_rows(text)
        region = next(row for row in rows if "parse/" in row[2])
        self.assertEqual(region[2], "region parse/&lt;b>|*x*")
        self.assertEqual(len(region), len(rows[0]))
        self.assertIn(r"parse/&lt;b>\|\*x\*", text)

    def test_a_command_stays_text(self):
        self.pptop("stat", "-o", "out.md", "--", "true", "`a`|[b](c)", "_d_e")
        title = (self.folder / "out.md").read_text().splitlines()[0]
        self.assertIn(r"\`a\`\|\[b\](c)", title)
        self.assertIn(r"\_d_e", title)
