"""Regions, collections and allocations with known counts."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from harness import (
    AS_USER,
    PPTOP,
    ROOT,
    Case,
    column_sum,
    of_kind,
    parse_csv,
    stage,
    thread_totals,
    wait_until,
    workload,
)

FAULTS = ("-e", "page-faults")
LINK = [f"-I{ROOT}/preload", f"-L{stage()}/.libs", "-lpptop", f"-Wl,-rpath,{stage()}/.libs"]


class Marked(Case):
    def stat(self, command, *arguments, **options):
        """The report's rows by kind, name and measure."""
        self.done = self.pptop("stat", "-o", self.export, *arguments, "--", *command, **options)
        return {(row["kind"], row["name"], row["measure"]): row for row in self.rows()}

    def means(self, report, kind, name=None):
        return {
            key[2]: float(row["mean"]) if row["mean"] else None
            for key, row in report.items()
            if key[0] == kind and name in (None, key[1])
        }

    def region_sum(self, rows, name, column):
        return column_sum([row for row in of_kind(rows, "region") if row["name"] == name], column)

    def compile(self, compiler, source, *flags):
        program = self.folder / "program"
        subprocess.run(
            [
                compiler,
                "-Wall",
                "-Wextra",
                "-Werror",
                *flags[:2],
                source,
                "-o",
                program,
                *flags[2:],
            ],
            check=True,
        )
        return [program]


class Regions(Marked):
    def check_nested(self, rows):
        self.assertEqual(self.region_sum(rows, "outer", "calls"), 5)
        self.assert_near(self.region_sum(rows, "outer", "page-faults"), 5 * 700, 5 * 3)
        self.assert_near(self.region_sum(rows, "outer/inner", "page-faults"), 10 * 300, 10 * 3)
        self.assertEqual(self.region_sum(rows, "outer/inner", "units"), 10 * 4096)
        self.assertGreater(
            self.region_sum(rows, "outer", "real-time"),
            self.region_sum(rows, "outer/inner", "real-time"),
        )
        self.assert_near(column_sum(of_kind(rows, "gc"), "page-faults"), 3000, 3 * 3)
        self.assertEqual(column_sum(of_kind(rows, "gc"), "calls"), 3)

    def test_in_the_export(self):
        for before in ([], AS_USER):
            self.check_nested(
                self.launch("nested", *FAULTS, "-I", "60s", program="marked", before=before)
            )

    def test_without_perf_event(self):
        self.check_nested(self.launch("nested", *FAULTS, "--backend", "proc", program="marked"))

    def test_in_a_program_that_restricts_itself(self):
        limit = ["prlimit", f"--memlock={8 << 20}"]
        rows = self.launch("restricted", *FAULTS, "-I", "60s", program="marked", before=limit)
        self.assertEqual(self.done.out, "mlockall 0\n")
        self.check_nested(rows)
        self.assertEqual(self.region_sum(rows, "locked", "calls"), 1)

    def test_in_a_replay(self):
        self.launch("nested", *FAULTS, "-I", "10", "--record", "r.csv", program="marked")
        replayed = self.pptop("replay", "-b", "--format", "csv", "r.csv").out
        self.assertEqual(replayed, self.export.read_text())
        self.check_nested(parse_csv(replayed))

    def test_the_parts_add_up_in_every_interval(self):
        rows = self.launch("nested", *FAULTS, "-I", "10", program="marked")
        collected = 0
        for gc in of_kind(rows, "gc"):
            same = {row["kind"]: row["page-faults"] for row in rows if row["time"] == gc["time"]}
            if same["total"]:
                self.assertEqual(int(same["gc"]) + int(same["mutator"]), int(same["total"]))
                collected += int(same["gc"])
        self.assert_near(collected, 3000, 3 * 3)

    def test_in_stat_with_exact_totals(self):
        report = self.stat(workload("nested", "marked"), *FAULTS, "-r", "3")
        inner = self.means(report, "region", "outer/inner")
        self.assertEqual(inner["calls"], 10)
        self.assert_near(inner["page-faults"], 3000, 30)
        self.assertGreater(inner["tsc-ticks"], 0)
        per_unit = report["region", "outer/inner", "page-faults"]["per_unit"]
        self.assert_near(per_unit, 300 / 4096, 0.001)
        total, gc, mutator = (self.means(report, kind) for kind in ("total", "gc", "mutator"))
        self.assert_near(total["page-faults"], 8500 + 100, 100)
        self.assertEqual(gc["calls"], 3)
        for measure in ("page-faults", "real-time", "minor-faults"):
            self.assert_near(gc[measure] + mutator[measure], total[measure], 1)

    def test_the_spread_over_calls(self):
        row = self.stat(workload("spread", "marked"), *FAULTS)["region", "varied", "page-faults"]
        for figure, faults in dict(
            first=500, min=10, best=20, median=60, mean=1050 / 11, max=500
        ).items():
            self.assert_near(row[f"call_{figure}"], faults, 3)

    def test_threads_add_to_one_region(self):
        shared = self.means(self.stat(workload("threads", "marked"), *FAULTS), "region", "shared")
        self.assertEqual(shared["calls"], 400)
        self.assert_near(shared["page-faults"], 8000, 40)

    def test_threads_that_are_in_a_region_as_soon_as_they_start(self):
        rows = self.launch("churn", *FAULTS, program="marked")
        self.assertEqual(self.region_sum(rows, "brief", "calls"), 1200)
        self.assert_near(self.region_sum(rows, "brief", "page-faults"), 6000, 60)
        ended = [row["flags"] for row in of_kind(rows, "thread") if "exited" in row["flags"]]
        self.assertEqual(ended, ["exited"] * 1201)

    def test_one_region_alone(self):
        report = self.stat(workload("nested", "marked"), *FAULTS, "--region", "outer/inner")
        self.assertEqual({key[:2] for key in report}, {("region", "outer/inner")})

    def test_what_regions_cannot_count_is_said_and_stays_empty(self):
        rows = self.launch("nested", "-e", "run-queue-wait", program="marked")
        self.assertIn("regions cannot count run-queue-wait", self.done.err)
        self.assertEqual({row["run-queue-wait"] for row in of_kind(rows, "region")}, {""})


