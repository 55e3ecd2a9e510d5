"""Targets by name, all processes, lists of pids, command lines, and rows for programs."""

import json
import shutil
import unittest

from harness import (
    AS_USER,
    IS_ROOT,
    Case,
    column_sum,
    known_sum,
    of_kind,
    parse_csv,
    stage,
    wait_until,
    workload,
)
from pid_namespace import interrupt, open_namespace


def named(rows, name):
    return [row for row in rows if row["name"] == name]


class InNamespace(Case):
    def setUp(self):
        super().setUp()
        self.inside = open_namespace(self)

    def test_all_finds_new_processes_and_leaves_itself_out(self):
        old = self.target("name=old touch=900 say=ready wait touch=500 say=done park", self.inside)
        pptop = self.attach("-a", "-I", "20", "-e", "minor-faults", before=self.inside)
        self.target("name=new threads=2 [ touch=1000 ] join touch=3000 say=ready park", self.inside)
        old.stdin.close()
        old.stdout.readline()
        self.await_intervals(pptop, 3)
        interrupt(self, pptop)
        rows = self.rows()
        self.assertEqual({row["kind"] for row in rows} - {"unattributed"}, {"process", "total"})
        self.assertEqual(named(rows, "pptop"), [])
        self.assert_near(column_sum(named(rows, "old"), "minor-faults"), 500, 30)
        self.assertGreaterEqual(column_sum(named(rows, "new")[-1:], "members"), 1)
        self.assert_near(known_sum(of_kind(rows, "total"), "minor-faults"), 5700, 200)

    def test_a_child_of_the_shell_that_became_pptop_is_watched(self):
        script = '"$0" name=kid park >/dev/null 2>&1 & exec "$@"'
        shell = [*self.inside, "sh", "-c", script, *workload("")]
        pptop = self.attach("-a", "-I", "20", before=shell)
        wait_until(lambda: ",kid," in self.export.read_text(), "its row")
        self.assertNotIn(",pptop,", self.export.read_text())
        self.assertIsNone(pptop.poll())

    def test_stat_of_all_processes_counts_its_command(self):
        words = [
            "-a",
            "-e",
            "minor-faults",
            "--format",
            "csv",
            "-o",
            "-",
            *workload("touch=3000"),
        ]
        rows = parse_csv(self.pptop("stat", *words, before=self.inside).out)
        faults = [float(row["mean"]) for row in rows if row["measure"] == "minor-faults"]
        self.assertTrue(faults)
        self.assert_near(faults[0], 3500, 500)

    def test_nothing_is_lost_while_a_running_thread_gets_its_counters(self):
        target = self.target("name=busy say=ready wait touch=30000 say=done park", self.inside)
        pptop = self.attach("-a", "-I", "10", "-e", "minor-faults", before=self.inside)
        target.stdin.close()
        target.stdout.readline()
        interrupt(self, pptop)
        self.assert_near(column_sum(named(self.rows(), "busy"), "minor-faults"), 30000, 20)

    def test_all_keeps_within_few_descriptors(self):
        script = "forks=20 [ threads=10 [ park ] park ] name=busy say=ready wait touch=700 park"
        target = self.target(script, self.inside)
        limit = [*self.inside, "prlimit", "--nofile=48", "--memlock=65536"]
        pptop = self.attach("-a", "-I", "20", "-e", "minor-faults", before=limit)
        wait_until(lambda: self.export.read_text().count(",11,") >= 20, "all the threads")
        target.stdin.close()
        wait_until(lambda: ",busy," in self.export.read_text(), "its row")
        wait_until(lambda: known_sum(named(self.rows()[:-1], "busy"), "minor-faults") > 680, "it")
        self.assertNotIn("descriptors", interrupt(self, pptop).err)
        self.assert_near(column_sum(named(self.rows(), "busy"), "minor-faults"), 700, 30)

    @unittest.skipUnless(IS_ROOT, "it needs two users")
    def test_what_may_not_be_watched_is_one_row(self):
        hidden = self.target("name=root say=ready wait spin=60 say=done park", self.inside)
        as_user = [*self.inside, *AS_USER]
        self.target("name=mine say=ready park", as_user)
        pptop = self.attach("-a", "-I", "20", "-e", "task-clock,minor-faults", before=as_user)
        self.await_intervals(pptop, 2)
        hidden.stdin.close()
        hidden.stdout.readline()
        self.assertIn("may not watch 2 of the processes", interrupt(self, pptop).err)
        rows = named(self.rows(), "(not permitted)")
        self.assertEqual({row["name"] for row in of_kind(self.rows(), "process")}, {"mine"})
        self.assert_task_clock(column_sum(rows, "task-clock") / 1e9, 0.059, 0.075)
        faults = {(row["task-clock"] != "0", row["minor-faults"]) for row in rows}
        self.assertEqual(faults, {(True, ""), (False, "0")})
        refused = self.pptop("-b", "--name", "root", before=as_user, status=125)
        self.assertIn("may not watch", refused.err)

    @unittest.skipUnless(IS_ROOT, "it needs two users")
    def test_proc_shows_other_users_processes(self):
        as_user = [*self.inside, *AS_USER]
        target = self.target("name=root say=ready wait touch=700 say=done park", self.inside)
        options = ["--backend", "proc", "-I", "20", "-e", "minor-faults,read-bytes"]
        pptop = self.attach("-a", *options, "-o", "rows.json", before=as_user)
        target.stdin.close()
        target.stdout.readline()
        self.assertNotIn("may not", interrupt(self, pptop).err)
        self.assert_near(column_sum(named(self.rows(), "root"), "minor-faults"), 700, 30)
        lines = map(json.loads, (self.folder / "rows.json").read_text().splitlines())
        ran = [row for row in named(lines, "root") if row["events"]["minor-faults"]["value"]]
        self.assertEqual({row["events"]["read-bytes"]["state"] for row in ran}, {"denied"})
        refused = self.pptop("-b", "-p", "1", before=as_user, status=125).err
        self.assertIn("--backend proc", refused)
        self.assertNotIn("has only the figures", refused)

    def test_a_name_is_followed_through_a_restart(self):
        program = shutil.copy(stage() / "workload", self.folder / "a-long-name-for-a-service")
        first = self.start([*self.inside, program, "say=ready", "wait"])
        first.stdout.readline()
        self.target("name=other say=ready park", self.inside)
        options = ["-I", "20", "-e", "minor-faults", "--name", "for-a-service$|pptop"]
        pptop = self.attach(*options, before=self.inside)
        self.finish(first)
        self.await_intervals(pptop, 2)
        script = ["wait", "forks=1", "[", "name=child", "touch=800", "park", "]", "park"]
        second = self.start([*self.inside, program, *script])
        wait_until(lambda: len({row["pid"] for row in self.rows()[:-1]}) == 3, "the second")
        second.stdin.close()
        wait_until(lambda: known_sum(named(self.rows()[:-1], "child"), "minor-faults") > 790, "it")
        interrupt(self, pptop)
        threads = of_kind(self.rows(), "thread")
        self.assertEqual({row["name"] for row in threads}, {"a-long-name-for", "child"})
        self.assertEqual(len({row["pid"] for row in threads}), 3)

    def test_every_command_takes_them(self):
        self.target("name=service say=ready park", self.inside)
        for command in ("stat", "profile", "why"):
            for target in (["-a"], ["--name", "^serv"], ["-G", "/"]):
                with self.subTest(command=command, target=target):
                    options = ["--timeout", "20", "--record", "r", *target]
                    self.pptop(command, *options, before=self.inside)
                    self.assertIn(",service\n", (self.folder / "r").read_text())

    def test_why_and_its_replay_are_titled_with_what_was_asked_for(self):
        self.target("name=service forks=1 [ name=child say=ready park ] park", self.inside)
        recording = self.folder / "why.pptop"
        for target, title in (("-a", "all processes"), ("--name=serv", "processes named serv")):
            options = ["--timeout", "20", "--record", recording, target]
            live = self.pptop("why", *options, before=self.inside).out
            for out in (live, self.pptop("why", recording).out):
                self.assertRegex(out, f"^{title}, watched for ")

    def test_errors_say_what_is_near(self):
        self.target("name=service say=ready park", self.inside)
        for options, text in {
            ("--name", "servcie"): "did you mean service?",
            ("--name", "pptop"): "no process has a name that matches",
            ("--name", "("): "not a regular expression",
            ("-G", "/no/such"): "there is no cgroup '/no/such'",
            ("--unit", "no-such"): "no running unit is named",
            ("--container", "no-such"): "not the name",
            ("--unit", "a", "-G", "/"): "only one of",
            ("-a", "-p", "1"): "do not go with",
            ("-a", "--", "true"): "not both",
        }.items():
            self.assertIn(text, self.pptop("-b", *options, before=self.inside, status=2).err)


