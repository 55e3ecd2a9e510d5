"""Where the threads' time went, on programs whose waits are known."""

import os
import signal
import unittest

from harness import AS_USER, ONE_PROCESSOR, Case, column_sum, of_kind, parse_csv, workload

KINDS = ["lock", "disk", "network", "pipe", "child", "sleep", "idle", "other"]


def blocked(rows, name):
    """Each kind's share of the blocked time of the threads with that name."""
    own = [row for row in of_kind(rows, "thread") if row["name"] == name]
    times = {kind: column_sum(own, f"{kind}-wait") for kind in KINDS}
    return {kind: ns / sum(times.values()) for kind, ns in times.items()}


class Waits(Case):
    def scene(self, script, before=()):
        """Starts it as an ordinary user, and keeps what it prints before it is ready."""
        self.said = {}
        process = self.start([*AS_USER, *before, *workload(script, "waiting")])
        while (line := process.stdout.readline().split()) != ["ready"]:
            self.said[line[0]] = line[1]
        return process

    def sample(self, target, *options, intervals=3):
        self.recording = self.folder / "waits.rec"
        options = ["--view", "waits", "-I", "150", "-n", intervals, *options, "-p", target.pid]
        self.pptop("-b", "-o", self.export, "--record", self.recording, *options, before=AS_USER)
        return self.rows()

    def recorded(self, record):
        return [row for row in parse_csv(self.recording.read_text()) if row["record"] == record]

    def phrases(self):
        return {f"{row['key']} {row['text'].strip(chr(39))}" for row in self.recorded("wait")}

    def assert_mostly(self, rows, expected, least=0.6):
        for name, kind in expected.items():
            with self.subTest(name):
                self.assertGreater(blocked(rows, name)[kind], least, blocked(rows, name))

    def assert_parts_add_up(self, rows):
        for row in of_kind(rows, "thread"):
            interval = float(row["interval"])
            waited = sum(float(row[f"{kind}-wait"]) for kind in KINDS)
            ran = float(row["cpu_pct"]) / 100 * interval
            parts = ran + (waited + float(row["run-queue-wait"])) / 1e9
            self.assert_near(parts, max(interval, ran), 0.0011)

    def test_locks_are_named_and_an_idle_pool_is_idle(self):
        target = self.scene("locks")
        for backend in ("auto", "proc"):
            rows = self.sample(target, "--backend", backend)
            self.assert_mostly(rows, {"teller": "lock", "indexer": "lock"}, 0.5)
            self.assertEqual(blocked(rows, "pool")["idle"], 1)
            self.assertEqual({row["flags"] for row in of_kind(rows, "thread")}, {"sampled"})
            self.assert_parts_add_up(rows)
        self.assertIn("waiting for the mutex ledger_lock", self.phrases())
        self.assertIn("waiting for the read-write lock index_lock", self.phrases())
        self.assertIn("post_entry", [row["text"] for row in self.recorded("symbol")])
        tellers = {row["tid"] for row in rows if row["name"] == "teller"}
        held = [row for row in self.recorded("blocked") if row["tid"]]
        self.assertLessEqual({row["tid"] for row in held}, tellers)
        sleeps = {row["id"] for row in self.recorded("wait") if row["key"] == "sleeping"}
        self.assertTrue(sleeps & {row["ppid"] for row in held})

    def test_a_semaphore_is_a_lock_only_if_its_threads_take_turns(self):
        rows = self.sample(self.scene("semaphore"), "-I", "400", intervals=2)
        self.assertGreater(blocked(rows, "taker")["lock"], 0.3)
        self.assertEqual(blocked(self.sample(self.scene("queue")), "consumer")["lock"], 0)

    def test_a_reply_is_told_from_a_request(self):
        rows = self.sample(self.scene("sockets"))
        waiting = ["client", "unix-client", "awaiting-loop", "sender"]
        resting = ["handler", "unix-handler", "resting-loop", "acceptor"]
        self.assert_mostly(rows, dict.fromkeys(waiting, "network") | dict.fromkeys(resting, "idle"))
        self.assert_mostly(rows, {"poller": "network"}, 0.3)
        self.assertIn(f"waiting for a reply from 127.0.0.1:{self.said['port']}", self.phrases())

    def test_pipes_children_and_file_locks_are_named_and_replayed(self):
        rows = self.sample(self.scene("others locked"), "-e", "rss", intervals=4)
        kinds = {"pipe-reader": "pipe", "pipe-writer": "pipe", "parent": "child", "joiner": "child"}
        self.assert_mostly(rows, kinds | {"sleeper": "sleep", "file-locker": "lock"})
        child = f"slow-child ({self.said['child']})"
        for phrase in ("waiting on a pipe from", "waiting for room in a pipe to"):
            self.assertIn(f"{phrase} {child}", self.phrases())
        self.assertIn(f"waiting for the child {child}", self.phrases())
        self.assertIn(f"waiting for a lock on {self.folder}/locked", self.phrases())
        self.assertEqual(
            self.pptop("replay", "-b", "--format", "csv", self.recording).out,
            self.export.read_text(),
        )
        # A thread that stays in its wait takes no room.
        last = self.recorded("frame")[-1]["time_ns"]
        self.assertLess(sum(row["time_ns"] == last for row in self.recorded("blocked")), 20)
        sizes = [float(row["rss"]) for row in rows if row["name"] == "waiting"]
        self.assertTrue(all(500e3 < size < 50e6 for size in sizes) and len(sizes) == 4, sizes)

    def test_time_on_the_run_queue_is_never_blocked_time(self):
        rows = self.sample(self.scene("spin 3", ONE_PROCESSOR), "-I", "20", intervals=12)
        self.assert_parts_add_up(rows)
        spinners = [row for row in rows if row["name"] == "spinner"]
        self.assertEqual(sum(column_sum(spinners, f"{kind}-wait") for kind in KINDS), 0)

    def test_a_stopped_program_is_not_idle(self):
        target = self.scene("queue")
        target.send_signal(signal.SIGSTOP)
        os.waitpid(target.pid, os.WUNTRACED)
        self.assertEqual(blocked(self.sample(target, intervals=1), "pool")["other"], 1)

    def test_a_users_rule_decides(self):
        config = self.folder / "rules.ini"
        config.write_text("[wait mine]\nframes = idle_on_condition\nkind = network\n")
        rows = self.sample(self.scene("spin 0"), "--config", config, intervals=1)
        self.assertEqual(blocked(rows, "pool")["network"], 1)

    def test_stat_takes_a_change_to_a_built_in_rule(self):
        config = self.folder / "rules.ini"
        config.write_text("[wait sleep]\nkind = disk\n")
        options = ["--format", "csv", "-o", self.export, "-e", "disk-wait,child-wait"]
        self.pptop("stat", *options, "--config", config, "--", "sh", "-c", "sleep 0.3; :")
        means = {row["measure"]: float(row["mean"]) for row in self.rows() if row["mean"]}
        self.assertGreater(means["disk-wait"], 0.2e9)
        self.assertGreater(means["child-wait"], 0.2e9)

    def test_stat_counts_waits_and_sizes(self):
        command = "sleep 0.3; :"
        options = ["--format", "csv", "-o", self.export, "-e", "sleep-wait,child-wait,rss"]
        self.pptop("stat", *options, "--", "sh", "-c", command)
        rows = {row["measure"]: row for row in self.rows()}
        for event in ("sleep-wait", "child-wait"):
            self.assertEqual(rows[event]["state"], "sampled")
            self.assertGreater(float(rows[event]["mean"]), 0.2e9)
            self.assertLess(float(rows[event]["mean"]), float(rows["real-time"]["mean"]) + 0.05e9)
        self.assertTrue(500e3 < float(rows["rss"]["mean"]) < 50e6, rows["rss"])


if __name__ == "__main__":
    unittest.main()
