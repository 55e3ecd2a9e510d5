"""Made-up machines for tests of hardware events; tests/mock-pmu/README.md describes them.

Usage: python3 tests/mock_pmu.py MACHINE [KEY=VALUE...] -- COMMAND...
"""

import configparser
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Case, of_kind, stage

FOLDER = ROOT / "tests/mock-pmu/machines"
MACHINES = sorted(path.stem for path in FOLDER.glob("*.ini"))
HARDWARE = """cycles instructions cache-references cache-misses branches branch-misses bus-cycles
    stalled-cycles-frontend stalled-cycles-backend ref-cycles"""
CACHES = ["L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"]
OPERATIONS = [("loads", "load-misses"), ("stores", "store-misses")]
# The type and config of each generic event.
GENERIC = {name: (0, config) for config, name in enumerate(HARDWARE.split())} | {
    f"{cache}-{ending}": (3, number | operation << 8 | result << 16)
    for number, cache in enumerate(CACHES)
    for operation, endings in enumerate(OPERATIONS)
    for result, ending in enumerate(endings)
}
RAW, FIRST_FIXED, PMUS_MAX = 4, 32, 2


def read_machine(name):
    """A machine's file, laid over that of the machine it is `like`."""
    own = configparser.ConfigParser(delimiters=["="], interpolation=None)
    own.optionxform = str
    own.read_string((FOLDER / f"{name}.ini").read_text())
    if "like" not in own["machine"]:
        return own
    base = read_machine(own["machine"]["like"])
    base.read_dict(own)
    return base


def bits(ranges):
    """The numbers in a list such as 0-7,32-35."""
    ends = [part.split("-") for part in ranges.split(",") if part]
    return [bit for end in ends for bit in range(int(end[0]), int(end[-1]) + 1)]


def mask(ranges, first=0):
    return sum(1 << first + bit for bit in bits(ranges))


def encode(terms, formats):
    config = 0
    for term, value in (term.split("=") for term in terms.split(",")):
        for index, bit in enumerate(bits(formats[term])):
            config |= (int(value, 0) >> index & 1) << bit
    return config


class Machine:
    """Writes a machine to a folder. `settings` replace keys of its [machine] section."""

    def __init__(self, name, folder, **settings):
        self.data = read_machine(name)
        self.data.read_dict({"machine": settings})
        self.settings = self.data["machine"]
        self.folder = Path(folder)
        self.codes = []
        self.events = {}  # by PMU, then name: the terms, the config and the count per cycle
        names = [title[4:] for title in self.data if title.startswith("pmu ")]
        pmus = [self.add_pmu(index, name, len(names)) for index, name in enumerate(names)]
        for name, number in dict(software=1, tracepoint=2, breakpoint=5).items():
            self.write(f"sys/bus/event_source/devices/{name}/type", number)
        self.write("proc/sys/kernel/nmi_watchdog", self.settings.get("watchdog", "0"))
        self.write("sys/devices/system/cpu/smt/active", self.settings.get("smt", "0"))
        head = struct.pack(
            "4Qd",
            mask(self.settings.get("pinned", "")),
            len(pmus),
            len(self.codes),
            self.settings.getint("generic_names_pmu", 1),
            self.settings.getfloat("user_share", 0.8),
        )
        pmus += [bytes(len(pmus[0]))] * (PMUS_MAX - len(pmus))
        (self.folder / "state").write_bytes(b"".join([head, *pmus, *self.codes]))
        (self.folder / "state").chmod(0o666)

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(f"{text}\n")

    def add_pmu(self, index, name, count):
        pmu, home = self.data[f"pmu {name}"], f"sys/bus/event_source/devices/{name}"
        formats = dict(word.split("=") for word in pmu["format"].split())
        general, watchdog = mask(pmu["general"]), 0
        per_ns = pmu.getfloat("ghz") * self.settings.getint("counts", 1)
        self.write(f"{home}/type", pmu["type"])
        if name != "cpu":
            self.write(f"{home}/cpus", "0-1023" if count == 1 else "1-1023" if index else "0")
        for term, ranges in formats.items():
            self.write(f"{home}/format/{term}", f"config:{ranges}")
        self.events[name] = {}
        for event, line in self.data[f"events {name}"].items():
            terms, rate, *words = line.split()
            more = dict(word.partition("=")[::2] for word in words)
            counters = mask(more["general"]) if "general" in more else general
            if self.settings.getint("fixed", 1):
                counters |= mask(more.get("fixed", ""), FIRST_FIXED)
            role = 1 if "slots" in more else 2 if "metric" in more else 0
            generics = more["generic"].split(",") if "generic" in more else []
            if "allowed" in self.settings and not {*generics} & {
                *self.settings["allowed"].split(",")
            }:
                rate = "0"
            config = encode(terms, formats)
            self.events[name][event] = (terms, config, float(rate))
            for kind, code in [(RAW, config), *(GENERIC[generic] for generic in generics)]:
                fields = index, kind, code, 0 if role == 2 else counters, role
                self.codes.append(struct.pack("5Qd", *fields, float(rate) * per_ns))
            if "sysfs" in more:
                self.write(f"{home}/events/{more['sysfs'] or event}", terms)
            if "scale" in more:
                self.write(f"{home}/events/{more['sysfs'] or event}.scale", more["scale"])
            if "cycles" in generics and self.settings.getint("watchdog", 0):
                watchdog = counters
        first = self.settings.getfloat("residency", 1)
        fields = pmu.getint("type"), index, general, watchdog, pmu.getint("needs_exclude_guest", 0)
        return struct.pack("5Qd", *fields, 1 - first if index else first)

    def pin(self, counters):
        """From now on another user holds these general counters, as in "0-2"."""
        with open(self.folder / "state", "r+b") as state:
            state.write(struct.pack("Q", mask(counters)))

    def environment(self):
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return os.environ | {
            "LD_PRELOAD": str(stage() / "mock-pmu.so"),
            "ASAN_OPTIONS": sanitizer,
            "MOCK_PMU": str(self.folder),
            "PERF_CPUID": self.settings["cpuid"],
            "SYSFS_PATH": str(self.folder / "sys"),
        }


class MockCase(Case):
    def machine(self, name, **settings):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        folder.chmod(0o755)
        return Machine(name, folder, **settings)

    def totals(self, machine, *arguments, script="spin=20", **options):
        """The workload's one `total` row on a Machine; `self.done` has the notices."""
        rows = self.launch(script, "-I", "60000", *arguments, env=machine.environment(), **options)
        (row,) = of_kind(rows, "total")
        return row


if __name__ == "__main__":
    if "--" not in sys.argv[2:-1] or sys.argv[1] not in MACHINES:
        sys.exit(f"{__doc__}Machines: {' '.join(MACHINES)}")
    split = sys.argv.index("--")
    with tempfile.TemporaryDirectory(prefix="pptop-mock-") as place:
        os.chmod(place, 0o755)
        chosen = Machine(sys.argv[1], place, **dict(word.split("=") for word in sys.argv[2:split]))
        sys.exit(subprocess.run(sys.argv[split + 1 :], env=chosen.environment()).returncode)
