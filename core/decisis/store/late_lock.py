"""An optimistic write, for SQLite, where one lock serves every org.

A large batch spends most of its time being checked and sealed. That is done in a read snapshot,
with its rows kept in memory, and the lock is taken only when the first must be written.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, CursorResult, Executable

from decisis.model.scopes import Caller
from decisis.store.accounts import receipts
from decisis.store.db.engine import Database
from decisis.store.db.prepared import Prepared
from decisis.store.db.rows import AnyRow, Rows
from decisis.store.read.reader import Reader
from decisis.store.transactions import Writer, appending


class Overtaken(BaseException):
    """The org changed before the lock was taken, so the write must be run again.

    It is no `Exception`, so that it passes through a plugin's rule without being blamed on it.
    """


@contextmanager
def writing(database: Database, caller: Caller) -> Iterator[tuple[Reader, Writer]]:
    """Work as `transactions.writing` does, or raise `Overtaken` with nothing written."""
    with database.transaction(writes=False) as connection:

        def state() -> object:
            rows = Rows(connection, caller.org)
            reader = Reader(rows, caller)
            # The head misses a revoked token, and a request that left only its receipt.
            return reader.head, reader.viewer, receipts.latest(rows)

        rows = _LateRows(connection, caller.org, state)
        with appending(rows, caller, members_only=True) as opened:
            yield opened


class _LateRows(Rows):
    """Takes the lock before anything is written, and checks that `state` is as it was."""

    def __init__(self, connection: Connection, org: str, state: Callable[[], object]) -> None:
        super().__init__(connection, org)
        self._state, self._at_first, self._is_locked = state, state(), False

    def run(self, statement: Executable, **parameters: Any) -> CursorResult[*tuple[Any, ...]]:
        if statement.is_dml:
            self._lock()
        return super().run(statement, **parameters)

    def all(self, statement: Executable | Prepared, **parameters: Any) -> Sequence[AnyRow]:
        if isinstance(statement, Prepared) and statement.statement.is_dml:
            self._lock()
        return super().all(statement, **parameters)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        self._lock()
        with super().savepoint():
            yield

    def flush(self) -> None:
        if self._waiting:
            self._lock()
        super().flush()

    def _lock(self) -> None:
        if not self._is_locked:
            # SQLite cannot make a snapshot a write once anyone else has written.
            self.connection.exec_driver_sql("ROLLBACK")
            self.connection.exec_driver_sql("BEGIN IMMEDIATE")
            if self._state() != self._at_first:
                raise Overtaken
            self._is_locked = True
