"""pptop why on a planted program for every cause, as an ordinary user."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import AS_USER, IS_ROOT, ONE_PROCESSOR, PPTOP, ROOT, Case, parse_csv, workload

# Other tests may be running, and would rightly be found as the cause.
# Sessions share the processors equally, whatever their threads' priorities, unless one is raised.
RAISE = '{ echo -15 >/proc/self/autogroup; } 2>/dev/null; exec nice -n -15 "$@"'
FAVOURED = (["setsid", "sh", "-c", RAISE, "sh"] if IS_ROOT else []) + AS_USER
OF_THE_MACHINE = ("contention", "steal", "quota")

# The scene of tests/workloads/slow.c: the cause, the threads, and what its detail must hold.
WAITING = {
    "idle": ("idle", "pool", "% of one processor"),
    "lock": ("lock", "teller", r"^ledger_lock in post_entry .*holder is mostly sleeping"),
    "deadlock": ("lock", "teller-", r"_lock in take_both .*a deadlock"),
    "flock": ("lock", "spooler", r"/spool\.lock in hold_file"),
    "network": ("network", "client", r"^127\.0\.0\.1:\d+ in ask"),
    "pipe": ("pipe", "consumer", r"^upstream \(\d+\)"),
    "child": ("child", "spawner", r"^helper \(\d+\).*The child is mostly sleeping"),
    "sleep": ("sleep", "retrier", "in back_off"),
}
IN_TURNS = {
    "semaphore": ("lock", "guest", r"^gate in pass_gate"),
    "condition": ("lock", "guest", r"^slot_free\S* in use_slot"),
}
RUNNING = {
    "cpu": ("cpu", "hot", r"^crunch \(slow\.c:\d+\) < compute"),
    "library": ("cpu", "hot", r"^(.*memset|libc).* < wipe_block \(slow\.c"),
    "gc": ("gc", "GC Thread#0", "of the CPU time"),
}
ON_A_DISK = {
    "disk": ("disk", "writer", "/journal in sync_journal"),
    "paging": ("paging", "reader", r"/table; [1-9]\d* major"),
}

UNIX_CLIENT = """import socket, sys, threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
with socket.socket(socket.AF_UNIX) as server:
    server.connect(sys.argv[1])
    server.settimeout(60)
    while server.send(b"?") and server.recv(1): pass"""


class Why(Case):
    def plant(self, scene, before=FAVOURED):
        target = self.start([*before, *workload(scene, "slow")])
        self.assertEqual(target.stdout.readline(), "ready\n")
        return target

    def ask(self, target, *options, time="1s"):
        return self.start([*FAVOURED, PPTOP, "why", "--timeout", time, *options, "-p", target.pid])

    def check(self, scenes, *options):
        targets = {scene: self.plant(scene) for scene in scenes}
        asked = {scene: self.ask(targets[scene], "--format", "csv", *options) for scene in scenes}
        for scene, (cause, name, detail) in scenes.items():
            with self.subTest(scene):
                out = self.finish(asked[scene]).out
                self.assertTrue(out.startswith("rank,cause,pid,tid,name,share_pct,detail\n"))
                first = next(row for row in parse_csv(out) if row["cause"] not in OF_THE_MACHINE)
                self.assertEqual(
                    (first["cause"], int(first["pid"])), (cause, targets[scene].pid), out
                )
                self.assertTrue(first["name"].startswith(name), out)
                self.assertRegex(first["detail"], detail)
        for target in targets.values():
            target.kill()

    def test_waiting(self):
        self.check(WAITING)

    def test_locks_that_block_as_queues_do(self):
        self.check(IN_TURNS)

    def test_a_unix_socket_behind_poll(self):
        server = socket.create_server(str(self.folder / "socket"), family=socket.AF_UNIX)
        self.addCleanup(server.close)
        client = self.start([sys.executable, "-c", UNIX_CLIENT, self.folder / "socket"])
        with server.accept()[0] as connection:
            asked = self.start([PPTOP, "why", "--timeout", "700ms", "-p", client.pid])
            while asked.poll() is None:
                connection.recv(1)
                time.sleep(0.03)
                connection.send(b"!")
        self.assertRegex(self.finish(asked).out, r"\d +network .* from .*/socket")

    def test_running(self):
        self.check(RUNNING)

    def test_a_disk(self):
        self.folder = Path(tempfile.mkdtemp(prefix="pptop-test-", dir="/var/tmp"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.folder.chmod(0o777)
        if subprocess.check_output(["stat", "-fc%T", self.folder]) == b"tmpfs\n":
            self.skipTest("/var/tmp is in memory")
        self.check(ON_A_DISK)

    def test_without_counters(self):
        self.check({scene: WAITING[scene] for scene in ("idle", "lock")}, "--backend", "proc")

    def test_contention_names_the_rival_and_the_mask_also_in_the_recording(self):
        rival = shutil.copy(workload("", "slow")[0], self.folder / "rival")
        for _ in range(2):
            self.start([*ONE_PROCESSOR, *FAVOURED, rival, "cpu"])
        target = self.plant("cpu", [*ONE_PROCESSOR, *FAVOURED])
        live = self.finish(self.ask(target, "--record", "run.rec", "-o", "live.json", "-o", "-"))
        self.assertRegex(
            live.out, r"\n1 +contention +hot spends \d+% .*\n.*processors: .*rival \d+%"
        )
        if len(os.sched_getaffinity(0)) > 1:
            self.assertIn(f"affinity mask allows only processor {ONE_PROCESSOR[-1]} of", live.out)
        self.assertEqual(self.pptop("why", "run.rec").out, live.out)
        played = json.loads(self.pptop("why", "--format", "json", "run.rec").out)
        self.assertEqual(
            played["rows"], json.loads((self.folder / "live.json").read_text())["rows"]
        )

    def test_a_launch_reports_on_standard_error_and_keeps_the_status(self):
        script = "flock held sleep 0.8 & until ! flock -n held true; do :; done; flock held echo hi"
        done = self.pptop(
            "why", "--record", "run.rec", "--", "sh", "-c", f"{script}; exit 3", status=3
        )
        self.assertEqual(done.out, "hi\n")
        self.assertRegex(done.err, r"\d +lock +flock .* waiting for a lock on .*/held")
        self.assertRegex(done.err, r"Its holder is mostly the process (flock|sleep) ")
        self.assertTrue(done.err.endswith(self.pptop("why", "run.rec").out))

    def test_a_recording_without_waits_says_what_it_cannot_tell(self):
        out = self.pptop("why", ROOT / "tests/data/version1.rec").out
        self.assertIn("Waits were not sampled", out)
        self.assertNotRegex(out, r"Not the cause|\d +idle")

    def test_a_name_stays_text(self):
        target = self.target("name==1+1\x1b[2J say=ready sleep=60000", AS_USER)
        text = self.finish(self.ask(target, "-o", self.export, "-o", "-", time="200ms")).out
        self.assertNotIn("\x1b", text)
        self.assertEqual(self.rows()[0]["name"], "'=1+1?[2J")
