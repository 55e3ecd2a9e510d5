"""Configuration files of earlier releases, and those that are refused."""

from harness import ROOT, Case, of_kind

SAMPLE = ROOT / "tests/data/version1.ini"


class Version1(Case):
    def test_it_gives_the_same_definitions_with_any_line_ending(self):
        for ending in ("\n", "\r\n", "\r"):
            (self.folder / "ini").write_text(SAMPLE.read_text(), newline=ending)
            listed = self.pptop("list", "--config", "ini", "-v", "metrics").out
            definitions = [line.split(None, 2)[::2] for line in listed.splitlines()]
            for definition in [
                [
                    "pages_per_fault",
                    "Always one;unless#nothing faults, as in: a = b "
                    "((minor-faults + major-faults) / faults)",
                ],
                ["Indented", "The last text stands (2 * faults)"],
                ["quoted", 'No spaces ("page-faults")'],
            ]:
                self.assertIn(definition, definitions)

    def test_its_view_counts(self):
        rows = self.launch("touch=5000", "-I", "1h", "--config", SAMPLE, "--view", "paging")
        (row,) = of_kind(rows, "thread")
        self.assert_near(row["pages_per_fault"], 1, 0.05)
        self.assert_near(row["quoted"], 5100, 100)
        self.assertEqual(float(row["Indented"]), 2 * float(row["quoted"]))


class Refusals(Case):
    def test_each_names_its_cause(self):
        long_value = "[metric m]\nformula = 1\nhelp =\n" + f" {'x' * 99}\n" * 90
        for content, cause in [
            (long_value.encode(), "line 3: a value is limited to 8192 bytes"),
            (SAMPLE.read_text().encode("utf-16"), "is not UTF-8"),
            (b"\n" * (2**20 + 1), "larger than 1 MiB"),
            (b"[event e]\nencoding = event=" + b"1,\n inv" * 60, "bytes; shorten it"),
            (b"[processor " + b"p" * 60 + b"]\nsmt = on", "or shorten the name"),
            (b"[metrik m]\nformula = 1", "must follow one of [metric NAME], [view NAME]"),
        ]:
            (self.folder / "ini").write_bytes(content)
            self.assertIn(cause, self.pptop("list", "--config", "ini", "views", status=2).err)
