"""What the search indexes are fed. They hold every scope, each apart, so no viewer is involved."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

from sqlalchemy import bindparam, select

from decisis.model.precedents import Document
from decisis.model.trail import operations as ops
from decisis.model.trail.entries import Head
from decisis.model.vocabulary import DECISION
from decisis.store.db.dialects import among
from decisis.store.db.rows import ORG, Rows
from decisis.store.tables import records, trail

CHUNK = 2_000
FURTHEST_AHEAD = timedelta(days=31)
_REWORDING = (
    ops.MirrorDecision.op,
    ops.CreateDecision.op,
    ops.AmendDecision.op,
    ops.CorrectDecision.op,
)
_LEAVING = (ops.Move.op, ops.Erase.op)
_WORDS = select(
    records.c.id, records.c.title, records.c.content, records.c.at, records.c.recorded_at
).where(records.c.org == ORG, ~records.c.erased, records.c.audience == bindparam("audience"))


@dataclass
class Changes:
    """Per audience, the decisions to index again; and the audiences to index afresh."""

    reworded: dict[str, set[str]] = field(default_factory=dict)
    afresh: set[str] = field(default_factory=set)


def is_on_trail(rows: Rows, head: Head) -> bool:
    """False when an index was built from another database, or from a later state of this one."""
    wanted = (trail.c.org == ORG, trail.c.seq == head.seq)
    return bool(rows.run(select(trail.c.hash).where(*wanted)).scalar() == head.hash)


def everything(rows: Rows) -> Changes:
    audiences = select(records.c.audience).distinct().where(records.c.org == ORG)
    return Changes(afresh=set(rows.run(audiences.where(records.c.is_decision)).scalars()))


def changes(rows: Rows, after: int) -> Changes:
    """A scope that lost a decision is indexed afresh, so that no trace of its words remains."""
    found, left = Changes(), set()
    touched = (
        select(trail.c.op, records.c.id, records.c.audience)
        .join_from(trail, records, (records.c.org == ORG) & (records.c.id == trail.c.record))
        .where(trail.c.org == ORG, trail.c.seq > after, trail.c.entity == DECISION)
        .where(trail.c.op.in_(_REWORDING + _LEAVING))
    )
    for op, record_id, audience in rows.run(touched):
        found.reworded.setdefault(audience, set()).add(record_id)
        if op in _LEAVING:
            left.add(record_id)
        if op == ops.Erase.op:
            found.afresh.add(audience)
    placings = select(trail.c.id, trail.c.frame).where(
        trail.c.org == ORG,
        among(trail.c.record, sorted(left)),
        trail.c.seq <= after,
        trail.c.op.in_((ops.CreateDecision.op, ops.Move.op)),
    )
    was_in = {row.id: row.frame["audience"] for row in rows.run(placings.order_by(trail.c.seq))}
    found.afresh.update(was_in.values())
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
            document = Document.of(row.id, row.title, row.content, row.at)
            # Ages count from the newest decision, so a mistyped year would age all the others.
            ahead = document.decided_on - date.fromisoformat(row.recorded_at[:10])
            yield document._replace(decided_on=date.min) if ahead > FURTHEST_AHEAD else document
