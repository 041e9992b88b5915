"""When each token was last used: noted in memory, and saved now and then by a server."""

import time
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

from sqlalchemy import bindparam, or_

from decisis.model.fields import stamp
from decisis.store.db.engine import Database
from decisis.store.db.prepared import Prepared
from decisis.store.db.rows import ORG, Rows
from decisis.store.tables import tokens

_UNSAVED: WeakKeyDictionary[Database, dict[tuple[str, str], float]] = WeakKeyDictionary()
_SAVE = Prepared(
    tokens.update()
    .where(tokens.c.org == ORG, tokens.c.id == bindparam("token"))
    .where(or_(tokens.c.last_used_at.is_(None), tokens.c.last_used_at < bindparam("minute")))
    .values(last_used_at=bindparam("minute"))
)


def note(database: Database, org: str, token_id: str) -> None:
    _UNSAVED.setdefault(database, {})[org, token_id] = time.time()


def unsaved(database: Database, org: str, token_id: str) -> str | None:
    """Return the minute of a use in this process that the store does not have yet."""
    at = _UNSAVED.get(database, {}).get((org, token_id))
    return _minute(at) if at else None


def save(database: Database) -> None:
    """Write the noted minutes, a token at a time so that no other writer waits long."""
    uses = _UNSAVED.get(database, {})
    for (org, token_id), at in uses.copy().items():
        with database.transaction(writes=True) as connection:
            Rows(connection, org).all(_SAVE, token=token_id, minute=_minute(at))
        if uses.get((org, token_id)) == at:
            uses.pop((org, token_id), None)


def _minute(seconds: float) -> str:
    return stamp(datetime.fromtimestamp(seconds // 60 * 60, UTC))
