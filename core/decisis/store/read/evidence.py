"""Finding the evidence that was edited after a decision came to rest on it."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from sqlalchemy import and_, func, or_, select

from decisis.model.trail import operations as ops
from decisis.model.vocabulary import DERIVED_FROM
from decisis.store.db.dialects import among, json_at
from decisis.store.db.rows import AnyRow
from decisis.store.visibility import ENTRIES, LINKS

_REWORDS = or_(
    ENTRIES.c.op.in_([ops.AmendDecision.op, ops.CorrectDecision.op, ops.Erase.op]),
    and_(  # a new status or tag leaves what an entity says as it was
        ENTRIES.c.op == ops.EditEntity.op,
        or_(*(json_at(ENTRIES.c.data, [n]).is_not(None) for n in ("title", "body", "fields"))),
    ),
)
_LAST_EDIT = (
    select(func.max(ENTRIES.c.ts))
    .where(ENTRIES.c.record == LINKS.c.target, ENTRIES.c.ts > LINKS.c.recorded_at, _REWORDS)
    .scalar_subquery()
)
_EDITS = select(LINKS.c.source, LINKS.c.target, _LAST_EDIT).where(
    among(LINKS.c.source, "ids"), LINKS.c.relation == DERIVED_FROM
)


def changed(
    fetch: Callable[..., Sequence[AnyRow]], decisions: Sequence[AnyRow]
) -> dict[str, list[str]]:
    """Return, for each accepted decision, the evidence edited since a person last stood by it."""
    checked = {row.id: _last_checked(row) for row in decisions if row.status == "accepted"}
    found = defaultdict(set)
    for decision, evidence, edited in fetch(_EDITS, ids=list(checked)) if checked else ():
        if edited and edited > checked[decision]:
            found[decision].add(evidence)
    return {decision: sorted(ids) for decision, ids in found.items()}


def _last_checked(row: AnyRow) -> str:
    acts = (row.life[name]["at"] for name in ("approval", "confirmation") if name in row.life)
    return str(max([row.recorded_at, *acts]))
