"""Keyset paging. A cursor is made of the last item's own fields, so it tells nothing else."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, literal, tuple_

from decisis.model.errors import Invalid
from decisis.model.queries import Paged
from decisis.store.db.rows import AnyRow
from decisis.store.read.reader import Reader


def page(
    reader: Reader,
    statement: Select[*tuple[Any, ...]],
    order: Sequence[ColumnElement[Any]],
    query: Paged,
    *,
    forward: bool = False,
) -> tuple[Sequence[AnyRow], str | None]:
    """One page and its cursor. Going forward there is always one, since the list may yet grow."""
    if query.cursor is not None:
        here, last = tuple_(*order), tuple_(*map(literal, _decode(query.cursor, len(order))))
        statement = statement.where(here > last if forward else here < last)
    statement = statement.order_by(*(column if forward else column.desc() for column in order))
    found = reader.fetch(statement.limit(query.limit + 1))
    rows = found[: query.limit]
    if not rows:
        return rows, query.cursor if forward else None
    if len(found) == len(rows) and not forward:
        return rows, None
    position = " ".join(rows[-1]._mapping[column] for column in order)
    return rows, urlsafe_b64encode(position.encode()).decode().rstrip("=")


def _decode(cursor: str, length: int) -> list[str]:
    try:
        position = urlsafe_b64decode(cursor + "==").decode()
    except ValueError:
        position = ""
    if position[4:5] != "-" or not position.isprintable() or len(position.split()) != length:
        raise Invalid("cursor: not one that this list gave; pass its next_cursor, or start again")
    return position.split()
