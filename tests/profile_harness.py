"""Reading `pptop profile`'s folded stacks."""

from collections import Counter

SPLIT = "split;three_quarters;work;spin"


def parse_folded(text):
    stacks = Counter()
    for line in text.splitlines():
        stack, count = line.rsplit(" ", 1)
        stacks[stack] += int(count)
    return stacks


def count_with(stacks, part):
    return sum(count for stack, count in stacks.items() if part in stack)


def share_of(stacks, part, whole=""):
    return count_with(stacks, part) / count_with(stacks, whole)
