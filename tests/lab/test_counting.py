"""Hardware counts of known loops."""

from harness import column_sum, of_kind, thread_totals
from lab_harness import LabCase, host_has_pmu

CSV = "pptop -b --format csv -o - -I 100"
LOOPS = "threads=1 [ name=short loop=10000000 ] threads=1 [ name=long loop=30000000 ] join"
FOUR = "{instructions,cycles,instructions,instructions,instructions}:u"


class KnownLoops(LabCase):
    commands = {
        "launched": f"{CSV} -e instructions:u,cycles:u -- workload {LOOPS}",
        "attached": f"""
            rm -f /tmp/gate.$$ /tmp/rows.$$; mkfifo /tmp/gate.$$
            workload wait {LOOPS} </tmp/gate.$$ & target=$!
            exec 3>/tmp/gate.$$
            {CSV} -e instructions:u,cycles:u -p $target >/tmp/rows.$$ &
            until [ -s /tmp/rows.$$ ]; do sleep 0.05; done
            echo >&3; wait; cat /tmp/rows.$$; rm /tmp/gate.$$ /tmp/rows.$$""",
    }

    def test_each_thread_has_its_own_instructions(self):
        for key in ("launched", "attached"):
            totals = thread_totals(self.result(key).rows(), "instructions:u")
            self.assert_within(totals["short"], 20e6, 0.02)
            self.assert_within(totals["long"], 60e6, 0.02)


if host_has_pmu():

    class KnownLoopsOnThisProcessor(KnownLoops):
        in_lab = False
        # A real processor is through a loop before a late thread's counters are open.
        commands = {
            key: command.replace(" loop=", " sleep=100 loop=")
            for key, command in KnownLoops.commands.items()
        }


class EmulatedPmu(LabCase):
    commands = {
        "ipc": f"{CSV} -e instructions:u,cycles:u -- workload loop=100000000",
        "default": f"su user -c '{CSV} -- workload loop=20000000'",
        "text": "pptop -b -o - -- workload loop=20000000",
        "groups": f"{CSV} -I 10s -e '{FOUR},{FOUR}' -- workload loop=200000000",
        "missing": f"{CSV} -e '{{instructions,cache-misses,cycles}}:u' -- workload loop=10000000",
    }

    def test_ipc(self):
        busy = [r for r in of_kind(self.result("ipc").rows(), "thread") if float(r["cpu_pct"]) > 50]
        self.assertGreater(len(busy), 1)
        for row in busy:
            self.assert_within(row["ipc"], 0.5, 0.02)
            self.assertEqual(row["instructions:u_running_pct"], "100")

    def test_default_view_is_the_hardware_one_without_what_is_missing(self):
        result = self.result("default")
        self.assertLessEqual({"cycles", "instructions", "ipc"}, set(result.rows()[0]))
        self.assertNotIn("cache_miss_pct", result.rows()[0])
        self.assertIn("user mode only for cycles, instructions", result.err)
        self.assertRegex(self.result("text").out, r"CPU% +CYCLES/s +INSN/s +IPC +RUN%")

    def test_two_groups_take_turns_and_are_scaled(self):
        (row,) = of_kind(self.result("groups").rows(), "thread")
        for name in ["instructions", *(f"instructions#{copy}" for copy in range(2, 9))]:
            self.assert_within(row[name], 400e6, 0.02)
            self.assert_within(row[f"{name}_running_pct"], 50, 0.1)

    def test_a_missing_event_stays_empty_and_its_group_goes_on(self):
        result = self.result("missing")
        self.assertEqual(result.err.count("cache-misses"), 1)
        self.assertEqual({row["cache-misses"] for row in result.rows()}, {""})
        threads = of_kind(result.rows(), "thread")
        self.assert_within(column_sum(threads, "instructions"), 20e6, 0.02)
