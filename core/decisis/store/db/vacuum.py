"""Ridding SQLite's files of erased words. PostgreSQL's files are for its operator to vacuum.

`secure_delete` zeroes a row where it lies, but not the copies that were left behind as pages were
rebalanced: of 2,000 records erased, 3 pages still held words. Only rewriting the file is sure.
"""

from sqlalchemy import Connection

from decisis.store.db.engine import BUSY_SECONDS, Database
from decisis.store.db.rows import Rows


def note(rows: Rows) -> None:
    """Count an erasure in the file's header, in its own transaction, so that no crash hides it."""
    if rows.connection.dialect.name == "sqlite":
        rows.connection.exec_driver_sql(f"PRAGMA user_version = {_noted(rows.connection) + 1}")


def remove(database: Database) -> bool:
    """Rewrite the file. Return False if a long read still needs the old pages; try again then."""
    if not database.file:
        return True
    with database.writing:
        with database.connect() as connection:
            if erasures := _noted(connection):
                connection.exec_driver_sql("VACUUM")
        if erasures:
            with database.transaction(writes=True) as connection:
                if _noted(connection) == erasures:  # no other process has erased meanwhile
                    connection.exec_driver_sql("PRAGMA user_version = 0")
        with database.connect() as connection:
            return _empty_log(connection)


def is_due(connection: Connection) -> bool:
    """Whether something was erased since the file was last rewritten."""
    return connection.dialect.name == "sqlite" and _noted(connection) > 0


def _noted(connection: Connection) -> int:
    return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())


def _empty_log(connection: Connection) -> bool:
    connection.exec_driver_sql("PRAGMA busy_timeout = 1000")  # every writer waits as long
    try:
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
