"""Find erased records by the digest that stands for their key."""

from collections.abc import Collection

from sqlalchemy import select

from decisis.store import lookups
from decisis.store.db.dialects import among
from decisis.store.db.rows import ORG
from decisis.store.read.reader import Reader, RecordSummary
from decisis.store.tables import marks
from decisis.store.visibility import RECORDS

_ERASED = (
    select(marks.c.value, *(RECORDS.c[name] for name in RecordSummary._fields))
    .where(marks.c.org == ORG, marks.c.kind == lookups.ERASED_KEY, among(marks.c.value, "digests"))
    .where(RECORDS.c.id == marks.c.record)
    .order_by(RECORDS.c.recorded_at.desc())
)


def erased_records(
    reader: Reader, names: Collection[tuple[str, str]]
) -> dict[tuple[str, str], list[RecordSummary]]:
    """Return the visible erased records that had each type and key, newest first."""
    by_digest = {lookups.key_digest(*name): name for name in names}
    found: dict[tuple[str, str], list[RecordSummary]] = {}
    for digest, *summary in reader.fetch(_ERASED, digests=by_digest.keys()) if names else ():
        found.setdefault(by_digest[digest], []).append(RecordSummary(*summary))
    return found
