"""pptop why with a quota, with hardware counters, and with no perf_event at all."""

from lab_harness import LabCase

AS_USER = "setpriv --reuid=65534 --regid=65534 --clear-groups"


def attached(scene, before=""):
    return f"""mkfifo /tmp/ready; sh -c '{before} exec {AS_USER} slow {scene}' >/tmp/ready &
        read </tmp/ready; rm /tmp/ready; {AS_USER} pptop why --timeout 2s -p $!; kill $!"""


class Why(LabCase):
    commands = {
        "counters": attached("cpu"),
        "quota": """mkdir /tmp/cg; mount -t cgroup2 none /tmp/cg; cd /tmp/cg
            echo +cpu >cgroup.subtree_control; mkdir -p pod/app; echo 30000 100000 >pod/cpu.max
            """
        + attached("cpu", "echo $$ >pod/app/cgroup.procs;"),
        "refused": "echo 3 >/proc/sys/kernel/perf_event_paranoid; " + attached("cpu"),
    }

    def test_a_cpu_finding_quotes_the_counters(self):
        out = self.result("counters").out
        self.assertRegex(out, r"\n1 +cpu +hot .* in crunch")
        self.assertRegex(out, r"The counters say: ipc \d\.\d\d")

    def test_the_quota_of_an_ancestor(self):
        self.assertRegex(
            self.result("quota").out,
            r"\n1 +quota +hot spends .[67]\d% .* quota of 0.3 processors for the cgroup /pod\n",
        )

    def test_without_perf_event_it_says_what_is_lost(self):
        result = self.result("refused")
        self.assertRegex(result.out, r"\n1 +cpu +hot spends")
        self.assertIn("no hot function is named", result.out)
        self.assertIn("perf_event_paranoid", result.err)
