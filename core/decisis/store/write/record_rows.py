"""Loading and saving a row of `records`, with the `marks` that it is looked up by."""

from typing import Any

from sqlalchemy import bindparam, select

from decisis.model.errors import Invalid
from decisis.model.trail.entries import Entry
from decisis.model.vocabulary import DECISION
from decisis.store import lookups
from decisis.store.db.rows import ORG, Rows
from decisis.store.tables import marks, records

Record = dict[str, Any]
"""A row of `records`, or some of its columns."""
ERASED = "[erased]"

_THE_RECORD = (records.c.org == ORG, records.c.id == bindparam("the_id"))
_LOAD, _UPDATE = select(records).where(*_THE_RECORD), records.update().where(*_THE_RECORD)


def new_record(entry: Entry, audience: str, title: str, content: dict[str, Any]) -> Record:
    """Return the row of a record that this entry creates."""
    return {
        "id": entry["id"],
        "audience": audience,
        "is_decision": entry["entity"] == DECISION,
        "type": entry["entity"],
        "category": None,
        "decision_type": None,
        "erased": False,
        "at": entry["ts"],
        "recorded_at": entry["ts"],
        "author_id": entry["actor"]["id"] or "",
        "author": entry["actor"]["name"],
        "agent": entry["actor"]["agent"],
        "key": content.pop("key", None),
        "title": title,
        "refs": [],
        "life": {},
        "detail": None,
        "content": content,
        "mirror": None,
    }


def load(rows: Rows, record_id: str) -> Record:
    row = rows.run(_LOAD, the_id=record_id).first()
    if row is None:
        raise Invalid(f"{record_id} was never created")
    return row._asdict()


def insert(rows: Rows, record: Record) -> None:
    rows.insert(records, record)
    for kind, value in lookups.marks_of(record):
        rows.insert(marks, {"kind": kind, "value": value, "record": record["id"]})


def save(rows: Rows, record: Record, changes: Record) -> None:
    """Write a record's changed columns, and bring its marks up to date."""
    if not changes:
        return
    rows.run(_UPDATE, the_id=record["id"], **changes)
    before, after = lookups.marks_of(record), lookups.marks_of(record | changes)
    for kind, value in before - after:
        mark = (marks.c.kind == kind, marks.c.value == value, marks.c.record == record["id"])
        rows.run(marks.delete().where(marks.c.org == ORG, *mark))
    for kind, value in after - before:
        rows.insert(marks, {"kind": kind, "value": value, "record": record["id"]})


def patched(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return `values` with `changes` merged in. A null removes its key."""
    merged = values | changes
    return {name: value for name, value in merged.items() if changes.get(name, True) is not None}
