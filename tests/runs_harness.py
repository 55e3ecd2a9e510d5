"""What the tests of stat, compare and fit share."""

import shlex

from harness import Case, workload


def by_measure(rows, kind="total", name=None):
    return {r["measure"]: r for r in rows if r["kind"] == kind and name in (None, r["name"])}


def line(script, program="workload"):
    """The workload's command as one string."""
    return shlex.join(workload(script, program))


def recording(events, runs, metrics=()):
    """A recording with known counts. A run is a list of frames, a second apart, and a frame maps
    (kind, name) to the readings so far: numbers, or (number, state). A metric is (name, formula).
    """
    rows = ["record,time_ns,id,key,value,enabled,running,state,pid,tid,ppid,born_ns,exit_ns,text"]
    rows.append("pptop,,,version,1")

    def define(record, number, key, text):
        rows.append(f"{record},,{number},{key},,,,,,,,,,{text}")

    for number, event in enumerate(events):
        define("event", number, "label", event)
        define("event", number, "name", event)
        define("column", number, "event", event)
    for number, (name, formula) in enumerate(metrics):
        define("metric", number, "name", name)
        define("metric", number, "formula", formula)
        define("column", number, "metric", name)
        for operand in formula.split(" / "):
            define("column", number, "operand", operand)
    for run, frames in enumerate(runs, 1):
        rows.append(f"run,,{run},pass,1")
        ids: dict[tuple[str, str], int] = {}
        for second, frame in enumerate(frames, 1):
            time, start, check = second * 10**9, len(rows), 0
            for (kind, name), readings in frame.items():
                task = ids.setdefault((kind, name), len(ids) + 1)
                rows.append(f"task,{time},{task},{kind},,,,,7,{6 + task},1,0,,{name}")
                for event, reading in zip(events, readings, strict=False):
                    value, state = reading if isinstance(reading, tuple) else (reading, "exact")
                    rows.append(f"reading,{time},{task},{event},{value},0,0,{state}")
                    check += value
            count = len(rows) - start
            if second == len(frames):
                rows.append("measure,,,passes,1")
            rows.append(f"frame,{time},{count},check,{check % 999999937}")
    return "\n".join([*rows, "end", ""])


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
