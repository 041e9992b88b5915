"""The receipts of writes that came with an idempotency key."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import bindparam, select

from decisis.model.fields import stamp
from decisis.store.db.prepared import Prepared
from decisis.store.db.rows import ORG, AnyRow
from decisis.store.tables import receipts
from decisis.store.transactions import Writer

LIFETIME = timedelta(hours=24)
_FIND = Prepared(
    select(receipts).where(receipts.c.org == ORG, receipts.c.key == bindparam("wanted"))
)
_PRUNE = Prepared(
    receipts.delete().where(receipts.c.org == ORG, receipts.c.at < bindparam("oldest"))
)


def find(writer: Writer, key: str) -> AnyRow | None:
    """The org's head is locked, so of two requests with one key the second finds the first's."""
    writer.rows.all(_PRUNE, oldest=stamp(datetime.now(UTC) - LIFETIME))
    return writer.rows.first(_FIND, wanted=key)


def keep(writer: Writer, **receipt: Any) -> None:
    writer.rows.insert(receipts, {"at": stamp(datetime.now(UTC)), **receipt})


def drop(writer: Writer, key: str) -> None:
    writer.rows.run(receipts.delete().where(receipts.c.org == ORG, receipts.c.key == key))
