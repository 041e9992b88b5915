"""Import Architecture Decision Records and decision logs, and export MADR.

An import has two steps. `reader` turns each file into records, by way of `markup`, `header`,
`content` and `options`, or `logs` for a file with many. `resolving` then reads statuses, dates and
references with the whole source in view. The vocabulary of every language is in `words.toml`.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from decisis.plugin import Failed, Found, Importer, Model, Skipped, Source, hookimpl

if TYPE_CHECKING:
    from decisis import Decision, Ledger


class DateOptions(Model):
    date_order: Literal["day-first", "month-first"] | None = Field(
        None, description="How to read 03/08/2025. By default, the source's other dates settle it."
    )


@hookimpl
def register_importers() -> list[Importer]:
    return [Importer("adr", _read, _write, DateOptions)]


# The parsers take a while to load, and every command loads every plugin.
def _read(source: Source) -> Iterable[Found | Skipped | Failed]:
    from decisis_plugins.adr.importer import read

    return read(source)


def _write(ledger: "Ledger", decisions: Iterable["Decision"], path: Path | None) -> int:
    from decisis_plugins.adr.exporter import write

    return write(ledger, decisions, path)
