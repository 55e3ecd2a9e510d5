"""Each processor's own events, the topdown view and list --cpuid, on the mock PMU."""

import json
import re
import subprocess

from harness import of_kind, parse_csv, workload
from mock_pmu import MACHINES, MockCase

LEVEL_1 = ["retiring_pct", "bad_speculation_pct", "frontend_bound_pct", "backend_bound_pct"]
LEVEL_2 = ["heavy_ops_pct", "mispredict_pct", "fetch_latency_pct", "memory_bound_pct"]


class KnownAnswers(MockCase):
    """The answers are worked out from the rates in the machines' files."""

    def check(self, machine, view, answers, *arguments):
        """An answer of None is a column that must be absent."""
        row = self.totals(machine, "--view", view, *arguments, script="spin=10")
        for column, answer in answers.items():
            if answer is None:
                self.assertNotIn(column, row)
            else:
                self.assertAlmostEqual(float(row[column]), answer, delta=answer / 100, msg=column)


class TopDown(KnownAnswers):
    def test_level_1(self):
        for name, settings, shares in [
            ("skylake", {}, [40, 10, 20, 30]),
            ("skylake", {"smt": 0}, [30, 7.5, 15, 47.5]),
            ("small-guest", {}, [30, 7.5, 15, 47.5]),
            ("sapphire-rapids", {}, [40, 12, 18, 30]),
            ("sapphire-rapids", {"cpuid": "GenuineIntel-6-6A-6"}, [40, 9, 19, 32]),
            ("sapphire-rapids", {"cpuid": "GenuineIntel-19-1-0"}, [40, 10, 20, 30]),
            ("alder-lake", {}, [36.6, 10, 20, 33.4]),
            ("alder-lake", {"residency": 0}, [12, 10, 20, 58]),
            ("zen4", {}, [25, 5, 20, 40]),
            ("zen4", {"cpuid": "AuthenticAMD-26-2-1"}, [18.75, 3.75, 15, 30]),
            ("neoverse-v2", {}, [45, 7.64, 29.34, 18.02]),
            ("neoverse-v2", {"cpuid": "0x411fd401"}, [45, 7.64, 27.36, 20]),
            ("neoverse-v2", {"cpuid": "0x410fd493"}, [18, 4.64, 47.34, 30.02]),
            ("neoverse-v2", {"cpuid": "0x410fd490"}, [36, 6.64, 27.34, 30.02]),
        ]:
            with self.subTest(name, **settings):
                answers = dict(zip(LEVEL_1, shares, strict=True))
                self.check(self.machine(name, **settings), "topdown", answers)

    def test_a_guest_without_the_metrics_register(self):
        machine = self.machine("sapphire-rapids")
        for path in machine.folder.glob("sys/bus/event_source/devices/cpu/events/topdown-*"):
            path.unlink()
        self.check(machine, "topdown", dict(zip(LEVEL_1, [40, 12, 18, 30], strict=True)))

    def test_a_guest_whose_own_events_count_nothing(self):
        for name in "skylake", "zen4", "neoverse-v2":
            machine = self.machine(name, allowed="cycles,instructions,L1-dcache-loads")
            with self.subTest(name):
                self.check(machine, "topdown", dict.fromkeys(LEVEL_1))
                self.assertIn("own events open, but count nothing", self.done.err)
                events = "ipc,L1-dcache-loads,L1-dcache-load-misses"
                row = self.totals(machine, "-e", events)
                self.assertGreater(float(row["ipc"]) * float(row["L1-dcache-loads"]), 0)
                self.assertFalse(row.get("L1-dcache-load-misses"), row)

    def test_level_2(self):
        for name, shares, asked in [
            ("sapphire-rapids", [5, 8, 13, 20], []),
            ("alder-lake", [5, 8, 15, 20], []),
            ("zen4", [1, 4, 15, 10], LEVEL_2),
            ("skylake", [None, None, 16, 15], LEVEL_2[2:]),
        ]:
            with self.subTest(name):
                options = [f"-M{metric}" for metric in asked]
                answers = dict(zip(LEVEL_2, shares, strict=True))
                self.check(self.machine(name), "topdown", answers, *options)

    def test_level_1_needs_no_multiplexing_beside_the_watchdog(self):
        for name in "sapphire-rapids", "zen4", "neoverse-v2":
            with self.subTest(name):
                self.assertRegex(self.stat(name, "--view=topdown"), r"backend_bound_pct +\d")
                self.assertNotIn("pptop:", self.done.err)

    def test_elsewhere_it_says_what_is_missing(self):
        for name, reason in [
            ("zen2", "AMD does from Zen 4"),
            ("neoverse-n1", "does not count its pipeline's slots"),
            ("apple-m1", "no top-down events for this processor"),
        ]:
            with self.subTest(name):
                self.check(self.machine(name), "topdown", dict.fromkeys(LEVEL_1))
                self.assertIn(reason, self.done.err)

    def stat(self, name, *arguments, **settings):
        environment = self.machine(name, **settings).environment()
        self.done = self.pptop("stat", *arguments, "--", *workload("spin=10"), env=environment)
        return self.done.err

    def test_the_sentence_is_about_the_largest_share(self):
        view = "--view=topdown"
        self.assertIn("40% of the slots are retiring, which", self.stat("sapphire-rapids", view))
        self.assertIn("40% of the slots are back-end bound, or", self.stat("zen4", view))
        self.assertIn("in the execution units", self.stat("zen4", view, "-Mmemory_bound_pct"))
        self.assertIn("are front-end", self.stat("neoverse-v2", view, cpuid="0x410fd493"))
        self.assertNotIn("of the slots", self.stat("zen4", "-Mretiring_pct"))

    def test_why_gives_the_sentence(self):
        environment = self.machine("zen4").environment()
        done = self.pptop("why", "--", *workload("spin=400"), env=environment)
        self.assertIn("40% of the slots are back-end", " ".join((done.out + done.err).split()))


