"""Runs the unit programs and the Python tests, and prints one line of totals.

Usage: tests/run.py [--sanitized] [WORD...]

With words, only the files whose paths hold one of them. With --sanitized, everything but the
lab and the manual's examples runs a second time on build/sanitized. The builds must exist;
scripts/test makes them.
"""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
TIME_LIMIT = 600
# They are slow, and the other tests run the same code with sanitizers.
NATIVE_ONLY = {"test_examples.py"}


def count_cmocka(output):
    passed = len(re.findall(r"^ok \d+", output, re.MULTILINE))
    return passed, len(re.findall(r"^not ok \d+", output, re.MULTILINE)), 0


def count_unittest(output):
    ran = re.findall(r"^Ran (\d+) tests?", output, re.MULTILINE)
    verdict = output.strip().rpartition("\n")[2]
    tally = {key: int(number) for key, number in re.findall(r"(\w+)=(\d+)", verdict)}
    failed, skipped = tally.get("failures", 0) + tally.get("errors", 0), tally.get("skipped", 0)
    return max(int(ran[-1]) - failed - skipped, 0) if ran else 0, failed, skipped


def find_jobs(flavours):
    for path in sorted(TESTS.glob("lab/test_*.py")):
        yield path, "native"
    for flavour in flavours:
        for path in sorted([*TESTS.glob("e2e/test_*.py"), *TESTS.glob("ui/test_*.py")]):
            if flavour == "native" or path.name not in NATIVE_ONLY:
                yield path, flavour
        for path in sorted((ROOT / "build" / flavour / "tests").glob("u*/*")):
            if path.is_file() and os.access(path, os.X_OK):
                yield path, flavour


def run(job):
    path, flavour = job
    is_python = path.suffix == ".py"
    environment = os.environ | {
        "PPTOP_BUILD": str(ROOT / "build" / flavour),
        "PYTHONPATH": str(TESTS),
        "CMOCKA_MESSAGE_OUTPUT": "TAP",
    }
    command = [sys.executable, "-m", "unittest", path] if is_python else [path]
    start = time.monotonic()
    done = subprocess.run(
        ["timeout", "--kill-after=5", str(TIME_LIMIT), *command],
        cwd=ROOT,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    )
    passed, failed, skipped = (count_unittest if is_python else count_cmocka)(done.stdout)
    if done.returncode != 0 or passed + skipped == 0:
        failed = max(failed, 1)
    name = f"{path.parent.name}/{path.name} ({flavour}, {time.monotonic() - start:.0f} s)"
    print(f"FAILED {name}\n{done.stdout}" if failed else f"ok     {name}", flush=True)
    return passed, failed, skipped


def main():
    words = [word for word in sys.argv[1:] if word != "--sanitized"]
    flavours = ["native", "sanitized"] if "--sanitized" in sys.argv else ["native"]
    jobs = [
        job
        for job in find_jobs(flavours)
        if not words or any(word in str(job[0].relative_to(ROOT)) for word in words)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed, failed, skipped = map(sum, zip((0, 0, 0), *pool.map(run, jobs), strict=True))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
