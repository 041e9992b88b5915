"""Comparing the labels of options, which people spell in many ways."""

import re
from collections.abc import Collection, Iterable

COMPARED_CHARACTERS = 500
SHORTEST_STEM = 4
_WORD = re.compile(r"[^\W_]+[+#]*")
_NEGATIONS = {"no", "not", "never", "without", "non", "t"}  # "don't" splits before its t
_LONGEST_RUN = 4
_COMPARED_START = 8  # letters, so that an ending makes no difference


def likeness(one: str, other: str) -> float:
    """Return 1 for the same label, less for one that is part of the other, and otherwise 0."""
    short, long = sorted((words(one), words(other)), key=lambda label: len("".join(label)))
    if not short or _NEGATIONS.isdisjoint(short) != _NEGATIONS.isdisjoint(long):
        return 0.0
    telling = [word for word in short if len(word) > 2 or word.isdigit()] or short
    if is_spelt_within(short, long) or all(is_among(word, long) for word in telling):
        return len("".join(short)) / len("".join(long))
    return 0.5 if len(long) > 2 and short == ["".join(word[0] for word in long)] else 0.0


def resembling(labels: Iterable[str], others: Collection[str]) -> list[str]:
    """List those of `labels` that spell one of `others` or a part of it, or hold one of them.

    It takes time in proportion to their number, where `likeness` would need every pair.
    """
    wholes = {_stem("".join(words(other))) for other in others}
    parts = {run for other in others for run in _runs(words(other))}
    return [
        label
        for label in labels
        if _stem("".join(spelt := words(label))) in parts or not wholes.isdisjoint(_runs(spelt))
    ]


def words(text: str) -> list[str]:
    return _WORD.findall(text[:COMPARED_CHARACTERS].casefold())


def is_among(word: str, others: Collection[str]) -> bool:
    """Tell whether `others` has the word, give or take a short ending (Postgres, PostgreSQL)."""
    for other in others:
        short, long = sorted((word, other), key=len)
        has_ending = len(short) >= SHORTEST_STEM and short.isalpha() and len(long) - len(short) <= 3
        if long in (short, short + "s") or (has_ending and long.startswith(short)):
            return True
    return False


def is_spelt_within(label: list[str], text: list[str]) -> bool:
    """Tell whether a run of words in `text` spells the label, however either is spaced."""
    wanted = "".join(label)
    for start in range(len(text)):
        run, end = "", start
        while end < len(text) and wanted.startswith(run := run + text[end]):
            if run == wanted:
                return True
            end += 1
    return False


def _runs(label: list[str]) -> set[str]:
    """Return the whole label and, if it is short, each run of its words."""
    count = len(label) if len(label) <= _LONGEST_RUN else 0
    runs = (label[start:end] for start in range(count) for end in range(start + 1, count + 1))
    return {_stem("".join(run)) for run in (label, *runs)}


def _stem(spelling: str) -> str:
    return spelling[:_COMPARED_START]