class Doctor(Case):
    def test_it_measures_an_empty_region(self):
        found = re.search(
            r"pair takes (\d+) ns, of which the region shows (\d+)", self.pptop("doctor").out
        )
        self.assertTrue(int(found[1]) > int(found[2]) > 0)


class Misuse(Marked):
    def test_each_kind_gets_a_warning(self):
        rows = self.launch("misuse", *FAULTS, program="marked")
        self.assertEqual(self.done.out, "errno 42\n")
        for warning in (
            "unbalanced",
            "without a name",
            "cut to 127",
            "too many regions",
            "32 deep",
            "a fork inside",
            "exited inside",
        ):
            self.assertEqual(self.done.err.count(warning), 1, warning)
        self.assert_near(self.region_sum(rows, "child", "page-faults"), 100, 8)
        self.assertIn('\'=cmd(),"x"?[2J', {row["name"] for row in rows})

    def test_a_reused_descriptor_loses_no_data(self):
        rows = self.launch("reuse", *FAULTS, program="marked", before=["prlimit", "--nofile=1024"])
        self.assertEqual(self.done.out, "intact\n")
        self.assertEqual(self.region_sum(rows, "after", "calls"), 3)

    def test_scribbling_crashes_neither_side(self):
        rows = self.launch("scribble", *FAULTS, "-I", "60s", program="marked")
        self.assertEqual(self.done.out, "survived\n")
        self.assertIn("has written over", self.done.err)
        self.assertEqual(of_kind(rows, "region"), [])


