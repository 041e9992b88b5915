"""Read a table with a row for each decision, from Markdown or from a spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from decisis_plugins.adr import entry_keys, naming, record, references, words
from decisis_plugins.adr.header import Field, Header
from decisis_plugins.adr.markup.blocks import Block, joined
from decisis_plugins.adr.record import Record
from decisis_plugins.adr.references import RecordName

FIELDS = {
    "key": ("id",),
    "number": ("number",),
    "question": ("title", "question"),
    "chosen": ("decision", "choice", "chosen", "suggestion"),
    "because": ("rationale",),
    "body": ("context", "notes"),
    "outcome_summary": ("consequences",),
    "rejected": ("options", "rejected"),
    "status": ("status",),
    "decided_at": ("decided", "date", "updated"),
    "approver": ("deciders", "authors"),
    "tags": ("tags",),
    "paths": ("paths",),
    "superseded_by": ("superseded_by",),
    "supersedes": ("supersedes",),
    "evidence": ("references",),
}
"""Each field that a column can hold, with the meanings of its usual headings, best first."""

_SEVERAL = ("body", "because", "rejected", "evidence")  # fields that may have several columns
_HEADER_LABELS = {"status": "status", "approver": "deciders", "tags": "tags"} | {
    "superseded_by": "superseded by",
    "supersedes": "supersedes",
}
_LONGEST_CHOICE = 200
Columns = dict[int, str]
"""The field of each column that has one, by index."""


def columns(headings: Sequence[str], given: Mapping[int, str] | None = None) -> Columns:
    """Recognise columns by their headings. Those `given` come first."""
    found = _recognised(headings, given)
    if not {"question", "chosen"} & {*found.values()}:  # then a Summary or the like stands for it
        gists = (at for at, heading in enumerate(headings) if words.means(heading, "gist"))
        found |= dict.fromkeys([at for at in gists if at not in (given or {})][:1], "question")
    return found


def _recognised(headings: Sequence[str], given: Mapping[int, str] | None = None) -> Columns:
    found = dict(given or {})
    names = [_names(heading) for heading in headings]
    for field, meanings in FIELDS.items():
        exact = [
            at
            for at, heading in enumerate(headings)
            if entry_keys.slug(heading) == field.replace("_", "-")
        ]
        usual = [
            at
            for m in meanings
            for at, ns in enumerate(names)
            if any(words.means(n, m) for n in ns)
        ]
        free = [at for at in dict.fromkeys([*exact, *usual]) if at not in found]
        if field not in found.values():
            found |= dict.fromkeys(free if field in _SEVERAL else free[:1], field)
    return found


def field_named(name: str) -> str | None:
    """Return the field with this name, or with this as a usual heading."""
    return _recognised([name]).get(0)


def _names(heading: str) -> list[str]:
    """Return a heading whole, and its first part, as in "Rationale / Notes" or "Decision #"."""
    if re.fullmatch(r"(?i)\s*(adr|decision)?\s*[#№]\s*", heading):
        return ["number"]
    return [heading, re.split(r"\s*(?:/|&| and )\s*", heading)[0]]


def is_header(found: Columns) -> bool:
    """Whether the columns say what was decided, and something else that a decision has."""
    return bool({"question", "chosen"} & {*found.values()}) and len({*found.values()}) > 1


def read(
    cells: Sequence[Block],
    headings: Sequence[str],
    found: Columns,
    path: PurePosixPath,
    origin: str,
) -> Record | None:
    """Return the row's record, or None if it has no question or decision."""
    held: dict[str, list[Block]] = defaultdict(list)
    others: dict[str, str] = {}
    for at, cell in enumerate(cells):
        if not cell.text.strip(" -–—"):
            continue
        if field := found.get(at):
            is_verdict = (
                field == "chosen"
                and "question" in found.values()
                and "status" not in found.values()
            )
            held[
                "status" if is_verdict and words.means(cell.text, *words.STATUSES) else field
            ].append(cell)
        else:
            others["".join(headings[at : at + 1]) or f"column {at + 1}"] = cell.with_links()

    def text(field: str) -> str:
        return "\n\n".join(cell.with_links() for cell in held[field])

    if not (titles := held["question"] or held["chosen"]):
        return None
    question, decision = titles[0].text, text("chosen") if held["question"] else ""
    own_id = record.decision_id(text("key"))
    written_id = "".join(cell.flat for cell in (held["key"] or held["number"])[:1])
    entry = entry_keys.slug(written_id) if held["key"] else ""
    identifiers = (naming.identifier(cell.text) for cell in (*held["key"], *held["number"]))
    name = RecordName(
        path,
        question,
        tuple(filter(None, identifiers)),
        entry or entry_keys.entry_name(written_id, question),
        written_id,
    )
    labels = _HEADER_LABELS | {"decided_at": _date_label(headings, found)}
    header = Header(
        [Field(label, cell, []) for field, label in labels.items() for cell in held[field]]
    )
    is_label = len(decision) <= _LONGEST_CHOICE
    chosen = held["chosen"][0].text if decision and is_label else None
    because = "\n\n".join(filter(None, ["" if is_label else decision, text("because")]))
    fields: dict[str, Any] = record.common_fields(name, header) | {
        "because": because or decision or text("body") or question,
        "options": _options(chosen, held["rejected"]),
        "body": text("body") or None,
        "outcome_summary": text("outcome_summary") or None,
        "paths": record.globs(text("paths")),
        "metadata": {"columns": others} if others else {},
    }
    if text("evidence") and not references.urls(references.citations(held["evidence"])):
        fields["metadata"]["links"] = text("evidence")
    cited = [
        cell for field, some in held.items() if field not in ("key", "number") for cell in some
    ]
    return Record(
        name, origin, fields, header, references.citations([joined(cited, "\n")]), id=own_id
    )


def _date_label(headings: Sequence[str], found: Columns) -> str:
    """Keep the column's own heading where it is known: its language hints at the date's order."""
    own = (headings[at] for at, field in found.items() if field == "decided_at")
    return next((heading for heading in own if words.means(heading, "decided", "date")), "date")


def _options(chosen: str | None, cells: list[Block]) -> list[dict[str, Any]]:
    """Split at line breaks or bullets, or else at semicolons, or else at commas."""
    labels = []
    for cell in cells:
        separator = next((mark for mark in "\n•;" if mark in cell.text), ",")
        pieces = re.findall(rf"(?:\([^()]*\)|[^{separator}])+", cell.text)
        labels += [re.sub(r"^(?:[-*•]|\d+[.)]) ", "", piece.strip()) for piece in pieces]
    same = words.squeezed(chosen or "")
    others = [
        x for x in labels if x and words.squeezed(x) != same and not words.means(x, "nothing")
    ]
    first = [{"label": chosen, "chosen": True}] if chosen else []
    return first + [{"label": label} for label in others]
