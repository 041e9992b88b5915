"""Applying an operation to the tables. Live writes and replays both go through here.

Nothing here checks permissions, reads the clock or makes an id, so a replay is exact.
"""

from typing import Any

from decisis.model.scopes import ORG as WHOLE_ORG
from decisis.model.trail import operations as ops
from decisis.model.trail.entries import PARTS, Entry
from decisis.store.db.rows import Rows
from decisis.store.tables import trail
from decisis.store.write import apply_orgs, apply_records


def apply(rows: Rows, entry: Entry, operation: ops.Operation) -> None:
    """Change the tables as `operation` says, and append its entry to the trail."""
    row: dict[str, Any] = dict(entry)
    salts = row.pop("salts")
    row |= {f"{part}_salt": salts.get(part) for part in PARTS}
    if isinstance(operation, ops.RecordOperation):
        apply_records.change(rows, entry, operation)
        row |= {"record": operation.id, "target": None, "audience": None}
        if isinstance(operation, ops.LinkOperation):
            row |= {"target": operation.target, "audience": operation.audience}
    else:
        apply_orgs.change(rows, operation)
        row |= {"record": None, "target": None, "audience": WHOLE_ORG}
    rows.insert(trail, row)