class Pids(Case):
    def test_as_pidof_and_pgrep_print_them(self):
        pids = [str(self.target("say=ready park").pid) for _ in range(3)]
        for words in (pids, ["\n".join(pids) + "\n"], [",".join(pids[:2]), pids[2]]):
            out = self.pptop("-p", *words, "--format", "csv", "-n", "1", "-I", "10").out
            self.assertEqual([row["pid"] for row in of_kind(parse_csv(out), "thread")], pids)
        self.assertIn(",".join(pids), self.pptop("stat", "--timeout", "10", "-p", *pids).out)

    def test_none_is_an_error_that_says_so(self):
        for command in ([], ["stat"], ["profile"], ["why"]):
            for words in (["-p"], ["-p", ""], ["-p", "--timeout", "1s"], ["--pid"]):
                self.assertIn("found no process", self.pptop(*command, *words, status=2).err)


class CommandLines(Case):
    SECRET = 'say==SECRET,"x"\x1b[2J\n'

    def run_on(self, *options):
        target = self.start([*workload("say=ready park"), self.SECRET])
        target.stdout.readline()
        self.pptop("-I", "10", "-n", "2", "-b", "--record", "r", *options, "-p", target.pid)

    def test_files_lack_them_unless_asked(self):
        self.run_on("-o", "a.csv", "-o", "a.json", "-o", "a.txt", "-o", "a.prom")
        for file in self.folder.iterdir():
            self.assertNotIn("SECRET", file.read_text(), file.name)

    def test_they_are_the_last_column_and_stay_text(self):
        self.run_on("--cmdline", "-o", self.export, "-o", "a.json")
        expected = f'{stage()}/workload say=ready park say==SECRET,"x"?[2J'
        replay = ["replay", "-b", "--format", "csv", "r"]
        for text in (
            self.export.read_text(),
            self.pptop(*replay, "--cmdline", "--by", "process").out,
            self.pptop(*replay, "--cmdline", "--summary").out,
        ):
            rows = parse_csv(text)
            self.assertEqual(list(rows[0].items())[-1], ("cmdline", expected))
            self.assertEqual(rows[-1]["cmdline"], "")
        first = json.loads((self.folder / "a.json").read_text().splitlines()[0])
        self.assertEqual(first["cmdline"], expected)
        self.assertNotIn("SECRET", self.pptop(*replay).out)

    def test_an_exec_changes_it(self):
        script = "say=ready wait exec sleep 600"
        target = self.target(script)
        pptop = self.attach("-I", "10", "--cmdline", "-p", target.pid)
        target.stdin.close()
        wait_until(lambda: ",sleep 600\n" in self.export.read_text(), "the new one")
        self.assertTrue(self.rows()[0]["cmdline"].endswith(script))
        pptop.terminate()

    def test_a_launch_has_those_of_its_briefest_programs(self):
        script = "for n in 1 2 3; do /bin/echo $n; done"
        self.pptop("-b", "-I", "60s", "--cmdline", "-o", self.export, "--", "sh", "-c", script)
        lines = [row["cmdline"] for row in named(self.rows(), "echo")]
        self.assertEqual(lines, [f"/bin/echo {n}" for n in (1, 2, 3)])


