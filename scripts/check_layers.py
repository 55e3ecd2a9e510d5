"""Checks that includes run only the way docs/architecture.md says, and never in a circle."""

import graphlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BACKENDS_PUBLIC = [
    f"backends/{name}.h"
    for name in ("backend", "library", "proc/accounts", "proc/procfs", "perf/perf_sampling")
]
MAY_INCLUDE = {
    "src/core": ["src/core"],
    "backends": ["backends", "src/core"],
    "src/collect": ["src/collect", "src/core", "preload/protocol.h", *BACKENDS_PUBLIC],
    "src/io": ["src/io", "src/core"],
    "ui": ["ui", "src/core"],
    "src/cli": ["src", "ui", "backends"],
    "preload": ["preload"],
}
IMPURE = re.compile(r"#include <(unistd|fcntl|time|signal|dirent|sys/\w+)\.h>")


def included_by(path: Path) -> list[Path]:
    names = re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
    places = [folder / name for name in names for folder in (ROOT / "src", ROOT, path.parent)]
    return [place for place in places if place.is_file()]


def circles(graph: dict[Path, list[Path]]) -> list[str]:
    """A module's .c and .h count as one: a.c may not include b.h if b.c includes a.h."""
    modules: dict[Path, set[Path]] = {}
    for path, headers in sorted(graph.items()):
        module = path.with_suffix("")
        modules.setdefault(module, set()).update({h.with_suffix("") for h in headers} - {module})
    found = []
    while True:
        try:
            graphlib.TopologicalSorter({m: sorted(used) for m, used in modules.items()}).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            found.append(" includes ".join(str(module.relative_to(ROOT)) for module in circle))
            modules[circle[0]].remove(circle[1])
        else:
            return found


def main() -> int:
    problems = []
    graph = {}
    for layer, allowed in MAY_INCLUDE.items():
        for path in (ROOT / layer).rglob("*.[ch]"):
            graph[path] = included_by(path)
            problems += [
                f"{path.relative_to(ROOT)} may not include {header.relative_to(ROOT)}"
                for header in graph[path]
                if not any(header.is_relative_to(ROOT / place) for place in allowed)
            ]
            if layer == "src/core" and IMPURE.search(path.read_text()):
                problems.append(f"{path.relative_to(ROOT)} may do no I/O and read no clock")
    problems += circles(graph)
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