class Views(KnownAnswers):
    def test_caches_tlbs_branches_and_stalls(self):
        columns = ["l1d_miss_pct", "llc_miss_pct", "l1i_mpki", "dtlb_miss_pct", "itlb_mpki"]
        columns += ["branch_miss_pct", "frontend_stall_pct", "backend_stall_pct"]
        config = self.folder / "all.ini"
        config.write_text(f"[view all]\ncolumns = {', '.join(columns)}\n")
        for name, answers in [
            ("skylake", [5, 30, 2, 0.15, 0.1, 2, 12, 30]),
            ("sapphire-rapids", [5, 30, 2, 0.15, 0.1, 2, 12, 30]),
            ("zen2", [3, 30, 2, 0.1, 0.1, 2, 20, None]),
            ("zen4", [3, 30, 2, 0.1, 0.1, 2, 20, 40]),
            ("neoverse-n1", [5, 30, 2, 0.15, 0.1, 2, 20, 30]),
            ("neoverse-v2", [5, 30, 2, 0.15, 0.1, 2, 20, 30]),
        ]:
            with self.subTest(name):
                known = dict(zip(columns, answers, strict=True))
                self.check(self.machine(name), "all", known, "--config", config)

    def test_a_hybrid_uses_each_kind_of_cores_own_events(self):
        machine = self.machine("alder-lake")
        self.check(machine, "stalls", {"frontend_stall_pct": 20, "backend_stall_pct": 33.4})
        row = self.totals(machine, "-M", "l1d_miss_pct,itlb_mpki")
        self.assert_near(row["l1d_miss_pct"], 5, 0.05)
        self.assert_near(row["itlb_mpki"], 0.1, 0.001)

    def test_every_view_on_every_machine_gives_numbers_or_a_reason(self):
        """An encoding that the mock does not know counts 0, and so do the dead guest's."""
        for name in MACHINES:
            machine = self.machine(name)
            for view in "cache", "branches", "memory", "stalls", "topdown":
                with self.subTest(name, view=view):
                    row = self.totals(machine, "--view", view, script="spin=5")
                    hardware = r"ipc|(?!cpu|kernel|busiest)\w+(?<!running)_(pct|mpki)"
                    values = [row[key] for key in row if re.fullmatch(hardware, key)]
                    if name == "dead-guest":
                        self.assertFalse(any(values), row)
                    elif values:
                        self.assertGreater(min(float(value) for value in values), 0, row)
                    elif view != "memory":
                        self.assertIn("has nothing to count", self.done.err)

    def test_generic_events_by_name_keep_their_ratio_also_in_a_replay(self):
        events = ["-e", "dTLB-loads,dTLB-load-misses", "--record", "run.rec"]
        self.assert_near(self.totals(self.machine("zen4"), *events)["dtlb_miss_pct"], 30, 0.3)
        self.assert_near(self.replay()["dtlb_miss_pct"], 30, 0.3)

    def replay(self, *arguments):
        environment = self.machine("skylake").environment()
        done = self.pptop("replay", "-b", "--format=csv", *arguments, "run.rec", env=environment)
        return of_kind(parse_csv(done.out), "total")[0]

    def test_a_recording_keeps_its_processors_formulas(self):
        live = self.totals(self.machine("zen4"), "--view", "topdown", "--record", "run.rec")
        for arguments in [], ["--view", "topdown"]:
            replayed = self.replay(*arguments)
            self.assertEqual([replayed[key] for key in LEVEL_1], [live[key] for key in LEVEL_1])
        self.assert_near(self.replay("-M", "backend_stall_pct")["backend_stall_pct"], 40, 0.4)

    def test_the_users_definitions_win(self):
        config = self.folder / "own.ini"
        config.write_bytes(
            b"\xef\xbb\xbf[processor mine]\r\ncpuid = authenticamd-25-11\r\n"
            b"[event loads ON mine, skylake] ; both\r\nencoding = event=0x40, umask=0\r\n"
            b"[event loads on zen2]\r\nencoding = event=0xc0\r\n"
            b"[metric retiring_pct]\r\nformula = 100 * loads / cycles\r\n"
            b"[metric frontend_bound_pct on 0x410fd4f0]\r\nformula = 1\r\n"
        )
        answers = {"retiring_pct": 40, "frontend_bound_pct": 20}
        self.check(self.machine("zen4"), "topdown", answers, "--config", config)

    def test_bad_sections(self):
        for text, message in [
            ("[metric ipc on skylak]\nlow = 1", "line 1: unknown processor 'skylak' (did you mean"),
            ("[event x]\nencoding = cpu/event=1/", "line 2: 'cpu/event=1/' is not an encoding"),
            ("[event task-clock]\nhelp = x", "cannot name a processor's event"),
            ("[processor p]\nsmt = 2", "expected on or off"),
        ]:
            (self.folder / "bad.ini").write_text(text)
            done = self.pptop("list", "--cpuid=0x410fd4f0", "--config=bad.ini", status=2)
            self.assertIn(message, done.err)


