"""Keyset paging. A cursor is made of the last item's own fields, so it tells nothing else."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, literal, tuple_

from decisis.model import limits
from decisis.model.errors import Invalid
from decisis.model.queries import Paged
from decisis.store.db.rows import AnyRow
from decisis.store.read import planning
from decisis.store.read.reader import Reader


def page(
    reader: Reader,
    statement: Select[*tuple[Any, ...]],
    order: Sequence[ColumnElement[Any]],
    query: Paged,
    *,
    forward: bool = False,
    keep: Callable[[Sequence[AnyRow]], Sequence[AnyRow]] | None = None,
) -> tuple[Sequence[AnyRow], str | None]:
    """Return one page and its cursor. Going forward there is always one, as the list may grow.

    `keep` is a filter that SQL cannot apply: rows are read until enough of them pass it.
    """
    statement = statement.order_by(*(column if forward else column.desc() for column in order))

    def after(position: Sequence[str], most: int) -> Sequence[AnyRow]:
        if not position:
            return reader.fetch(statement.limit(most))
        here, last = tuple_(*order), tuple_(*map(literal, position))
        return planning.fetch_later_page(
            reader, statement.where(here > last if forward else here < last), most
        )

    start = [] if query.cursor is None else _decode(query.cursor, len(order))
    if keep is None:
        found = after(start, query.limit + 1)
    else:
        found = []
        while len(found) <= query.limit and (chunk := after(start, limits.PAGE_ITEMS)):
            found = [*found, *keep(chunk)]
            start = [chunk[-1]._mapping[column] for column in order]
    rows = found[: query.limit]
    if not rows:
        return rows, query.cursor if forward else None
    if len(found) == len(rows) and not forward:
        return rows, None
    return rows, cursor_after(rows[-1], order)


def cursor_after(row: AnyRow, order: Sequence[ColumnElement[Any]]) -> str:
    position = " ".join(getattr(row, column.name) for column in order)
    return urlsafe_b64encode(position.encode()).decode().rstrip("=")


def _decode(cursor: str, length: int) -> list[str]:
    try:
        position = urlsafe_b64decode(cursor + "==").decode()
    except ValueError:
        position = ""
    if position[4:5] != "-" or not position.isprintable() or len(position.split()) != length:
        raise Invalid("cursor: not one that this list gave; pass its next_cursor, or start again")
    return position.split()