class Languages(Marked):
    EXAMPLE = ROOT / "examples/markers.c"

    def test_c(self):
        program = self.compile("cc", self.EXAMPLE, "-x", "c", *LINK)
        self.assertEqual(subprocess.check_output(program), b"sorted\n")
        report = self.stat(program)
        self.assertEqual(self.means(report, "region", "round/sort")["units"], 2_000_000)
        self.assertEqual(self.means(report, "gc")["calls"], 10)

    def test_disabled_markers_need_no_library(self):
        program = self.compile("cc", self.EXAMPLE, "-DPPTOP_DISABLE", LINK[0])
        self.assertEqual({key[0] for key in self.stat(program)}, {"total"})

    def test_cxx_with_new_on_another_allocator(self):
        source = self.folder / "main.cc"
        source.write_text(
            '#include <pptop.h>\nchar *volatile kept;\nint main() { pptop_region_begin("new");\n'
            "for (int i = 0; i < 70; i++) delete[] (kept = new char[30]);\n"
            'pptop_region_end("new"); }'
        )
        program = self.compile("c++", source, "-x", "c++", *LINK)
        for allocator in ("", ":libjemalloc.so.2"):
            # Through a shell, so that pptop itself keeps its own allocator.
            shell = ["sh", "-c", f'LD_PRELOAD=$LD_PRELOAD{allocator} exec "$0"']
            region = self.means(self.stat([*shell, *program], "--alloc"), "region", "new")
            self.assertEqual((region["allocations"], region["allocated-bytes"]), (70, 2100))

    def test_boehm_counts_and_keeps_the_programs_hook(self):
        report = self.stat(self.compile("cc", ROOT / "tests/workloads/boehm.c", "-x", "c", "-lgc"))
        own, hooked, kept, descriptors = map(int, self.done.out.split())
        self.assertEqual(descriptors, 3)
        gc, total = (self.means(report, kind)["task-clock"] for kind in ("gc", "total"))
        self.assertTrue(0.02 * total < gc < total, (gc, total))
        self.assertGreater(own, 5)
        self.assertEqual((self.means(report, "gc")["calls"], hooked, kept), (own, own, 1))

    def test_cpython(self):
        code = """import gc, os, pptop
def count(): return sum(generation["collections"] for generation in gc.get_stats())
before = count(); gc.enable()
with pptop.region("cycles", units=7): kept = [[[]] for _ in range(50000)]
gc.disable(); print(count() - before, flush=True); os._exit(0)"""
        environment = os.environ | {
            "PYTHONPATH": str(ROOT / "examples"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        report = self.stat(
            [sys.executable, "-c", "import gc; gc.disable()\n" + code], env=environment
        )
        self.assertGreater(int(self.done.out), 20)
        self.assertEqual(self.means(report, "gc")["calls"], int(self.done.out))
        self.assertEqual(self.means(report, "region", "cycles")["units"], 7)

    def test_sbcl(self):
        form = '(progn (pptop:with-region ("three" :units 9) (dotimes (i 3) (sb-ext:gc))))'
        lisp = ["sbcl", "--noinform", "--non-interactive", "--load", ROOT / "examples/pptop.lisp"]
        report = self.stat([*lisp, "--eval", form])
        self.assertEqual(self.means(report, "gc")["calls"], 3)
        self.assertEqual(self.means(report, "region", "three")["units"], 9)

    def test_an_allocating_jvm_has_a_gc_share_and_an_idle_one_has_not(self):
        subprocess.run(
            ["javac", "-d", self.folder, ROOT / "tests/workloads/Garbage.java"], check=True
        )
        shares = []
        for rounds in ("0", "5000000"):
            report = self.stat(["java", "-Xmx64m", "-XX:+UseParallelGC", "Garbage", rounds])
            gc = self.means(report, "gc")
            self.assertIsNone(gc.get("calls"))
            shares.append(gc["task-clock"] / self.means(report, "total")["task-clock"])
        self.assertLess(shares[0], 0.05)
        self.assertGreater(shares[1], 0.15)


class LoadedOnlyWhereNeeded(Marked):
    """stat looks at the command to decide whether to preload libpptop."""

    def script(self, name, text):
        (self.folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.folder / name).chmod(0o755)
        return [f"./{name}"]

    def hidden(self, command):
        """The command, in a form that no look at it can see through."""
        encoded = shlex.join(map(str, command)).encode().hex().upper()
        return ["sh", "-c", f'eval "$(echo {encoded} | basenc --base16 -d)"']

    def test_totals_are_as_without_the_library(self):
        loop = self.script("loop", "for i in $(seq 30); do /bin/true; done; echo ${LD_PRELOAD:-no}")
        for command, spawned in ((["true"], 0), (loop, 31)):
            plain, default = (
                self.means(self.stat(command, *FAULTS, "-r", "5", *more), "total")
                for more in (["--no-preload"], [])
            )
            self.assert_near(default["page-faults"], plain["page-faults"], 3 + spawned)
            self.assertEqual(default["threads-spawned"], spawned)
        self.assertEqual(self.done.out, "no\n" * 5)

    def test_a_program_that_is_linked_with_another_libpptop(self):
        stub = self.folder / "stub.c"
        names = ("region_begin", "region_end", "region_units", "gc_begin", "gc_end")
        stub.write_text("".join(f"void pptop_{name}(void) {{}}" for name in names))
        library = self.folder / "libpptop.so.0"
        subprocess.run(
            ["cc", "-shared", "-Wl,-soname,libpptop.so.0", "-o", library, stub], check=True
        )
        self.compile("cc", Languages.EXAMPLE, "-x", "c", LINK[0], "-x", "none", library)
        self.script("inner", 'LD_LIBRARY_PATH=. "$(dirname "$0")/program"')
        runtime = [sys.executable, "-c", "import subprocess; subprocess.run(['./outer'])"]
        for command in (self.script("outer", "nice ./inner"), runtime):
            self.assertEqual(self.means(self.stat(command), "gc")["calls"], 10)

    def test_a_marked_program_needs_no_preload(self):
        report = self.stat(self.hidden(workload("nested", "marked")), *FAULTS)
        self.assert_near(self.means(report, "region", "outer/inner")["page-faults"], 3000, 30)
        self.assert_near(self.means(report, "gc")["page-faults"], 3000, 9)

    def test_nor_does_the_python_example(self):
        code = (
            "import os, pptop\nwith pptop.region('r', units=7): print('LD_PRELOAD' in os.environ)"
        )
        command = ["env", f"PYTHONPATH={ROOT}/examples", sys.executable, "-Bc", code]
        self.assertEqual(self.means(self.stat(self.hidden(command)), "region", "r")["units"], 7)
        self.assertEqual(self.done.out, "False\n")

    def test_python_is_preloaded_since_any_module_may_look_the_markers_up(self):
        (self.folder / "package").mkdir()
        (self.folder / "package/__main__.py").write_text(
            "import ctypes\nloaded = ctypes.PyDLL(None)\n"
            "loaded.pptop_gc_begin(); loaded.pptop_gc_end()"
        )
        report = self.stat([sys.executable, "-Bm", "package"])
        self.assertEqual(self.means(report, "gc")["calls"], 1)

    def test_a_program_that_the_scan_missed_is_named(self):
        self.stat(self.hidden([sys.executable, "-c", "import time; time.sleep(1)"]))
        self.assertRegex(self.done.err, r"python\S* ran without libpptop.*add --per-thread")

    def test_collector_threads_are_found_from_outside(self):
        script = "threads=1 [ name=ZDirector touch=600 say=ready wait ] join"
        command = self.hidden(workload(script))
        pptop = self.start([PPTOP, "stat", *FAULTS, "-o", self.export, "--", *command])
        self.assertEqual(pptop.stdout.readline(), "ready\n")
        maps = Path(f"/proc/{pptop.pid}/maps")
        rings = os.sysconf("SC_NPROCESSORS_CONF") + 2  # those that count births, and two threads'
        wait_until(lambda: maps.read_text().count("[perf_event]") >= rings, "a ring for it")
        self.finish(pptop, feed="\n")
        (gc,) = (row for row in of_kind(self.rows(), "gc") if row["measure"] == "page-faults")
        self.assert_near(gc["mean"], 600, 30)


class CollectorThreads(Marked):
    def test_patterns_of_the_configuration_work_when_attached(self):
        (self.folder / "own.ini").write_text("[collector own]\nthreads = sweeper-*\n")
        script = "threads=1 [ name=sweeper-% say=ready wait touch=600 ] join touch=900"
        rows = self.watch(script, *FAULTS, "--config", "own.ini")
        self.assert_near(column_sum(of_kind(rows, "gc"), "page-faults"), 600, 30)
        self.assert_near(column_sum(of_kind(rows, "mutator"), "page-faults"), 900, 30)


class Allocations(Marked):
    def test_known_allocations_are_exact(self):
        rows = self.launch("heap", "--alloc", program="marked")
        self.assertEqual(self.region_sum(rows, "allocate", "allocations"), 1003)
        self.assertEqual(self.region_sum(rows, "allocate", "allocated-bytes"), 105_000)
        self.assertEqual(thread_totals(rows, "allocations")["allocator"], 1003)
        self.assertEqual(thread_totals(rows, "allocated-bytes")["allocator"], 105_000)
        self.assert_near(column_sum(of_kind(rows, "total"), "peak-live-bytes"), 50e6, 20e3)

    def test_a_static_program_has_none_rather_than_zero(self):
        rows = self.launch("sleep=1", "--alloc", "-I", "60s", program="workload-static")
        self.assertEqual({row["allocations"] for row in rows}, {""})

    def test_an_exec_into_a_static_program_ends_the_count(self):
        rows = self.launch(f"exec {workload('', 'workload-static')[0]}", "--alloc", "-I", "60s")
        self.assertEqual({row["allocations"] for row in rows}, {""})

    def test_off_it_is_not_loaded(self):
        self.assertEqual(self.pptop("-b", "--", "printenv", "LD_PRELOAD").out.count(".so"), 1)

    def test_it_needs_a_launch(self):
        target = self.target("say=ready park")
        self.assertIn("launch the program", self.pptop("--alloc", "-p", target.pid, status=2).err)