class Listing(MockCase):
    def listed(self, cpuid, *arguments):
        self.done = self.pptop("list", "--cpuid", cpuid, "--format", "csv", *arguments)
        return {row["name"]: row["definition"] for row in parse_csv(self.done.out)}

    def test_ids_as_people_type_them(self):
        for slots, ids in {
            "4 * cycles": ["GenuineIntel-6-55-4", "genuineintel-6-55", " Intel-06-0x8e-c\n"],
            "6 * cycles": ["AuthenticAMD-25-11-1", "AUTHENTICAMD-25-a0", "amd-25-61-2"],
            "8 * cycles": ["0x00000000410fd4f0", "0X410FD4F1", "411fd401", "AuthenticAMD-26-02"],
        }.items():
            for cpuid in ids:
                self.assertEqual(self.listed(cpuid, "--view=topdown")["pipeline_slots"], slots)
                self.assertEqual(self.done.err, "")

    def test_bad_ids(self):
        for cpuid in "skylake", "GenuineIntel-6", "GenuineIntel-6-55-", "AMD-25-111", "0xd4f":
            done = self.pptop("list", "--cpuid", cpuid, status=2)
            self.assertIn("is not a processor's ID: write VENDOR-FAMILY-MODEL", done.err)

    def test_an_unknown_processor_gets_the_generic_definitions(self):
        formula = self.listed("CentaurHauls-7-3B-0")["dtlb_miss_pct"]
        self.assertEqual(formula, "100 * dTLB-load-misses / dTLB-loads")
        self.assertIn("unknown processor CentaurHauls-7-3B-0", self.done.err)

    def test_what_a_processor_lacks_is_left_out(self):
        self.assertEqual(self.listed("0x413fd0c1", "--view=topdown"), {})
        self.assertIn("does not count its pipeline's slots", self.done.err)

    def test_json(self):
        done = self.pptop("list", "--cpuid=0x413fd0c1", "--view=branches", "--format=json")
        rows = {row["name"]: row for row in map(json.loads, done.out.splitlines())}
        self.assertEqual(rows["branches"]["definition"], "event=0x21")
        self.assertEqual(rows["branch_miss_pct"]["high"], 5)

    def test_perf_has_the_same_encodings(self):
        def terms(text):
            pairs = re.findall(r"(event|umask|cmask|edge)=(\w+)", text)
            return {term: int(value, 0) for term, value in pairs if int(value, 0)}

        for name, cpuid in [
            ("skylake", "GenuineIntel-6-55-4"),
            ("sapphire-rapids", "GenuineIntel-6-6A-6"),
            ("sapphire-rapids", "GenuineIntel-6-8F-8"),
        ]:
            environment = self.machine(name, cpuid=cpuid).environment() | {"LD_PRELOAD": ""}
            text = subprocess.check_output(
                ["perf", "list", "--details"], env=environment, text=True
            )
            known = dict(re.findall(r"^  (\S+) *\n(?: +(?!cpu/)\S.*\n)*? +cpu/(.*)/", text, re.M))
            if not known:
                self.skipTest("this perf has no tables for x86")
            ours = {key: terms(own) for key, own in self.listed(cpuid, "--smt").items()}
            shared = [key for key in ours if ours[key] and key in known]
            self.assertGreaterEqual(len(shared), 3)
            for key in shared:
                self.assertEqual(ours[key], terms(known[key]), key)
