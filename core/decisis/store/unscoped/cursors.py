"""How far each listener and job has got, and which node is running it. Nothing here reads words.

A node leases a cursor by moving its `due_at` ahead, and keeps moving it while it works. If the node
dies, the cursor falls due again.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, bindparam, exists, func, null, or_, select

from decisis.store.db.engine import Database
from decisis.store.db.rows import AnyRow, Rows
from decisis.store.tables import cursors, members, orgs, subscriptions


class Cursor(NamedTuple):
    org: str
    id: str
    plugin: str
    name: str
    subscription: str | None
    position: str
    due_at: str
    failures: int
    member: str | None
    """The name of the member who subscribed."""


_DUE = (
    select(*(cursors.c[name] for name in Cursor._fields[:-1]), members.c.name.label("member"))
    .join_from(cursors, orgs, orgs.c.org == cursors.c.org)
    .outerjoin(
        subscriptions,
        and_(subscriptions.c.org == cursors.c.org, subscriptions.c.id == cursors.c.subscription),
    )
    .outerjoin(
        members,
        and_(members.c.org == subscriptions.c.org, members.c.id == subscriptions.c.member_id),
    )
    .where(cursors.c.due_at <= bindparam("now"))
    .where(or_(~cursors.c.follows_trail, cursors.c.position < orgs.c.ts))
    .order_by(cursors.c.due_at)
)
_FAILING = (
    select(cursors.c.plugin, cursors.c.name, func.count(), func.max(cursors.c.error))
    .where(cursors.c.failures > 0)
    .group_by(cursors.c.plugin, cursors.c.name)
    .order_by(cursors.c.plugin, cursors.c.name)
)


def due(database: Database, now: str) -> list[Cursor]:
    """Return the jobs whose time has come and the listeners that are behind, longest due first."""
    with database.transaction(writes=False) as connection:
        return [Cursor._make(row) for row in connection.execute(_DUE, {"now": now})]


def failing(database: Database) -> Sequence[AnyRow]:
    """Return (plugin, name, count, an error) for each task that has stopped somewhere."""
    with database.transaction(writes=False) as connection:
        return connection.execute(_FAILING).all()


def add(rows: Rows, plugin: str, name: str, subscription: str | None, **state: str | bool) -> None:
    """Insert a cursor. `state` is its `follows_trail`, `position` and `due_at`."""
    owner = {"plugin": plugin, "name": name, "subscription": subscription}
    key = "/".join(filter(None, owner.values()))
    rows.insert(cursors, {"id": key, **owner, "lease": None, "failures": 0, "error": None, **state})


def add_missing(
    database: Database, plugin: str, name: str, *, per_subscription: bool, **state: str | bool
) -> None:
    """Give a task a cursor for each org, or each of its plugin's subscriptions, that has none."""
    has_one = exists().where(cursors.c.plugin == plugin, cursors.c.name == name)
    missing: Any
    if per_subscription:
        its = (cursors.c.org == subscriptions.c.org, cursors.c.subscription == subscriptions.c.id)
        missing = select(subscriptions.c.org, subscriptions.c.id)
        missing = missing.where(subscriptions.c.plugin == plugin, ~has_one.where(*its))
    else:
        has_one = has_one.where(cursors.c.org == orgs.c.org, cursors.c.id == f"{plugin}/{name}")
        missing = select(orgs.c.org, null()).where(~has_one)
    with database.transaction(writes=False) as connection:
        if connection.execute(missing.limit(1)).first() is None:
            return
    with database.transaction(writes=True) as connection:
        if not database.file:  # or two nodes that start together would insert the same rows
            connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(cursors.name))))
        for org, subscription in connection.execute(missing).all():
            add(rows := Rows(connection, org), plugin, name, subscription, **state)
            rows.flush()


def claim(database: Database, cursor: Cursor, lease: str, until: str) -> bool:
    """Lease a cursor, unless it has changed since it was read. Return whether it is now ours."""
    unchanged = (cursors.c.due_at == cursor.due_at, cursors.c.position == cursor.position)
    return _update(database, cursor, unchanged, lease=lease, due_at=until)


def save(database: Database, cursor: Cursor, held: str, /, **changes: str | int | None) -> bool:
    """Change a cursor under the lease `held`. Return False if that lease or the cursor is gone."""
    return _update(database, cursor, [cursors.c.lease == held], **changes)


def rewind(database: Database) -> None:
    """Put every cursor back to the start, as if no progress had been saved. For contract tests."""
    with database.transaction(writes=True) as connection:
        connection.execute(cursors.update().values(position="", due_at=""))


def _update(
    database: Database, cursor: Cursor, conditions: Sequence[ColumnElement[bool]], **changes: Any
) -> bool:
    wanted = (cursors.c.org == cursor.org, cursors.c.id == cursor.id, *conditions)
    with database.transaction(writes=True) as connection:
        return bool(connection.execute(cursors.update().where(*wanted).values(changes)).rowcount)
