"""Short-lived threads on the emulated PMU, and tids that are reused."""

from harness import column_sum, of_kind, thread_totals
from lab_harness import LabCase

CSV = "pptop -b --format csv -o -"
# What docs/reading.md states: the instructions around a thread's loop that are not its own.
OVERHEAD = 6000
REUSE = "serial=1 [ name=old wait touch=100 ] wait serial=1 [ name=new touch=20 ] say=done wait"


class Threads(LabCase):
    commands = {
        "brief": f"{CSV} -e instructions:u -- workload serial=400 [ name=b-% loop=50000 ]",
        "burst": f"{CSV} -e instructions:u -- workload threads=100 [ name=b-% loop=50000 ] join",
        "papi": f"{CSV} -e PAPI_TOT_INS:u -- workload serial=40 [ name=b-% loop=50000 ]",
        "static": (
            f"{CSV} -e instructions:u -- workload-static serial=1 [ name=s sleep=50 loop=5000000 ]"
        ),
        "reused_unseen": f"""mkfifo /tmp/go /tmp/said
            {CSV} -I 50 -e page-faults >/tmp/rows -- \
                sh -c 'exec workload {REUSE} </tmp/go >/tmp/said' &
            exec 3>/tmp/go 4</tmp/said
            until tid=$(grep -m1 ,old, /tmp/rows | cut -d, -f5); [ "$tid" ]; do sleep 0.05; done
            kill -STOP $!; echo >&3; while [ -d /proc/$tid ]; do :; done
            echo $((tid - 1)) >/proc/sys/kernel/ns_last_pid; echo >&3; read -r <&4
            kill -CONT $!; exec 3>&-; wait $!; cat /tmp/rows""",
        "reused": f"""echo 340 >/proc/sys/kernel/pid_max
            {CSV} -e page-faults -- workload serial=200 [ name=r-% touch=20 ]""",
        "reused_unpreloaded": f"""{CSV} --no-preload -e page-faults -- \
            workload serial=100 [ name=r-% sleep=5 touch=20 ]""",
    }

    def check_exact(self, key, event, threads, overhead):
        totals = thread_totals(self.result(key).rows(), event)
        # The first thread also binds the program's symbols.
        extra = [totals[f"b-{number}"] - 100_000 for number in range(1, threads)]
        self.assertEqual([count for count in extra if not 0 <= count <= overhead], [])

    def test_instructions_of_brief_threads(self):
        self.check_exact("brief", "instructions:u", 400, OVERHEAD)

    def test_instructions_of_threads_born_at_once(self):
        self.check_exact("burst", "instructions:u", 100, 3 * OVERHEAD)

    def test_with_papi(self):
        self.check_exact("papi", "PAPI_TOT_INS:u", 40, OVERHEAD)

    def test_a_static_programs_thread_is_counted_and_marked(self):
        rows = [r for r in of_kind(self.result("static").rows(), "thread") if r["name"] == "s"]
        self.assert_within(column_sum(rows, "instructions:u"), 10e6, 0.02)
        self.assertIn("partial", rows[0]["flags"])

    def test_a_reused_tid_gets_a_row_of_its_own(self):
        for key, count in (("reused", 200), ("reused_unpreloaded", 100)):
            rows = [r for r in of_kind(self.result(key).rows(), "thread") if "exited" in r["flags"]]
            self.assertEqual(len(rows), count + 1)
            self.assertLess(len({row["tid"] for row in rows}), count)
            self.assertEqual(len({row["name"] for row in rows}), count + 1)

    def test_so_it_does_before_pptop_has_seen_its_last_holder_end(self):
        rows = of_kind(self.result("reused_unseen").rows(), "thread")
        ended = [row for row in rows if "exited" in row["flags"] and row["tid"] != row["pid"]]
        old, new = sorted(ended, key=lambda row: row["name"], reverse=True)
        self.assertEqual((old["name"], new["name"], old["tid"]), ("old", "new", new["tid"]))
        self.assertAlmostEqual(float(old["page-faults"]), 115, delta=15)
        self.assertAlmostEqual(float(new["page-faults"]), 35, delta=15)
