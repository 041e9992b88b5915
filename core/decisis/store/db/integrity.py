"""What can be wrong with a database itself. Nothing here changes it."""

from collections.abc import Iterator

from sqlalchemy import Connection, inspect

from decisis.store.tables import metadata

_GUARDS = ("trail_no_delete", "trail_no_rewrite")
_TRIGGERS = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": "SELECT tgname FROM pg_trigger"
    " WHERE tgrelid = to_regclass('trail') AND tgenabled <> 'D'",
}


def engine_version(connection: Connection) -> str:
    name = "SQLite" if connection.dialect.name == "sqlite" else "PostgreSQL"
    return f"{name} {'.'.join(map(str, connection.dialect.server_version_info or ()))}"


def damage(connection: Connection) -> str | None:
    """Return SQLite's first complaint about its file. For PostgreSQL, use pg_amcheck."""
    if connection.dialect.name != "sqlite":
        return None
    verdict = str(connection.exec_driver_sql("PRAGMA quick_check(1)").scalar())
    return None if verdict == "ok" else verdict


def lacks_wal(connection: Connection) -> bool:
    """Whether this is a SQLite file in which readers and writers block each other."""
    is_sqlite = connection.dialect.name == "sqlite"
    return is_sqlite and connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal"


def wrong_encoding(connection: Connection) -> str | None:
    """Return a PostgreSQL database's encoding, unless it is UTF-8."""
    if connection.dialect.name == "sqlite":
        return None
    encoding = str(connection.exec_driver_sql("SHOW server_encoding").scalar())
    return None if encoding == "UTF8" else encoding


def undurable_settings(connection: Connection) -> list[str]:
    """Return the settings under which a crash of the machine can lose an acknowledged write."""
    if connection.dialect.name == "sqlite":
        return []  # each connection sets its own
    names = ("fsync", "synchronous_commit")
    return [name for name in names if connection.exec_driver_sql(f"SHOW {name}").scalar() == "off"]


def missing_parts(connection: Connection) -> Iterator[str]:
    inspector = inspect(connection)
    for table in metadata.sorted_tables:
        if not inspector.has_table(table.name):
            yield f"the table {table.name}"
            continue
        present = {index["name"] for index in inspector.get_indexes(table.name)}
        yield from sorted(f"the index {i.name}" for i in table.indexes if i.name not in present)
    triggers = set(connection.exec_driver_sql(_TRIGGERS[connection.dialect.name]).scalars())
    yield from (f"the trigger {guard}" for guard in _GUARDS if guard not in triggers)
