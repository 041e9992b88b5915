"""Telling a terminal how a long index build is going."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
WORTH_SHOWING = 2_000
display: ContextVar[Callable[[Iterable[Any], str], Iterator[Any]] | None] = ContextVar(
    "display", default=None
)
"""The command line sets this to a function that yields the items and shows their count."""


def counted(documents: Iterator[T], total: int) -> Iterator[T]:
    show = display.get()
    if show and total >= WORTH_SHOWING:
        return show(documents, f"Indexing {total:,} decisions")
    return documents
