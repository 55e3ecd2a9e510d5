"""The manual's examples of hardware counters, on the emulated PMU."""

import shlex

import manual
from lab_harness import LabCase

SESSIONS = [block for block in manual.SESSIONS if "lab" in block.settings]


def in_guest(command):
    """Runs it beside the example programs, with the example service if it looks for that."""
    user = "root" if command.startswith("sudo pptop ") else "user"
    service = (
        "read -r < <(exec ./bank); trap 'kill $(pidof bank)' EXIT;" if "bank" in command else ""
    )
    script = f"PATH=/tmp/bin:$PATH; {service} {command.removeprefix('sudo ')}"
    return f"""mkdir -pm 777 /tmp/work && cd /tmp/work && ln -sf /tmp/bin/{{bank,unique,markers}} .
        LC_ALL=C.UTF-8 su {user} -s /bin/bash -c {shlex.quote(script)} 2>&1"""


class Examples(LabCase):
    commands = {
        f"{block.page}-{block.line}-{number}": in_guest(step.command)
        for block in SESSIONS
        for number, step in enumerate(block.steps())
        if step.command != "echo $?"
    }

    def test_they_print_what_is_shown(self):
        self.assertTrue(SESSIONS)
        for block in SESSIONS:
            keys = [f"{block.page}-{block.line}-{number}" for number in range(len(block.steps()))]
            results = [self.results.get(key) for key in keys]
            problem = manual.find_problem(block, [r and (r.status, r.out) for r in results])
            with self.subTest(page=block.page, line=block.line):
                self.assertFalse(problem, problem)
