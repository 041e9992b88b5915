"""Bringing a database to this program's schema, or refusing one that is ahead of it."""

from contextlib import nullcontext
from pathlib import Path

from sqlalchemy import Connection

from decisis.model.errors import Unavailable
from decisis.store.db.engine import Database

REVISIONS = ("0001", "0002")
"""Listed here so that opening a current store need not import Alembic, which is slow to load."""
_MIGRATION_LOCK = 0xDEC1515
_HAS_VERSION = {
    "sqlite": "SELECT count(*) FROM sqlite_master WHERE name = 'alembic_version'",
    "postgresql": "SELECT to_regclass('alembic_version') IS NOT NULL",
}


def prepare(database: Database) -> None:
    with database.connect() as connection:
        if revision(connection) == REVISIONS[-1]:
            return
    from alembic import command
    from alembic.config import Config
    from filelock import FileLock

    # Several processes may start on one empty store; each migrates in turn, and all but one idle.
    with FileLock(f"{database.file}.lock") if database.file else nullcontext():
        if database.file:
            with database.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        with database.transaction(writes=True) as connection:
            if not database.file:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            config = Config(attributes={"connection": connection})
            folder = str(Path(__file__).parents[1] / "migrations")
            config.set_main_option("script_location", folder.replace("%", "%%"))
            command.upgrade(config, "head")
    database.close()  # SQLite reads the planner's statistics as a connection opens


def revision(connection: Connection) -> str | None:
    if not connection.exec_driver_sql(_HAS_VERSION[connection.dialect.name]).scalar():
        return None
    found: str | None = connection.exec_driver_sql(
        "SELECT version_num FROM alembic_version"
    ).scalar()
    if found is not None and found not in REVISIONS:
        raise Unavailable(
            f"this store is at schema {found}, newer than this Decisis knows ({REVISIONS[-1]}); "
            "upgrade Decisis to open it"
        )
    return found
