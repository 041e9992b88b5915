"""Comparing the labels of options, which people spell in many ways."""

import re
from collections.abc import Collection, Iterator

from decisis.model.decisions import Decision, Option
from decisis.model.precedents import RejectedOption, Stance

COMPARED_CHARACTERS = 500
REASON_CHARACTERS = 500
_WORD = re.compile(r"[^\W_]+[+#]*")
_NEGATIONS = {"no", "not", "never", "without", "non", "t"}  # "don't" splits before its t
_STEM = 4


def rejected_in(decision: Decision, text: str, matched: Collection[str]) -> list[RejectedOption]:
    """List the options that `decision` turned down and `text` names.

    A short label must stand whole in the text. Of a long one, half of the words that set it apart
    from the question and the choice must be among the query's `matched` words.
    """
    found = []
    for option in _turned_down(decision):
        label, usual = _words(option.label), _words(f"{decision.chosen} {decision.question}")
        own = [word for word in label if len(word) >= _STEM and not _among(word, usual)]
        named = {word for word in own if _among(word, matched)}
        is_most = named and 2 * len(named) >= min(len(own), len(matched) + 1)
        if is_most or _spelt_within(label, _words(text)):
            found.append(_rejection(decision, option))
    return found


def stance(decision: Decision, choice: str | None) -> tuple[Stance, RejectedOption | None]:
    """Compare a draft's choice with a decision's options; the most alike label decides."""
    options = [*(option for option in decision.options if option.chosen), *_turned_down(decision)]
    rated = [(likeness(choice or "", option.label), option) for option in options]
    alike, option = max(rated, key=lambda pair: pair[0], default=(0, None))
    if not (alike and option):
        return "other_choice", None
    if option.chosen:
        return "same_choice", None
    return "rejected_your_choice", _rejection(decision, option)


def likeness(one: str, other: str) -> float:
    """Return 1 for the same label, less for one that is part of the other, and otherwise 0."""
    short, long = sorted((_words(one), _words(other)), key=lambda words: len("".join(words)))
    if not short or _NEGATIONS.isdisjoint(short) != _NEGATIONS.isdisjoint(long):
        return 0.0
    telling = [word for word in short if len(word) > 2 or word.isdigit()] or short
    if _spelt_within(short, long) or all(_among(word, long) for word in telling):
        return len("".join(short)) / len("".join(long))
    return 0.5 if len(long) > 2 and short == ["".join(word[0] for word in long)] else 0.0


def _turned_down(decision: Decision) -> Iterator[Option]:
    """Yield the options that lost. If an importer found no choice, none is known to have."""
    if decision.chosen or not decision.source:
        yield from (option for option in decision.options if not option.chosen)


def _rejection(decision: Decision, option: Option) -> RejectedOption:
    reason = " ".join(
        ("; ".join(con.rstrip(".") for con in option.cons) or decision.because).split()
    )
    if len(reason) > REASON_CHARACTERS:
        reason = reason[: REASON_CHARACTERS - 1] + "…"
    return RejectedOption(label=option.label, reason=reason)


def _words(text: str) -> list[str]:
    return _WORD.findall(text[:COMPARED_CHARACTERS].casefold())


def _among(word: str, others: Collection[str]) -> bool:
    """Tell whether `others` has the word, give or take a short ending (Postgres, PostgreSQL)."""
    for other in others:
        short, long = sorted((word, other), key=len)
        has_ending = len(short) >= _STEM and short.isalpha() and len(long) - len(short) <= 3
        if short == long or long == short + "s" or (has_ending and long.startswith(short)):
            return True
    return False


def _spelt_within(label: list[str], words: list[str]) -> bool:
    """Tell whether a run of `words` spells the label, however either is spaced (Rabbit MQ)."""
    wanted = "".join(label)
    for start in range(len(words)):
        run, end = "", start
        while end < len(words) and wanted.startswith(run := run + words[end]):
            if run == wanted:
                return True
            end += 1
    return False
