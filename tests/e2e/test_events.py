"""Event names, formulas, the configuration, `list` and `doctor`, without a PMU."""

import re

from harness import AS_USER, Case, of_kind

CONFIG = """\
[metric pages_per_fault]
formula = (minor-faults + major-faults)
    / faults
help = Always one

[view mine]
columns = faults,
    pages_per_fault
"""


class Names(Case):
    def test_every_spelling_counts_the_same_faults(self):
        typed = " ( Faults , perf::PAGE-FAULTS , SOFTWARE/config=0x2, name=pf/ ) : u"
        (row,) = of_kind(self.launch("touch=1000", "-e", typed, before=AS_USER), "thread")
        self.assertEqual({row["perf::PAGE-FAULTS"], row["pf"]}, {row["Faults"]})
        self.assert_near(row["pf"], 1100, 100)

    def test_breakpoints_count_exactly_as_far_as_there_are_registers(self):
        names = [f"mem:{0x10000000 + 8 * i:#x}/8:w:u" for i in range(20)]
        (row,) = of_kind(self.launch("12345", "-e", ",".join(names), program="probed"), "thread")
        self.assertEqual([row[names[i]] for i in (0, 1, 19)], ["12345", "0", ""])
        self.assertIn("no more breakpoint registers", self.done.err)

    def test_switches_are_never_narrowed_to_a_false_zero(self):
        rows = self.launch("naps=50", "-e", "perf::CS,software/config=3/,cs", before=AS_USER)
        (row,) = of_kind(rows, "thread")
        self.assertGreaterEqual(float(row["cs"]), 45)
        self.assertNotIn("0", (row["perf::CS"], row["software/config=3/"]))

    def test_mistakes_are_explained(self):
        for option, text, advice in [
            ("-e", "cycels", "did you mean cycles"),
            ("-e", "LLC-load-mises", "did you mean LLC-load-misses"),
            ("-e", "PAPI_TOT_INZ", "did you mean PAPI_TOT_INS"),
            ("-e", "softwar/config=1/", "did you mean software"),
            ("-e", "software/confg=1/", "did you mean config"),
            ("-e", "software/config=2,name=ipc/", "already names a metric"),
            ("-e", "perf::PAGE-FAULTS:nothing", "libpfm4 says"),
            ("-e", "mem:0x10/3", "mem:ADDRESS"),
            ("-e", "ipc:u", "is a metric"),
            ("-e", "{cs,faults", "  {cs,faults\n            ^"),
            ("-M", "x=faults-1", "spaces around the '-'"),
            ("-M", "x=x+1", "defined by itself"),
            ("--view", "memroy", "did you mean memory"),
        ]:
            with self.subTest(text):
                self.assertIn(advice, self.pptop("-b", option, text, "--", "true", status=2).err)

    def test_the_libraries_are_loaded_only_for_their_names(self):
        def loaded(*arguments):
            command = ["sh", "-c", "cat /proc/$PPID/maps"]
            return set(re.findall(r"lib(pfm|papi)", self.pptop(*arguments, "--", *command).out))

        self.assertEqual(loaded("-b", "--view", "cache", "-e", "cycles,r1a,cs"), set())
        self.assertEqual(loaded("-b", "-e", "perf::PAGE-FAULTS"), {"pfm"})
        self.assertEqual(loaded("-b", "-e", "PAPI_TOT_INS"), {"pfm", "papi"})


class Definitions(Case):
    def test_a_view_and_a_metric_from_a_file(self):
        (self.folder / "my.ini").write_text(CONFIG)
        rows = self.launch("touch=5000", "--config", "my.ini", "--view", "MINE")
        self.assert_near(of_kind(rows, "thread")[0]["pages_per_fault"], 1, 0.01)
        listed = self.pptop("list", "--config", "my.ini", "-v", "always one").out
        self.assertRegex(listed, r"pages_per_fault +yes +Always one \(\(minor-faults")

    def test_a_division_by_zero_is_empty(self):
        rows = self.launch("touch=1000", "-M", "a=faults/0", "-M", "b=max(2 * faults, 1)/faults")
        self.assertEqual([(row["a"], row["b"]) for row in of_kind(rows, "thread")], [("", "2")])

    def test_every_view_counts_something_or_says_why_not(self):
        always = set(self.launch("touch=1", "-M", "cpu_pct")[0])
        for view in ("overview", "cache", "branches", "memory", "scheduler", "stalls", "waits"):
            names = set(self.launch("touch=1", "--view", view)[0])
            is_empty = names == always
            self.assertEqual(f"view {view} has nothing to count: " in self.done.err, is_empty)
            self.assertFalse(is_empty and view in ("overview", "memory", "scheduler"))


class Information(Case):
    def names(self, *arguments):
        lines = self.pptop("list", *arguments).out.splitlines()
        return [
            line.split()[0] for line in lines if line and "WORKS" not in line and line[0] != "["
        ]

    def test_list_filters_by_kind_glob_and_text(self):
        views = [
            "overview",
            "cache",
            "branches",
            "memory",
            "scheduler",
            "stalls",
            "waits",
            "topdown",
        ]
        self.assertEqual(self.names("views"), views)
        self.assertEqual(self.names("metrics")[:2], ["cpu_pct", "ipc"])
        self.assertEqual(self.names("M??OR-faults"), ["minor-faults", "major-faults"])
        self.assertLessEqual({"dTLB-loads", "dtlb_mpki", "PAPI_TLB_DM"}, set(self.names("tlb")))
        self.assertIn("did you mean cycles", self.pptop("list", "cycels", status=2).err)

    def test_list_tries_with_the_chosen_backend(self):
        text = self.pptop("list", "--backend", "proc", "faults").out
        self.assertRegex(text, r"\nminor-faults +yes")
        self.assertRegex(text, r"\nalignment-faults +no \[1\]")
        self.assertIn("[1] it needs perf_event", text)
        self.assertNotIn("alignment-faults", self.names("-w", "--backend", "proc"))

    def test_doctor_names_a_limit_and_its_remedy(self):
        text = self.pptop("doctor", before=["prlimit", "--nofile=80", *AS_USER]).out
        self.assertRegex(text, r"! descriptors +80: .*\n +fix: sudo prlimit")
        self.assertRegex(text, r"capabilities +none")
        for subject in ("seccomp", "hypervisor", "PMUs", "NMI watchdog", "locked memory", "PAPI"):
            self.assertRegex(text, rf"\n. {subject}  ")
