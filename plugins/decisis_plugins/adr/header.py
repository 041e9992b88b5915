"""The labelled facts of a record (status, date, deciders), wherever its style keeps them."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from decisis_plugins.adr import dates, words
from decisis_plugins.adr.markup import markdown
from decisis_plugins.adr.markup.blocks import Block, Document, Section, before_heading

STATUSES = ("superseded", "deprecated", "rejected", "proposed", "accepted")
_LONGEST = 5_000  # of a paragraph, as far as it is searched for labels
_LABELS = ("status", "decided", "date", "updated", "deciders", "authors", "tags", "title")
_RELATIONS = ("superseded_by", "supersedes")
_LABELLED = re.compile(r"(?:^|(?<=[|·•;] ))([^:|·•;]{1,40}):(?!//)")


class Field(NamedTuple):
    label: str
    value: Block
    source: list[Block]
    """The blocks that hold it, which are none for front matter."""


def fields(document: Document, title: Block | None, parts: list[Section]) -> list[Field]:
    """From front matter, then what stands under the title, then sections such as "Status"."""
    front = document.front_matter.items()
    found = [Field(name, markdown.inline(as_text(value)), []) for name, value in front]
    top = before_heading([block for block in document.blocks if block is not title])
    found += _labelled(top)
    labelled = {block for field in found for block in field.source}
    found += _unlabelled([block for block in top[:3] if block not in labelled])
    for place, part in enumerate(parts):
        opening = [block for block in part.opening if block.kind != "verbatim"]
        if words.means(part.heading.text, *_LABELS, *_RELATIONS, "history"):
            found += _section(part.heading, opening)
        elif in_heading := named(list(_line(part.heading, [part.heading])), "status", "date"):
            found += in_heading
        elif place == 0:  # "Metadata", "Summary" or whatever a team calls its header
            found += named(list(_labelled(opening)), *_LABELS, *_RELATIONS)
    return found


def named(found: list[Field], *meanings: str) -> list[Field]:
    """The fields with such a label, in the order of `meanings`."""
    return [
        f
        for meaning in meanings
        for f in found
        if f.value.text and words.means(f.label.replace("_", " "), meaning)
    ]


def known(found: list[Field]) -> list[Field]:
    return named(found, *_LABELS, *_RELATIONS, "history")


def as_text(value: Any) -> str:
    """YAML reads `{ accepted }`, left over from a template, as a mapping."""
    if isinstance(value, dict):
        return ", ".join(f"{name} {as_text(inner)}".strip() for name, inner in value.items())
    return ", ".join(map(as_text, value)) if isinstance(value, list) else str(value)


def _section(heading: Block, blocks: list[Block]) -> Iterator[Field]:
    for block in blocks:
        own = [field for field in _labelled([block]) if words.means(field.label, *_LABELS)]
        yield from own
        if not own or block.kind == "row":
            yield from (Field(heading.text, statement, [block]) for statement in _statements(block))
    yield from named(list(_columns(blocks)), "deciders", "authors")


def _statements(block: Block) -> Iterator[Block]:
    """A paragraph's lines, but for those that only carry on the one before."""
    starts = [
        line.start()
        for line in re.finditer(
            r"\n(.{0,40})", block.text[:_LONGEST] if block.kind == "text" else ""
        )
        if words.opens(line[1], *STATUSES, *_RELATIONS, "amended") or dates.find(line[1])
    ]
    return (block.part(start, end) for start, end in pairwise([0, *starts, len(block.text)]))


def _labelled(blocks: list[Block]) -> Iterator[Field]:
    yield from _columns(blocks)
    for at, block in enumerate(blocks):
        if block.kind == "row":
            if len(block.cells) >= 2 and not _heads_columns(block):
                yield Field(block.cells[0].text, block.cells[1], [block])
        elif block.kind != "verbatim":
            lines = list(block.part(0, _LONGEST).lines())
            if words.means(lines[0].text, *_LABELS, *_RELATIONS):  # its value is below it
                for value in lines[1:2] or _below(block, blocks[at + 1 : at + 50]):
                    if not any(_line(value, [])):
                        yield Field(lines[0].text, value, [block] if lines[1:] else [block, value])
            for line in lines:
                yield from _line(line, [block])


def _below(label: Block, following: list[Block]) -> list[Block]:
    listed = list(takewhile(lambda block: block.level > label.level, following))
    return listed or (following[:1] if label.kind == "text" else [])


def _unlabelled(blocks: list[Block]) -> Iterator[Field]:
    """A status or a date that stands alone."""
    for block in blocks:
        if words.means(block.text, *STATUSES):
            yield Field("status", block, [block])
        elif (date := dates.find(block.text)) and date.written == block.text:
            yield Field("date", block, [block])


def _heads_columns(row: Block) -> bool:
    return row.level == 0 and sum(words.means(cell.text, *_LABELS) for cell in row.cells) >= 2


def _columns(blocks: list[Block]) -> Iterator[Field]:
    """A table with the labels in its first row."""
    head = None
    for block in blocks:
        if block.kind != "row" or block.level == 0:
            across = _heads_columns(block) or (
                len(block.cells) > 2 and words.find(block.text, "status", "date")
            )
            head = block if across else None
        elif head:
            yield from (
                Field(label.text, cell, [block])
                for label, cell in zip(head.cells, block.cells, strict=False)
            )


def _line(line: Block, source: list[Block]) -> Iterator[Field]:
    """`Status: accepted`, `**Status** accepted`, or several such, side by side."""
    labels = list(_LABELLED.finditer(words.fold(line.text[:1000])))
    if (
        line.bold
        and words.means(line.text[: line.bold], *_LABELS)
        and not (labels and labels[0].end() <= line.bold + 2)
    ):
        yield Field(line.text[: line.bold], line.part(line.bold), source)
    for at, label in enumerate(labels, 1):
        end = labels[at].start() - 2 if at < len(labels) else None
        yield Field(
            line.text[label.start(1) : label.end(1)].strip(), line.part(label.end(), end), source
        )
