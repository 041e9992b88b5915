"""Where a record stands, since when, and what it says that it replaces or is replaced by."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from decisis_plugins.adr import dates, words
from decisis_plugins.adr.header import STATUSES, Field, named
from decisis_plugins.adr.markup.blocks import Block, Link
from decisis_plugins.adr.naming import is_placeholder
from decisis_plugins.adr.references import MENTION

_LONGEST = 2_000  # of a statement, as far as it is read
_STRUCK = re.compile(r"~~.*?~~", re.DOTALL)
_CLAUSE_END = re.compile(r"(?<=[^\d\s][.;])\s|;|。|→|->|=>")
_THIS_RECORD = re.compile(
    r"\W*(?:(?:note|warning|important|update)\W+)?"
    r"(?:this (?:adr |decision |record |document )?(?:is |was |has been )?)?"
)


class Succession(NamedTuple):
    by: bool
    """Whether the other record replaces this one, and not the reverse."""
    other: Block
    """The words that name the other record."""


class Standing(NamedTuple):
    status: str | None
    written: str
    """Empty when the record gives no status."""
    date: dates.Date | None


def standing_of(facts: list[Field]) -> Standing:
    stated = (
        named(facts, "status") or [f for f in facts if words.means(f.value.text, *STATUSES)][:1]
    )
    stated = [fact for fact in stated if any(map(str.isalnum, fact.value.text))]
    lines = [_unstruck(fact.value) for fact in stated]
    lines = [line for line in lines if line.text.lower().startswith("[x]")] or lines
    events = [(status, dates.find(line.text)) for line in lines if (status := _status(line))]
    statuses = [status for status, _ in events]
    dated = sorted(((s, date) for s, date in events if date), key=lambda event: event[1].moment)
    if len(dated) == len(events):  # a history, in either order
        statuses = [status for status, _ in reversed(dated)]
    elif "superseded" in statuses:
        statuses = ["superseded"]
    elif all(line.kind in {"item", "row"} for line in lines):  # a history with no dates
        statuses.reverse()
    if any(words.find(line.text, "amended", "partly", "supersedes") for line in lines):
        statuses.append("accepted")
    days = [date for status, date in dated if status == "accepted"] or [date for _, date in dated]
    written = "\n".join(fact.value.flat for fact in stated)
    return Standing(next(iter(statuses), None), written, next(iter(days), None))


def stated_successions(
    facts: list[Field], blocks: list[Block]
) -> tuple[list[Succession], set[Block]]:
    """From the header, and from the blocks (given back) that open with one. Others are prose."""
    lines = [fact.value for fact in named(facts, "status")]
    for fact in named(facts, "superseded_by", "supersedes"):
        label = fact.label.strip(" :").replace("_", " ") + " "
        links = [Link(a + len(label), b + len(label), to) for a, b, to in fact.value.links]
        lines.append(Block("text", label + fact.value.text, links=links))
    notices = [block for block in blocks if block.kind in {"text", "item"} and _is_notice(block)]
    found = [succession for line in (*lines, *notices) for succession in _successions(line)]
    if not found and standing_of(facts).status == "superseded":  # "Superseded. See ADR 9"
        naming = (line for line in lines if line.links or MENTION.search(words.fold(line.text)))
        found = [Succession(True, line) for line in naming]
    return found, set(notices)


def _status(line: Block) -> str | None:
    choices = re.split(r"[|/,]", line.text[:300])
    if sum(bool(words.opens(choice, *STATUSES)) for choice in choices) >= 3:
        return None  # a template's menu
    successions = list(_successions(line))
    if any(found.by for found in successions) and not words.opens(line.text, "rejected"):
        return "superseded"
    latest = line.part(max(line.text.rfind(arrow) for arrow in ("→", "->", "=>")) + 1)
    text = _own_words(latest)[:300]
    said = {status: found for status in STATUSES if (found := words.find(text, status))}
    # With no successor, "superseded by" is an empty label; with a predecessor, the word is a verb.
    if successions or words.find(text, "partly", "superseded_by"):
        said.pop("superseded", None)
    for status, found in sorted(said.items(), key=lambda item: (item[1].start(), -item[1].end())):
        if found.start() < 40 and not _ends_in_not(text[: found.start()]):
            return status
    return None


def _successions(line: Block) -> Iterator[Succession]:
    """Those in a line such as "Accepted; supersedes ADR 4". Replacing a part is not one."""
    for clause in _clauses(_unstruck(line)):
        text = _own_words(clause)
        verbs = words.find_all(text, "superseded_by", "supersedes", "superseded")
        for at, verb in enumerate(verbs, 1):
            before = text[max(0, verb.start() - 20) : verb.start()]
            other = _object(clause, verb, verbs[at].start() if at < len(verbs) else None)
            after = _own_words(other).rpartition(",")[0] if at < len(verbs) else _own_words(other)
            if words.find(f"{before} {after}", "partly") or _ends_in_not(before):
                continue
            empty = words.means(other.text, "nothing") or is_placeholder(other.text)
            if any(map(str.isalnum, other.text)) and not empty:
                active = words.means(verb[0], "supersedes") and not words.find(text, "passive")
                yield Succession(not active, other)


def _object(clause: Block, verb: re.Match[str], end: int | None) -> Block:
    """What follows the verb; or, in a language that puts the verb last, what precedes it."""
    other = clause.part(verb.end(), end)
    if amendment := words.find(_own_words(other), "amended"):
        other = other.part(0, amendment.start())
    if verb[0][-1] >= words.UNSPACED and not (other.links or re.search(r"\d", other.text)):
        return clause.part(0, verb.start())
    return other


def _is_notice(block: Block) -> bool:
    subject = _THIS_RECORD.match(words.fold(block.text[:80]))
    rest = block.part(subject.end() if subject else 0, 400)
    if not (verb := words.opens(rest.text, "superseded_by", "supersedes")):
        return False
    other = rest.part(verb.end())
    linked = any(link.start < 8 and "://" not in link.target for link in other.links)
    return linked or bool(MENTION.search(words.fold(other.text[:24])))


def _ends_in_not(text: str) -> bool:
    return words.means(" ".join(text.split()[-1:]), "not")


def _unstruck(line: Block) -> Block:
    text = _STRUCK.sub(lambda struck: " " * len(struck[0]), line.text[:_LONGEST])
    links = [link for link in line.links if text[link.start : link.end].strip()]
    return Block(line.kind, text, links=links)


def _clauses(line: Block) -> Iterator[Block]:
    start = 0
    for end in _CLAUSE_END.finditer(line.unlinked()):
        yield line.part(start, end.start())
        start = end.end()
    yield line.part(start)


def _own_words(clause: Block) -> str:
    """Without the titles of other records, which may hold any word."""
    titles = [
        link
        for link in clause.links
        if not words.means(clause.text[link.start : link.end], *STATUSES)
    ]
    return replace(clause, links=titles).unlinked()
