#!/usr/bin/env python3
"""Compares the encodings of data/processors.ini with the tables of the Linux kernel.

Usage: scripts/check_encodings.py PPTOP LINUX/tools/perf/pmu-events/arch
"""

import csv
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Terms = dict[str, int]
FIELDS = dict(event="EventCode", umask="UMask", cmask="CounterMask", edge="EdgeDetect")
# Events that the tables have under another name.
OTHER_NAMES = {
    "branches": ["br_retired"],
    "branch-misses": ["br_mis_pred_retired"],
    "cycle_activity.stalls_total": ["cycle_activity.cycles_no_execute"],
    "de_op_queue_empty": ["de_dis_uop_queue_empty_di0"],
    "ls_dispatch.all": ["all_dc_accesses", "all_data_cache_accesses"],
    "ls_l1_d_tlb_miss.all_l2_miss": ["l2_dtlb_misses"],
    "p-core-loads": ["mem_inst_retired.all_loads"],
    "retired-operations": [
        "uops_retired.retire_slots",
        "uops_retired.slots",
        "ex_ret_cops",
        "ex_ret_ops",
        "op_retired",
    ],
    "topdown-retiring": ["topdown_retiring.all_p"],
}


def entries(folder: Path) -> Iterator[dict[str, str]]:
    for path in folder.glob("*.json"):
        content = json.loads(path.read_text())
        yield from content if isinstance(content, list) else []


def read_table(folder: Path, arch: Path) -> dict[tuple[str, str], Terms]:
    """By PMU, which is "" unless the processor is a hybrid, and name."""
    common = {entry.get("EventName", "").lower(): entry for entry in entries(arch)}
    table = {}
    for own in entries(folder):
        entry = common.get(own.get("ArchStdEvent", "?").lower(), {}) | own
        if "EventName" in entry:
            terms = {
                term: int(entry.get(key, "0").split(",")[0], 0) for term, key in FIELDS.items()
            }
            table[entry.get("Unit", ""), entry["EventName"].lower()] = terms
    return table


def processors(root: Path) -> Iterator[tuple[str, Path, Path]]:
    """Every ID that the map files know, with the folders of its tables and its architecture."""
    families = ["GenuineIntel-6", "AuthenticAMD-23", "AuthenticAMD-25", "AuthenticAMD-26"]
    ids = [f"{family}-{model:X}-4" for family in families for model in range(256)]
    rows = list(csv.reader((root / "x86/mapfile.csv").read_text().splitlines()))
    for cpuid in [*ids, "GenuineIntel-6-55-7"]:
        for pattern, _, name, _ in rows:
            if re.fullmatch(pattern.replace("[[:xdigit:]]", "[0-9A-F]") + "(-.)?", cpuid):
                yield cpuid, root / "x86" / name, root / "x86"
                break
    for row in csv.reader((root / "arm64/mapfile.csv").read_text().splitlines()):
        if row and row[0].startswith("0x"):
            yield row[0], root / "arm64" / row[2], root / "arm64"


def joins_masks(terms: Terms, table: dict[tuple[str, str], Terms]) -> bool:
    """Whether its mask is the union of some of the table's masks for the same event."""
    union = 0
    for known in table.values():
        if known["event"] == terms["event"] and not known["umask"] & ~terms["umask"]:
            union |= known["umask"]
    return union == terms["umask"] != 0


def main(pptop: str, root: Path) -> int:
    verdicts: dict[str, set[str]] = {"equal": set(), "joined": set(), "WRONG": set()}
    tables: dict[Path, dict[tuple[str, str], Terms]] = {}
    for cpuid, folder, arch in processors(root):
        command = [pptop, "list", "--cpuid", cpuid, "--smt", "--format", "csv"]
        listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        for row in csv.DictReader(listed.splitlines()):
            if row["kind"] != "event" or "=" not in row["definition"]:
                continue
            if folder not in tables:
                tables[folder] = read_table(folder, arch)
            table = tables[folder]
            pairs = (term.split("=") for term in row["definition"].split(","))
            terms = dict.fromkeys(FIELDS, 0) | {term: int(value, 0) for term, value in pairs}
            pmus = [row["pmu"]] if row["pmu"] else ["", "cpu_core"]
            if row["pmu"] and not any(pmu == row["pmu"] for pmu, _ in table):
                continue
            names = [row["name"], *OTHER_NAMES.get(row["name"], [])]
            known = [table[pmu, name] for pmu in pmus for name in names if (pmu, name) in table]
            is_joined = not known and joins_masks(terms, table)
            verdict = "equal" if terms in known else "joined" if is_joined else "WRONG"
            verdicts[verdict].add(f"{folder.name}: {row['name']} = {row['definition']}")
    for verdict in "joined", "WRONG":
        print("".join(f"{verdict} {line}\n" for line in sorted(verdicts[verdict])), end="")
    print(", ".join(f"{len(lines)} {verdict}" for verdict, lines in verdicts.items()))
    return bool(verdicts["WRONG"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])) if len(sys.argv) == 3 else __doc__)
