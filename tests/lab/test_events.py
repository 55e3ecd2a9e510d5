"""Event names, planning, PAPI and permissions, on the emulated PMU."""

import re

from harness import column_sum, of_kind, thread_totals
from lab_harness import LabCase

CSV = "pptop -b --format csv -o - -I 10s"
LOOP = "workload loop=10000000"
THREADS = " ".join(
    f"threads=1 [ name={name} sleep=200 loop={count} ]"
    for name, count in [("short", 5000000), ("long", 15000000)]
)
TEN_PRESETS = "TOT_INS TOT_CYC BR_INS BR_MSP LD_INS SR_INS L1_DCM L1_ICM L2_DCM FP_INS"
PRESETS = ",".join(f"PAPI_{name}" for name in TEN_PRESETS.split())
SPELLINGS = [
    "r8:u",
    "armv8_pmuv3/inst_retired/u",
    "INST_RETIRED:u",
    "arm_ac57::inst_retired:u",
    "by_terms",
]
TYPED = ",".join([*SPELLINGS[:-1], "armv8_pmuv3/event=0x8,name=by_terms/u"])
NINE = ",".join(["instructions:u"] * 9)
# Pinned, these four take their counters before anything of pptop's.
HOLDING_FOUR = "perf stat -a -o /dev/null -e r8:D,r8:D,r8:D,r8:D --"


def as_user(level, command):
    return f"""echo {level} >/proc/sys/kernel/perf_event_paranoid; su user -c '{command}'
        status=$?; echo 2 >/proc/sys/kernel/perf_event_paranoid; exit $status"""


def copies(name, count):
    return [name, *(f"{name}#{copy}" for copy in range(2, count + 1))]


