"""What the tests of stat, compare and fit share."""

import shlex

from harness import Case, workload


def by_measure(rows, kind="total", name=None):
    return {r["measure"]: r for r in rows if r["kind"] == kind and name in (None, r["name"])}


def line(script, program="workload"):
    """The workload's command as one string."""
    return shlex.join(workload(script, program))


class RunsCase(Case):
    def report(self, command, *arguments, **options):
        """Runs the command, and returns the rows of its CSV."""
        self.export.unlink(missing_ok=True)
        self.done = self.pptop(command, "-o", self.export, *arguments, **options)
        return self.rows()

    def stat(self, script, *arguments, program="workload", **options):
        return self.report("stat", *arguments, "--", *workload(script, program), **options)

    def counting(self, script):
        """A shell command in which $n is 1 in its first run, 2 in its second, and so on."""
        (self.folder / "count").write_text("0\n")
        return ["sh", "-c", f"read n <count; n=$((n + 1)); echo $n >count; {script}"]
