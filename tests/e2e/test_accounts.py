"""The figures that come from the kernel's accounts, and when those cannot be trusted."""

import json
import os
from pathlib import Path

from harness import IS_ROOT, PPTOP, Case, known_sum, of_kind, thread_totals, workload

# An ordinary user needs a user namespace first.
OWN_PIDS = ["unshare", "-pf"] if IS_ROOT else ["unshare", "-Urpf"]


def accounts(pid):
    """The process's and its reaped children's faults, user time and system time."""
    fields = [int(f) for f in Path(f"/proc/{pid}/stat").read_text().rsplit(")")[1].split()[7:15]]
    tick = 1e9 / os.sysconf("SC_CLK_TCK")
    return sum(fields[:4]), sum(fields[4::2]) * tick, sum(fields[5::2]) * tick


class Totals(Case):
    def check(self, work, *arguments):
        target = self.target(f"say=ready wait {work} say=done wait")
        events = ["-e", "page-faults,user-time,system-time"]
        pptop = self.attach("-I", "50", *events, *arguments, "-p", target.pid)
        before = accounts(target.pid)
        print(file=target.stdin, flush=True)
        self.assertEqual(target.stdout.readline(), "done\n")
        self.await_intervals(pptop, 3)
        faults, user, system = (a - b for a, b in zip(accounts(target.pid), before, strict=True))
        target.stdin.close()
        self.finish(pptop)
        totals = of_kind(self.rows(), "total")
        self.assertGreater(user + system, 180e6)
        self.assert_near(known_sum(totals, "user-time"), user, 40e6)
        self.assert_near(known_sum(totals, "system-time"), system, 40e6)
        self.assert_near(known_sum(totals, "page-faults"), faults, 0.02 * faults)

    def test_short_threads_are_in_the_totals(self):
        self.check("serial=200 [ spin=1 touch=50 ]")

    def test_also_when_no_row_has_them(self):
        self.check("serial=200 [ spin=1 touch=50 ]", "--backend", "proc")

    def test_short_children_are_in_the_totals(self):
        self.check("repeat=40 [ forks=1 [ spin=5 touch=250 ] join ]", "--backend", "proc")

    def test_time_that_live_threads_have_yet_to_show_is_not_counted_twice(self):
        # Each runs for less than a step of /proc, and reports its exact times as it exits.
        script = "threads=60 [ spin=4 sleep=400 ] repeat=6 [ serial=1 [ spin=1 ] sleep=50 ] join"
        totals = of_kind(self.launch(script, "-I", "50", "-e", "user-time,system-time"), "total")
        split = known_sum(totals, "user-time") + known_sum(totals, "system-time")
        self.assert_near(split, 260e6, 70e6)


class Ticks(Case):
    def state_of_kernel_pct(self, script):
        arguments = ["-b", "-I", "60s", "--format", "json", "-M", "kernel_pct", "-o", self.export]
        self.export.unlink(missing_ok=True)
        self.pptop(*arguments, "--", *workload(script))
        total = json.loads(self.export.read_text().splitlines()[-1])
        return total["metrics"]["kernel_pct"]["state"]

    def test_the_split_of_little_time_is_an_estimate(self):
        self.assertEqual(self.state_of_kernel_pct("spin=40"), "scaled")
        self.assertEqual(self.state_of_kernel_pct("spin=520"), "exact")


class Modifiers(Case):
    def test_a_capital_h_is_the_host(self):
        rows = self.launch("touch=500", "-e", "page-faults,page-faults:H,minor-faults:h")
        self.assertGreater(known_sum(of_kind(rows, "total"), "page-faults:H"), 500)
        self.assertEqual(thread_totals(rows, "page-faults:H"), thread_totals(rows, "page-faults"))
        self.assertIn("hypervisor mode only for minor-faults:h", self.done.err)


class ProcOfAnotherNamespace(Case):
    def test_a_launch_does_without_it(self):
        script = "threads=2 [ name=w% touch=300 ] join forks=1 [ name=child ] join"
        rows = self.launch(script, "-e", "page-faults,user-time", before=OWN_PIDS)
        faults = thread_totals(rows, "page-faults")
        self.assertEqual(set(faults), {"workload", "w0", "w1", "child"})
        self.assert_near(faults["w1"], 305, 10)
        self.assertEqual({row["user-time"] for row in rows}, {""})
        self.assertIn("/proc belongs to another PID namespace", self.done.err)

    def test_a_timeout_still_ends_what_the_run_started(self):
        run = "sleep 60 & echo $! >child; wait"
        script = f'"$0" stat --timeout 500ms -- sh -c \'{run}\'; ! kill -0 "$(cat child)"'
        self.finish(self.start([*OWN_PIDS, "sh", "-c", script, PPTOP]))

    def test_what_needs_it_is_refused(self):
        for arguments in ["-p 1", "--backend proc -- true"]:
            command = [*OWN_PIDS, "sh", "-c", f'"$0" -b {arguments}; exit $?', PPTOP]
            self.assertIn("--mount-proc", self.finish(self.start(command), status=125).err)
