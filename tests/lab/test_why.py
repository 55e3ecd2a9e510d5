"""pptop why with a quota, with hardware counters, and with no perf_event at all."""

from lab_harness import LabCase


def attached(scene):
    return f"""su user -c 'cd /tmp; mkfifo ready; slow {scene} >ready & grep -q ready ready
        rm ready; pptop why --timeout 1500ms -p $!; kill $!'"""


class Why(LabCase):
    commands = {
        "counters": attached("cpu"),
        "quota": """mkdir /tmp/cg; mount -t cgroup2 none /tmp/cg; cd /tmp/cg
            echo +cpu >cgroup.subtree_control; mkdir -p pod/app; echo 30000 100000 >pod/cpu.max
            su user -c 'cd /tmp; mkfifo ready; slow cpu >ready & grep -q ready ready; echo $! >pid'
            rm /tmp/ready; pid=$(cat /tmp/pid); echo $pid >pod/app/cgroup.procs
            su user -c "pptop why --timeout 1500ms -p $pid"; kill $pid""",
        "yama": """echo 1 >/proc/sys/kernel/yama/ptrace_scope
            su user -c 'waiting locks >/tmp/said & until grep -q ready /tmp/said; do sleep 1; done
                pptop why --timeout 1s -p $!; kill $!'""",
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

    def test_under_yama_a_lock_is_neither_named_nor_ruled_out(self):
        result = self.result("yama")
        self.assertRegex(result.out, r"\d +unknown .* for a lock or for work")
        self.assertNotRegex(result.out, r"\d +(idle|lock) |Not the cause.*locks")
        self.assertIn("kernel.yama.ptrace_scope=0", result.err)

    def test_without_perf_event_it_says_what_is_lost(self):
        result = self.result("refused")
        self.assertRegex(result.out, r"\n1 +cpu +hot spends")
        self.assertIn("no hot function is named", result.out)
        self.assertIn("perf_event_paranoid", result.err)
