"""Shares a record's text out among the reason, the consequences and the body, so that none is lost.

What a team edits later (status, reason, consequences, links) stays out of the body, which cannot be
amended: such an edit then changes the decision, and does not make a new version of it.
"""

import re
from typing import Any, NamedTuple

from decisis_plugins.adr import words
from decisis_plugins.adr.markup.blocks import Block, Section, render
from decisis_plugins.adr.options import choice, parsing

LONGEST_TEXT = 100_000
_CHOICE = re.compile(rf"{words.pattern('choice')} ?: \W?")
_BECAUSE = re.compile(rf"\W?,? {words.pattern('because')}[:,]? +(?=\S)")


class Story(NamedTuple):
    fields: dict[str, Any]
    links: str
    """The text of its lists of links."""


def titled(parts: list[Section], *meanings: str) -> list[Section]:
    return [part for part in parts if words.means(part.heading.text.partition(":")[0], *meanings)]


def tell(blocks: list[Block], parts: list[Section], header: set[Block]) -> Story:
    """From all the `blocks` but those of the `header`."""
    decision = [block for block in _decision(parts) if block not in header]
    found = parsing.read(parts)
    choice.mark(found, parts, decision or [b for b in blocks if words.opens(b.text, "choice")][:1])
    rationale = [block for part in titled(parts, "rationale")[:1] for block in part.blocks]
    reason = list(dict.fromkeys([*decision, *rationale]))
    consequences = _whole(titled(parts, "consequences"))
    if consequences and not words.find(consequences[0].text, "pros", "cons"):
        del consequences[0]  # it says no more than "Consequences"
    lists = [part for part in titled(parts, "references") if all(map(_is_link, part.blocks))]

    because, outcome = _without_choice(render(reason), found), render(consequences)
    told = {*header, *_whole(lists)}
    told.update(reason if len(because) <= LONGEST_TEXT else ())
    told.update(consequences if len(outcome) <= LONGEST_TEXT else ())
    told.update([part.heading for part in parts if _is_told(part, told)])
    body = render(block for block in blocks if block not in told)
    fields = {
        "options": [option.as_fields() for option in found],
        "because": (because or _opening(blocks, parts, header))[:LONGEST_TEXT],
        "outcome_summary": outcome[:LONGEST_TEXT] or None,
        "body": body[:LONGEST_TEXT] or None,
        "inputs": {"body_continued": body[LONGEST_TEXT:]} if len(body) > LONGEST_TEXT else None,
    }
    return Story(fields, render(block for part in lists for block in part.blocks))


def _decision(parts: list[Section]) -> list[Block]:
    """What opens the "Decision" or else the "Proposal"; a section comes before a subsection."""
    for meaning in ("decision", "suggestion"):
        for part in sorted(titled(parts, meaning), key=lambda part: part.heading.level):
            named = part.heading.text.partition(":")[2].strip()
            blocks = [Block("text", named)] if named else []
            if blocks := blocks + (part.opening or part.blocks[:3]):
                return blocks
    return []


def _whole(parts: list[Section]) -> list[Block]:
    return list(dict.fromkeys(block for part in parts for block in (part.heading, *part.blocks)))


def _is_link(block: Block) -> bool:
    return block.kind == "item" and bool(block.links)


def _is_told(part: Section, told: set[Block]) -> bool:
    """Whether only the heading is left, and is one that every record has."""
    content = [block for block in part.blocks if block.kind != "heading"]
    usual = ("status", "date", "deciders", "history", "decision", "rationale", "consequences")
    return told.issuperset(content) and words.means(part.heading.text, *usual)


def _without_choice(text: str, found: list[parsing.Option]) -> str:
    """`Chosen option: "X", because R` is R, where X is the chosen option's label and so is kept."""
    folded = words.fold(text[:1000])
    label = next((words.fold(option.label) for option in found if option.chosen), None)
    if label and (opening := _CHOICE.match(folded)) and folded.startswith(label, opening.end()):
        because = _BECAUSE.match(folded, opening.end() + len(label))
        return text[because.end() :] if because else text
    return text


def _opening(blocks: list[Block], parts: list[Section], header: set[Block]) -> str:
    """For a record that gives no decision apart: its context, or else its first paragraphs."""
    for candidates in (*(part.opening for part in (*titled(parts, "context"), *parts)), blocks):
        if prose := [b for b in candidates if b.kind in {"text", "item"} and b not in header]:
            return render(prose[:5])
    return ""
