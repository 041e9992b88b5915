"""Applying `decision_mirror`: a decision becomes exactly what its file says.

The result must not depend on an earlier mirror of the same decision, since the trail may leave
those out: see store/unscoped/checkouts.py.
"""

from sqlalchemy import select

from decisis.model.scopes import ORG as WHOLE_ORG
from decisis.model.scopes import PUBLIC, WITHDRAWN
from decisis.model.trail import operations as ops
from decisis.model.trail.entries import Entry
from decisis.store.db.rows import ORG, Rows
from decisis.store.tables import links
from decisis.store.write import apply_links


def relink(
    rows: Rows, entry: Entry, operation: ops.MirrorDecision, audience: str, refs: list[list[str]]
) -> list[list[str]]:
    """Replace the links that a file can state, and return the decision's new `refs`.

    Those to its subject, its session and records outside the org's scope stay as they are.
    """
    own = (links.c.org == ORG, links.c.source == operation.id, links.c.audience == audience)
    found = rows.run(select(links.c.relation, links.c.target, links.c.target_audience).where(*own))
    existing = {(relation, target): seen_by for relation, target, seen_by in found}
    kept = {tuple(ref[1:]) for ref in refs if not ops.Ref(*ref).is_mirrored}
    stale = {
        edge
        for edge, seen_by in existing.items()
        if edge[0] in ops.MIRRORED_RELATIONS and seen_by in (WHOLE_ORG, PUBLIC, WITHDRAWN)
    } - kept
    remaining = existing.keys() - stale
    apply_links.remove(rows, operation.id, audience, stale)
    apply_links.add(
        rows, entry, audience, (r[1:] for r in operation.refs if r[1:] not in remaining)
    )
    stated = [list(ref) for ref in operation.refs]
    return [ref for ref in refs if tuple(ref[1:]) in remaining and ref not in stated] + stated
