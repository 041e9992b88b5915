"""What the search indexes are fed. They hold every scope, each apart, so no viewer is involved."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import count

from sqlalchemy import bindparam, literal_column, select

from decisis.model.precedents import Document
from decisis.model.trail import operations as ops
from decisis.model.trail.entries import Head
from decisis.model.vocabulary import DECISION
from decisis.store.db.dialects import among
from decisis.store.db.prepared import Prepared
from decisis.store.db.rows import ORG, AnyRow, Rows
from decisis.store.read.reader import Reader
from decisis.store.tables import records, trail
from decisis.store.visibility import RECORDS

CHUNK = 2_000
RECENT_ENTRIES = 48
FURTHEST_AHEAD = timedelta(days=31)
_REWORDING = (
    ops.MirrorDecision.op,
    ops.CreateDecision.op,
    ops.AmendDecision.op,
    ops.CorrectDecision.op,
)
_LEAVING = (ops.Move.op, ops.Erase.op)
_REDATING = (ops.MirrorDecision.op, ops.CorrectDecision.op)
_WORDS = select(
    records.c.id, records.c.title, records.c.content, records.c.at, records.c.recorded_at
).where(records.c.org == ORG, ~records.c.erased, records.c.audience == bindparam("audience"))
_HASH = Prepared(select(trail.c.hash).where(trail.c.org == ORG, trail.c.seq == bindparam("at_seq")))
_ABOUT_ITS_RECORD = (records.c.org == ORG) & (records.c.id == trail.c.record)
_SINCE = Prepared(
    select(trail.c.hash, trail.c.op, trail.c.entity, trail.c.record)
    .where(trail.c.org == ORG, trail.c.seq >= bindparam("since"))
    .order_by(trail.c.seq)
    .limit(literal_column(str(RECENT_ENTRIES + 1)))
)
_VISIBLE_WORDS = Prepared(
    select(*(RECORDS.c[column.name] for column in _WORDS.selected_columns)).where(
        among(RECORDS.c.id, "ids")
    )
)


@dataclass
class Changes:
    """Per audience, the decisions to index again and to remove; and audiences to index afresh."""

    reworded: dict[str, set[str]] = field(default_factory=dict)
    removed: dict[str, set[str]] = field(default_factory=dict)
    afresh: set[str] = field(default_factory=set)
    unscrubbed: set[str] = field(default_factory=set)
    """The audiences that a decision which is now erased has ever been in."""


def hash_at(rows: Rows, seq: int) -> str | None:
    """Tells an index that was built from another database, or from a later state of this one."""
    found = rows.first(_HASH, at_seq=seq)
    return str(found.hash) if found else None


def founding_hash(rows: Rows) -> str | None:
    return hash_at(rows, 1)


def recent(reader: Reader, indexed: Head) -> list[Document] | None:
    """Return the viewer's decisions that are newer than an index; None if more has changed."""
    if reader.is_writing:  # it would see what it has not committed
        return None
    entries = reader.fetch(_SINCE, since=indexed.seq)
    if not entries or entries[0].hash != indexed.hash or len(entries) > RECENT_ENTRIES:
        return None
    changed = [it for it in entries[1:] if it.entity == DECISION and it.op in _REWORDING + _LEAVING]
    if any(entry.op != ops.CreateDecision.op for entry in changed):
        return None
    ids = [entry.record for entry in changed]
    return list(map(_document, reader.fetch(_VISIBLE_WORDS, ids=ids))) if ids else []


def between(
    rows: Rows, after: int, upto: int
) -> tuple[dict[str, tuple[str, Document] | None], bool]:
    """Return how each decision that these entries touch is now, and whether one was erased."""
    wanted = (trail.c.seq > after, trail.c.seq <= upto, trail.c.op.in_(_REWORDING + _LEAVING))
    touched = select(trail.c.record, trail.c.op).where(
        trail.c.org == ORG, trail.c.entity == DECISION
    )
    entries = rows.run(touched.where(*wanted)).all()
    changed: dict[str, tuple[str, Document] | None] = {entry.record: None for entry in entries}
    present = select(*_WORDS.selected_columns, records.c.audience).where(
        records.c.org == ORG, ~records.c.erased, among(records.c.id, list(changed))
    )
    changed |= {row.id: (row.audience, _document(row)) for row in rows.run(present)}
    return changed, any(entry.op == ops.Erase.op for entry in entries)


def newest(rows: Rows, audience: str) -> date:
    """Return the latest `decided_on` of an audience's documents."""
    latest_first = _WORDS.where(records.c.is_decision == True).order_by(records.c.at.desc())  # noqa: E712
    for offset in count(0, 20):
        found = rows.run(latest_first.limit(20).offset(offset), audience=audience).all()
        day = max((_document(row).decided_on for row in found), default=date.min)
        if day != date.min or not found:
            break
    return day


def everything(rows: Rows) -> Changes:
    audiences = select(records.c.audience).distinct().where(records.c.org == ORG)
    return Changes(afresh=set(rows.run(audiences.where(records.c.is_decision)).scalars()))


def changes(rows: Rows, after: int) -> Changes:
    found, left, erased = Changes(), dict[str, str](), set()
    touched = (
        select(trail.c.op, records.c.id, records.c.audience)
        .join_from(trail, records, _ABOUT_ITS_RECORD)
        .where(trail.c.org == ORG, trail.c.seq > after, trail.c.entity == DECISION)
        .where(trail.c.op.in_(_REWORDING + _LEAVING))
    )
    for op, record_id, audience in rows.run(touched):
        if op == ops.Erase.op:
            erased.add(record_id)
        else:
            found.reworded.setdefault(audience, set()).add(record_id)
        if op in _LEAVING or op in _REDATING:
            left[record_id] = audience
    placings = select(trail.c.id, trail.c.frame).where(
        trail.c.org == ORG,
        among(trail.c.record, sorted(left)),
        trail.c.op.in_((ops.CreateDecision.op, ops.Move.op)),
    )
    for record_id, frame in rows.run(placings) if left else ():
        found.removed.setdefault(frame["audience"], set()).add(record_id)
        if record_id in erased:
            found.unscrubbed.add(frame["audience"])
    return found


def to_index(rows: Rows, changed: Changes) -> dict[str, Collection[str]]:
    """The decisions to write into each audience's index. All that start afresh share one scan."""
    found = {audience: list[str]() for audience in changed.afresh}
    if found:
        wanted = (
            records.c.org == ORG,
            records.c.is_decision,
            among(records.c.audience, list(found)),
        )
        for audience, id_ in rows.run(select(records.c.audience, records.c.id).where(*wanted)):
            found[audience].append(id_)
    return {**changed.reworded, **found}


def documents(rows: Rows, audience: str, ids: Collection[str]) -> Iterator[Document]:
    ordered, some = sorted(ids), _WORDS.where(among(records.c.id, "ids")).order_by(records.c.id)
    for start in range(0, len(ordered), CHUNK):
        for row in rows.run(some, audience=audience, ids=ordered[start : start + CHUNK]).all():
            yield _document(row)


def _document(row: AnyRow) -> Document:
    document = Document.of(row.id, row.title, row.content, row.at)
    # Ages count from the newest decision, so a mistyped year would age all the others.
    ahead = document.decided_on - date.fromisoformat(row.recorded_at[:10])
    return document._replace(decided_on=date.min) if ahead > FURTHEST_AHEAD else document


def founding_hash_of(reader: Reader) -> str:
    found = reader.fetch(_HASH, at_seq=1)
    return str(found[0].hash) if found else ""