class Events(LabCase):
    commands = {
        "spellings": f"{CSV} -e {TYPED} -- {LOOP}",
        "tracepoint": f"""mount -t tracefs tracefs /sys/kernel/tracing
            {CSV} -e SYSCALLS:sys_enter_getsid -- probed 777""",
        "tracepoint_user": f"su user -c '{CSV} -e sched:sched_switch -- true'",
        "large": f"{CSV} -e '{{{NINE}}}' -- workload loop=100000000",
        "starved": f"""{HOLDING_FOUR} sh -c "pptop doctor >&2
            {CSV} -e '{{r8,r8,r8,r8}}:u' -- workload loop=100000000" """,
        "crossed": f"{CSV} -e '{{cycles:u}},{{instructions:u}}' -- {LOOP}",
        "list": "su user -c 'pptop list'",
        "papi": f"{CSV} -e papi_tot_ins:u,PAPI_TOT_CYC:u -- workload {THREADS} join",
        "papi_user": f"su user -c '{CSV} --backend papi -e instructions,cycles -- {LOOP}'",
        "papi_modes": f"{CSV} -e PAPI_TOT_INS:u,instructions:k,PAPI_TOT_CYC:k -- {LOOP}",
        "papi_many": f"{CSV} -I 50 -e {PRESETS} -- workload loop=200000000",
        **{f"doctor{level}": as_user(level, "pptop doctor") for level in (1, 2, 3)},
        "kernel_allowed": as_user(1, f"{CSV} -e instructions:k -- {LOOP}"),
        "kernel_refused": as_user(2, f"{CSV} -e instructions:k -- {LOOP}"),
        "auto": as_user(3, f"{CSV} -- workload touch=1000"),
        "perf_refused": as_user(3, f"{CSV} --backend perf -- true"),
        "papi_refused": as_user(3, f"{CSV} --backend papi -- true"),
    }

    def thread(self, key):
        (row,) = of_kind(self.result(key).rows(), "thread")
        return row

    def test_every_spelling_counts_the_same_instructions(self):
        row = self.thread("spellings")
        self.assertEqual(len({row[name] for name in SPELLINGS}), 1, row)
        self.assert_within(row["r8:u"], 20e6, 0.02)

    def test_tracepoint(self):
        self.assertEqual(self.thread("tracepoint")["SYSCALLS:sys_enter_getsid"], "777")
        self.assertIn("use sudo", self.result("tracepoint_user", 2).err)

    def test_a_group_that_is_too_large_is_split(self):
        self.assertIn("split into 2 groups", self.result("large").err)
        for name in copies("instructions:u", 9):
            self.assert_within(self.thread("large")[name], 200e6, 0.05)

    def test_a_group_that_would_never_run_is_split(self):
        self.assertIn("split into 2 groups", self.result("starved").err)
        self.assertRegex(self.result("starved").err, r"! counters +3 of 7 are free")
        for name in copies("r8", 4):
            self.assert_within(self.thread("starved")[name], 200e6, 0.05)

    def test_a_ratio_across_groups_is_pointed_out(self):
        self.assertIn("operands of ipc are in different groups", self.result("crossed").err)

    def test_list_tries_each_name(self):
        text = self.result("list").out
        for line in [
            r"instructions +user mode",
            r"cache-misses +no \[1\]",
            r"armv8_pmuv3/inst_retired/ +user mode",
            r"arm_ac57::INST_RETIRED +user mode",
            r"PAPI_TOT_INS +user mode",
            r"PAPI_L3_TCM +no",
            r"ipc +yes",
            r"\[1\] not supported by this processor",
        ]:
            self.assertRegex(text, re.compile(f"^{line}", re.MULTILINE))

    def test_papi_has_the_final_counts_of_late_threads(self):
        totals = thread_totals(self.result("papi").rows(), "papi_tot_ins:u")
        self.assert_within(totals["short"], 10e6, 0.02)
        self.assert_within(totals["long"], 30e6, 0.02)

    def test_papi_serves_generic_names_and_says_when_it_narrows(self):
        self.assertIn("user mode only for instructions, cycles", self.result("papi_user").err)
        self.assert_within(self.thread("papi_user")["instructions"], 20e6, 0.02)
        self.assert_within(self.thread("papi_user")["ipc"], 0.5, 0.02)

    def test_papi_never_counts_in_other_modes_than_asked(self):
        row = self.thread("papi_modes")
        self.assert_within(row["PAPI_TOT_INS:u"], 20e6, 0.02)
        self.assertLess(0, float(row["instructions:k"]))
        self.assertLess(float(row["instructions:k"]), 15e6)
        self.assertEqual(row["PAPI_TOT_CYC:k"], "")
        self.assertIn("in the same modes", self.result("papi_modes").err)

    def test_papi_multiplexes_without_a_running_time(self):
        result = self.result("papi_many")
        threads = of_kind(result.rows(), "thread")
        self.assertIn("PAPI multiplexes", result.err)
        self.assert_within(column_sum(threads, "PAPI_TOT_INS"), 400e6, 0.1)
        self.assertEqual({row["PAPI_TOT_INS_running_pct"] for row in result.rows()}, {""})
        self.assertGreater(min(float(row["PAPI_TOT_INS"] or 1) for row in threads), 0)

    def test_doctor_at_each_level(self):
        one, two, three = (self.result(f"doctor{level}").out for level in (1, 2, 3))
        self.assertRegex(one, r"  perf_event_paranoid +1: this user can count in user and kernel")
        self.assertRegex(two, r"! perf_event_paranoid +2: .*\n +fix: .*perf_event_paranoid=1")
        self.assertRegex(three, r"! perf_event_paranoid +3: .*\n +fix: .*perf_event_paranoid=2")
        self.assertRegex(three, r"! PAPI +PAPI's perf_event component is disabled: .*paranoid")
        for text in (one, two):
            self.assertRegex(text, r"counters +7 events fit")
            self.assertRegex(text, r"armv8_pmuv3 \(core\)")

    def test_the_remedy_for_kernel_mode_works(self):
        self.assertEqual(self.thread("kernel_refused")["instructions:k"], "")
        self.assertIn("perf_event_paranoid=1", self.result("kernel_refused").err)
        self.assertGreater(float(self.thread("kernel_allowed")["instructions:k"]), 0)

    def test_auto_falls_back_to_proc_in_one_line(self):
        (line,) = (text for text in self.result("auto").err.splitlines() if "perf_event" in text)
        self.assertRegex(line, r"using /proc.*sudo sysctl kernel.perf_event_paranoid=2")
        self.assert_within(self.thread("auto")["minor-faults"], 1100, 0.1)

    def test_a_named_backend_does_not_fall_back(self):
        self.assertIn("perf_event_paranoid=2", self.result("perf_refused", 125).err)
        self.assertRegex(self.result("papi_refused", 125).err, r"disabled: .*paranoid")
