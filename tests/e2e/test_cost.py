"""What a tick and an attach cost, in reads and never in time."""

import os
import re
import signal
from pathlib import Path

from harness import Case, await_rest, of_kind, thread_totals, wait_until

THREADS = 300
SCRIPT = (
    f"threads={THREADS} [ name=idle park ] threads=1 [ name=busy repeat=0 [ sleep=7 ] ] "
    "threads=1 [ name=late wait naps=20 say=done park ] say=ready park"
)


def reads_of(process):
    return int(re.search(r"syscr: (\d+)", Path(f"/proc/{process.pid}/io").read_text())[1])


class Cost(Case):
    def check_idle_threads_are_free(self, *arguments, before=()):
        target = self.target(SCRIPT)
        pptop = self.attach("-I", "20", "--active", *arguments, "-p", target.pid, before=before)

        def reads_in_two_intervals():
            earlier = reads_of(pptop)
            self.await_intervals(pptop, 2)
            return reads_of(pptop) - earlier

        wait_until(lambda: reads_in_two_intervals() < THREADS / 2, "ticks that skip idle threads")
        print(file=target.stdin, flush=True)
        self.assertEqual(target.stdout.readline(), "done\n")
        self.await_intervals(pptop, 3)
        pptop.terminate()
        self.finish(pptop)
        switches = thread_totals(self.rows(), "voluntary-switches")
        self.assertGreaterEqual(switches["late"], 20)
        self.assertEqual(of_kind(self.rows(), "total")[-1]["flags"], "")

    def test_the_proc_backend_skips_idle_threads_and_misses_none_that_wakes(self):
        self.check_idle_threads_are_free("--backend", "proc")

    def test_so_do_threads_that_have_no_descriptors(self):
        self.check_idle_threads_are_free(before=["prlimit", "--nofile=64:64"])

    def test_an_interrupt_ends_the_attach(self):
        def leave_interrupt_pending():
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            os.kill(os.getpid(), signal.SIGINT)

        target = self.target(f"threads={THREADS} [ park ] say=ready park")
        await_rest(target.pid)
        arguments = ["-b", "-o", self.export, "-p", target.pid]
        done = self.pptop(*arguments, status=125, preexec_fn=leave_interrupt_pending)
        self.assertIn("interrupted while attaching", done.err)
        self.assertFalse(self.export.exists())
