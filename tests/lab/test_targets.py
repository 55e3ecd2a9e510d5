"""Cgroups, units and containers, on the guest's own cgroups; and -a with hardware events."""

from harness import column_sum, known_sum, of_kind
from lab_harness import LabCase

REST = "0123456789abcdef" * 3 + "0123456789ab"
WEB, DOCKER = "system.slice/web.service", f"system.slice/docker-abc1{REST}.scope"
POD = f"kubepods/burstable/pod12-34/abd2{REST}"
# `put CGROUP STEP...` starts a workload there; `await TEXT` waits for it in the export, and
# `ticks` for two more intervals.
HELPERS = """cd /tmp; rm -f out; touch out
    put() { (echo $BASHPID >cg/$1/cgroup.procs; shift; exec workload "$@" >/dev/null) & }
    await() { until grep -q "$1" out; do sleep 0.05; done; }
    ticks() { n=$(($(grep -c ,total, out) + 2))
              until [ "$(grep -c ,total, out)" -ge $n ]; do sleep 0.05; done; }
    watch() { pptop -b -I 100 -o out --format csv "$@" & pptop=$!; await ,total,; }
    finish() { ticks; kill $pptop; wait $pptop; cat out; }
"""
ONCE = "pptop -b -n 1 -I 10 --format csv"


class Targets(LabCase):
    commands = {
        "setup": f"""{HELPERS} mkdir cg; mount -t cgroup2 none cg
            mkdir -p cg/{WEB} cg/{DOCKER}/inner cg/{POD} cg/user.slice/db.service \\
                cg/system.slice/db.service
            put {DOCKER}/inner name=docker park; put {POD} name=pod park
            until grep -qx docker /proc/*/comm && grep -qx pod /proc/*/comm; do sleep 0.05; done""",
        "restart": f"""{HELPERS} put {WEB} name=first park; first=$!
            watch --unit web -e minor-faults; await ,first,
            kill $first; wait $first; rmdir cg/{WEB}; ticks; mkdir cg/{WEB}
            put {WEB} name=second sleep=400 forks=1 [ name=child touch=2000 sleep=200 ] join park
            second=$!; await ,child,.*exited; kill $second; finish""",
        "moves": f"""{HELPERS}
            workload name=mover touch=3000 say=ready repeat=0 [ sleep=5 ] >ready &
            mover=$!; until [ -s ready ]; do sleep 0.05; done
            watch -G /tmp/cg/{WEB}/ -I 20 -e minor-faults
            echo $mover >cg/{WEB}/cgroup.procs; await ,mover,
            echo $mover >cg/cgroup.procs; await ,mover,.*exited; finish; kill $mover""",
        "docker": f"{ONCE} --container abc",
        "pod": f"{ONCE} --container containerd://abd2{REST}",
        "both": f"{ONCE} --container ab",
        "units": f"{ONCE} --unit db",
        "typo": f"{ONCE} --unit wep",
        "by": f"{ONCE} -a --by cgroup",
        "all": f"""{HELPERS} mkfifo go; workload name=late wait naps=1 wait loop=5000000 park <go &
            late=$!; exec 3>go; watch -a -e instructions:u; await ,late,
            echo >&3; ticks; ticks; echo >&3; ticks; finish; kill $late""",
    }

    def names(self, key):
        return {row["name"] for row in of_kind(self.result(key).rows(), "thread")}

    def test_a_unit_is_followed_through_a_restart(self):
        self.assertLessEqual({"first", "second", "child"}, self.names("restart"))
        self.assertFalse(self.names("restart") & {"docker", "pod", "pptop", "sleep"})
        rows = [row for row in self.result("restart").rows() if row["name"] == "child"]
        self.assert_within(column_sum(rows, "minor-faults"), 2030, 0.03)

    def test_a_process_that_is_moved_counts_only_while_it_is_in(self):
        rows = self.result("moves").rows()
        self.assertEqual(self.names("moves"), {"mover"})
        self.assertLess(known_sum(of_kind(rows, "total"), "minor-faults"), 50)
        self.assertEqual([row["kind"] for row in rows[-2:]], ["total", "total"])
        times = [row["interval"] for row in rows if row["name"] == "mover"]
        self.assertEqual(len(times), len(set(times)))

    def test_a_container_is_found_by_the_start_of_its_id(self):
        self.assertEqual(self.names("docker"), {"docker"})
        self.assertEqual(self.names("pod"), {"pod"})

    def test_no_match_or_two_list_what_is_near(self):
        self.assertRegex(self.result("both", 2).err, r"(?s)2 containers.*abd2.*abc1")
        self.assertRegex(self.result("units", 2).err, r"(?s)/system.slice/db.*/user.slice/db")
        self.assertIn(f"/{WEB}", self.result("typo", 2).err)

    def test_rows_by_cgroup(self):
        counts = {row["name"]: row["processes"] for row in self.result("by").rows()}
        self.assertEqual((counts[f"/{DOCKER}/inner"], counts[f"/{POD}"]), ("1", "1"))

    def test_all_gives_counters_to_a_thread_once_it_runs(self):
        rows = [row for row in self.result("all").rows() if row["name"] == "late"]
        self.assert_within(known_sum(rows, "instructions:u"), 10_000_000, 0.01)
        self.assertEqual(rows[-1]["flags"], "")
