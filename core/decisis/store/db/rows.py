"""One org's rows, within one transaction."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import (
    BindParameter,
    Connection,
    CursorResult,
    Executable,
    Row,
    Table,
    bindparam,
    select,
)

from decisis.store.db.engine import DatabaseFailure
from decisis.store.db.prepared import Prepared
from decisis.store.tables import links, metadata, records

AnyRow = Row[*tuple[Any, ...]]
ORG: BindParameter[str] = bindparam("the_org")
"""Stands for the transaction's org in any statement."""


def _audience_of(end: str) -> Any:
    wanted = (records.c.org == bindparam("org"), records.c.id == bindparam(end))
    return select(records.c.audience).where(*wanted).scalar_subquery()


_FEW = 3
"""Up to so many rows are inserted quicker one by one than in bulk."""
_INSERTS = {table: Prepared(table.insert()) for table in metadata.sorted_tables}
_INSERTS[links] = Prepared(
    links.insert().values(
        {column.name: bindparam(column.name) for column in links.c}
        | {"source_audience": _audience_of("source"), "target_audience": _audience_of("target")}
    )
)


class Rows:
    """Runs statements for one org. Inserts are buffered until the next statement, to go in bulk."""

    def __init__(self, connection: Connection, org: str) -> None:
        self.connection = connection
        self.org = org
        self._waiting: defaultdict[Table, list[dict[str, Any]]] = defaultdict(list)

    def insert(self, table: Table, row: dict[str, Any]) -> None:
        self._waiting[table].append({"org": self.org, **row})

    def run(self, statement: Executable, **parameters: Any) -> CursorResult[*tuple[Any, ...]]:
        self.flush()
        return self.connection.execute(statement, {"the_org": self.org, **parameters})

    def all(self, statement: Executable | Prepared, **parameters: Any) -> Sequence[AnyRow]:
        if not isinstance(statement, Prepared):
            return self.run(statement, **parameters).all()
        self.flush()
        return statement.run(self.connection, {"the_org": self.org, **parameters})

    def first(self, statement: Prepared, **parameters: Any) -> AnyRow | None:
        return next(iter(self.all(statement, **parameters)), None)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo the block's statements if it raises, and leave the transaction usable."""
        self.flush()
        self.connection.exec_driver_sql("SAVEPOINT nested")
        try:
            yield
        except DatabaseFailure:
            raise  # the whole transaction is lost, and perhaps the savepoint with it
        except BaseException:
            self._waiting.clear()
            self.connection.exec_driver_sql("ROLLBACK TO nested")
            self.connection.exec_driver_sql("RELEASE nested")
            raise
        self.connection.exec_driver_sql("RELEASE nested")

    def flush(self) -> None:
        if not self._waiting:
            return
        waiting, self._waiting = self._waiting, defaultdict(list)
        for table, insert in _INSERTS.items():  # each after the tables that it refers to
            if len(rows := waiting.get(table, ())) > _FEW:
                insert.run_for_each(self.connection, rows)
            else:
                for row in rows:
                    insert.run(self.connection, row)
