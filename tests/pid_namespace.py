"""A PID namespace for the tests of -a and --name, in which nothing else runs."""

import os
import signal
from pathlib import Path

from harness import IS_ROOT, wait_until


def child_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return int(wait_until(children.read_text, "a child"))


def open_namespace(case):
    """Returns what goes before a command to run it there. All of it ends with the test."""
    unshare = ["unshare", "-pf" if IS_ROOT else "-rpf", "--mount-proc", "--kill-child"]
    holder = case.start([*unshare, "sh", "-c", "echo ready; exec sleep 600"])
    holder.stdout.readline()
    user = [] if IS_ROOT else ["-U", "--preserve-credentials"]
    return ["nsenter", "-t", str(child_of(holder)), "-p", "-m", *user, f"--wd={case.folder}"]


def interrupt(case, process):
    """Ends a pptop that runs in the namespace as Ctrl-C would."""
    os.kill(child_of(process), signal.SIGINT)
    return case.finish(process)
