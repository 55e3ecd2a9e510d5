"""Reads what `perf stat -x` and `-j` write, so that pptop's output can be held against perf's."""

import json
import re


def fields(text, separator=","):
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    return [line.split(separator) for line in lines if not line.startswith("Events ")]


def counts(text):
    """By event, for lines that start with the count."""
    return {row[2]: row[0] for row in fields(text)}


def shape(text):
    """The text without what varies between runs: digits, a rate's prefix, and the date."""
    for pattern, replacement in [
        (r"(?m)^Events (en|dis)abled\n", ""),
        (r"(?m)^# started on \w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}$", "# started on DATE"),
        (r"\d+\.(\d+)", lambda match: "N." + "N" * len(match[1])),
        (r"\d+", "N"),
        (r"[KMG]/sec", "/sec"),
        (r"\(null\)", ""),
    ]:
        text = re.sub(pattern, replacement, text)
    return text


def objects(text):
    return [json.loads(line) for line in text.splitlines()]
