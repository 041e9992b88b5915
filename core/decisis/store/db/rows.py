"""One org's rows, within one transaction."""

from collections import defaultdict
from typing import Any

from sqlalchemy import (
    BindParameter,
    Connection,
    CursorResult,
    Executable,
    Insert,
    Row,
    Table,
    bindparam,
    select,
)

from decisis.store.tables import links, metadata, records

AnyRow = Row[*tuple[Any, ...]]
ORG: BindParameter[str] = bindparam("the_org")
"""Stands for the transaction's org in any statement."""


def _audience_of(end: str) -> Any:
    wanted = (records.c.org == bindparam("org"), records.c.id == bindparam(end))
    return select(records.c.audience).where(*wanted).scalar_subquery()


_INSERTS: dict[Table, Insert] = {table: table.insert() for table in metadata.sorted_tables}
_INSERTS[links] = links.insert().values(
    {column.name: bindparam(column.name) for column in links.c}
    | {"source_audience": _audience_of("source"), "target_audience": _audience_of("target")}
)


class Rows:
    """Inserts wait until the next statement that could see them, and then go in bulk."""

    def __init__(self, connection: Connection, org: str) -> None:
        self.connection = connection
        self.org = org
        self._waiting: defaultdict[Table, list[dict[str, Any]]] = defaultdict(list)

    def insert(self, table: Table, row: dict[str, Any]) -> None:
        self._waiting[table].append({"org": self.org, **row})

    def run(self, statement: Executable, **parameters: Any) -> CursorResult[*tuple[Any, ...]]:
        self.flush()
        return self.connection.execute(statement, {"the_org": self.org, **parameters})

    def flush(self) -> None:
        if not self._waiting:
            return
        waiting, self._waiting = self._waiting, defaultdict(list)
        for table, insert in _INSERTS.items():  # each after the tables that it refers to
            if table in waiting:
                self.connection.execute(insert, waiting[table])
