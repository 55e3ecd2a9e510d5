"""-a and --name when pids wrap around. Each test sets the next pid of its own PID namespace."""

import contextlib
import os
import signal
import subprocess

from harness import Case, column_sum, known_sum, wait_until
from pid_namespace import child_of, interrupt, open_namespace

PID = 500
OPTIONS = ["-I", "20", "-e", "minor-faults"]


class ReusedPids(Case):
    def setUp(self):
        super().setUp()
        self.inside = open_namespace(self)
        self.target("name=service say=ready park", self.inside)

    def set_last_pid(self, pid):
        command = f"echo {pid} >/proc/sys/kernel/ns_last_pid"
        subprocess.run([*self.inside, "sh", "-c", command], check=True)

    def start_with_pid(self, script):
        self.set_last_pid(PID - 1)
        return self.target(script, self.inside)

    @contextlib.contextmanager
    def between_ticks(self, pptop):
        os.kill(child_of(pptop), signal.SIGSTOP)
        wait_until(lambda: os.waitid(os.P_PID, pptop.pid, os.WSTOPPED | os.WNOHANG), "a stop")
        yield
        # nsenter stops when its child does, and continues it in turn.
        pptop.send_signal(signal.SIGCONT)

    def rows_of(self, pptop, name):
        wait_until(lambda: f",{name}," in self.export.read_text(), f"a row for {name}")
        interrupt(self, pptop)
        rows = [row for row in self.rows() if row["name"] == name]
        self.assertEqual({row["pid"] for row in rows}, {str(PID)})
        return rows

    def check_reuse(self, options, is_end_seen):
        old = self.start_with_pid("name=service-old touch=5000 say=ready wait")
        self.set_last_pid(PID + 100)
        pptop = self.attach(*options, *OPTIONS, before=self.inside)
        if is_end_seen:
            self.finish(old)
            self.await_intervals(pptop, 3)
        with self.between_ticks(pptop):
            if not is_end_seen:
                self.finish(old)
            self.start_with_pid("name=service-new touch=2000 say=ready park")
        self.assert_near(column_sum(self.rows_of(pptop, "service-new"), "minor-faults"), 2150, 150)

    def test_the_next_process_is_counted_from_its_birth(self):
        self.check_reuse(["-a"], is_end_seen=True)

    def test_so_it_is_if_no_tick_came_between_the_two(self):
        self.check_reuse(["--name", "service"], is_end_seen=False)

    def test_so_it_is_without_rings(self):
        self.check_reuse(["-a", "--backend", "proc"], is_end_seen=False)

    def test_a_process_whose_pid_is_passed_over_is_not_taken_for_a_new_one(self):
        old = self.start_with_pid("name=other touch=5000 say=ready wait name=service-2 say=x park")
        self.set_last_pid(PID - 10)
        pptop = self.attach("--name", "service", *OPTIONS, before=self.inside)
        with self.between_ticks(pptop):
            self.set_last_pid(PID + 10)
            old.stdin.close()
            old.stdout.readline()
        self.assertLess(known_sum(self.rows_of(pptop, "service-2"), "minor-faults"), 100)