class Roles(Case):
    def test_a_servers_processes_fold_by_role_and_no_title_is_written(self):
        titles = ["postgres: checkpointer", *(f"postgres: SECRET{n} db [local] idle" for n in "12")]
        pids = []
        for title in [*titles, "postgres -D SECRET"]:
            command = workload("name=postgres say=ready park")
            target = self.start(["bash", "-c", 'exec -a "$0" "$@"', title, *command])
            target.stdout.readline()
            pids.append(target.pid)
        options = ["-b", "--by", "pool", "--format", "csv"]
        live = self.pptop(*options, "-I", "10", "-n", "1", "-p", *pids).out
        self.pptop("-I", "10", "-n", "1", "--record", "r", "-b", "-p", *pids)
        for text in (live, self.pptop("replay", *options, "r").out):
            self.assertEqual(
                {row["name"]: row["members"] for row in of_kind(parse_csv(text), "pool")},
                {"postgres: checkpointer": "1", "postgres: client backend": "2", "postgres": "1"},
            )
        self.assertNotIn("SECRET", live + (self.folder / "r").read_text())
        metrics = self.pptop("--format", "prometheus", "-I", "10", "-n", "1", "-p", *pids).out
        self.assertIn('name="postgres: client backend"} 2', metrics)
        summary = self.pptop("replay", "--summary", "--by", "pool", "r").out
        self.assertIn("postgres: client backend ×2", summary)


class Programs(Case):
    BUILD = "repeat=6 [ forks=3 [ name=cc1 touch=200 ] forks=1 [ name=as touch=100 ] join ]"

    def test_short_processes_fold_by_program(self):
        options = ["--summary", "--by", "program", "-e", "minor-faults", "--record", "r"]
        live = self.launch(self.BUILD, *options)
        replayed = parse_csv(self.pptop("replay", "--summary", "--format", "csv", "r").out)
        for rows in (live, replayed):
            faults = {row["name"]: row for row in rows if row["measure"] == "minor-faults"}
            counts = {name: row["processes"] for name, row in faults.items() if row["processes"]}
            self.assertEqual(counts, {"cc1": "18", "as": "6", "workload": "1"})
            self.assert_near(faults["cc1"]["total"], 18 * 240, 18 * 40)

    def test_the_exit_summary_does_so_unasked(self):
        self.launch(self.BUILD)
        self.assertRegex(self.done.err, r"(?s)in 25 processes.*PROGRAM.*cc1 ×18 ")
        self.launch("forks=2 [ name=cc1 ] join")
        self.assertNotIn("PROGRAM", self.done.err)

    def test_short_processes_have_their_cgroup(self):
        rows = of_kind(self.launch(self.BUILD, "--by", "cgroup", "-I", "60s"), "cgroup")
        self.assertEqual([(row["name"][0], row["processes"]) for row in rows], [("/", "25")])
