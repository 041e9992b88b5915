"""Applying the operations on assessments.

Each assessment is a row of `assessments`. The decision's own row keeps a count and a copy of the
newest few, so that reading a decision takes no further statement and its size has a bound.
"""

from hashlib import sha256
from typing import Any

from sqlalchemy import bindparam, select

from decisis.model import limits
from decisis.model.errors import Invalid
from decisis.model.trail.entries import Entry
from decisis.store.db.rows import ORG, Rows
from decisis.store.tables import assessments

Life = dict[str, Any]
_OF_DECISION = (assessments.c.org == ORG, assessments.c.decision == bindparam("the_id"))
_DELETE = assessments.delete().where(*_OF_DECISION)
_NEWEST = (
    select(assessments.c.content)
    .where(*_OF_DECISION)
    .order_by(assessments.c.at.desc())
    .limit(limits.ASSESSMENTS_CARRIED)
)


def add(rows: Rows, entry: Entry, life: Life) -> Life:
    """Store the entry's assessment, and return the decision's new `life`."""
    actor, at = entry["actor"], entry["ts"]
    id_ = f"asm-{sha256(at.encode()).hexdigest()[:12]}"  # no two entries of an org share a time
    stamp = {"by": actor["name"], "agent": actor["agent"], "at": at, "id": id_}
    content = (entry["data"] or {}) | stamp
    row = {"decision": entry["id"], "at": at, "id": id_, "author_id": actor["id"] or ""}
    rows.insert(assessments, row | {"content": content})
    newest = [*life.get("assessments", ()), content][-limits.ASSESSMENTS_CARRIED :]
    return _carrying(life, newest, life.get("assessment_count", 0) + 1)


def remove(rows: Rows, decision_id: str, assessment_id: str, life: Life) -> Life:
    """Delete one assessment, and return the decision's new `life`."""
    if not rows.run(_DELETE.where(assessments.c.id == assessment_id), the_id=decision_id).rowcount:
        raise Invalid(f"{decision_id} has no assessment {assessment_id}")
    newest = rows.run(_NEWEST, the_id=decision_id).scalars().all()
    return _carrying(life, list(reversed(newest)), life["assessment_count"] - 1)


def remove_all(rows: Rows, decision_id: str, life: Life) -> Life:
    rows.run(_DELETE, the_id=decision_id)
    return _carrying(life, [], 0)


def _carrying(life: Life, newest: list[Any], count: int) -> Life:
    carried = {"assessments": newest, "assessment_count": count}
    return life | carried if count else {k: part for k, part in life.items() if k not in carried}
