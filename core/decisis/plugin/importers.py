"""The contract of an importer: it reads files on the caller's machine, and says what it finds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from decisis.plugin.sources import Failed, Source

if TYPE_CHECKING:
    from pydantic import BaseModel

    from decisis.client.ledger import Ledger
    from decisis.model.decisions import Decision


@dataclass(frozen=True)
class Found:
    """A record as its source has it now. `origin` names its file, line or commit in the report.

    `fields` are those of `Ledger.record`, `create_entity` or `link`. A decision or an entity needs
    a `key` that stays the same, and may refer by `TYPE:KEY` to one that is found later.
    """

    origin: str
    fields: Mapping[str, Any]
    _: KW_ONLY
    kind: Literal["decision", "entity", "link"] = "decision"
    source: str | None = None
    """Where a decision's readers can find it: a path from the repository's root, or a commit."""
    warnings: Sequence[str] = ()
    keep: Sequence[str] = ()
    """Fields left as they are if the record is there already. A new `subject` is then linked."""
    successor_of: Sequence[str] = ()
    """Those of its `supersedes` that name it as their successor, though it may be a proposal."""
    supporting: bool = False
    """It is there for others to refer to: made if absent, and reported only if it fails."""
    removed: bool = False
    """The source has dropped it: a link is removed, and an entity is tagged `deleted`."""


@dataclass(frozen=True)
class Skipped:
    """Something that is rightly not a record, such as a template."""

    origin: str
    reason: str


Finding = Found | Skipped | Failed


@dataclass(frozen=True)
class Importer:
    """`read` accounts for all that is in a source, and raises `Invalid` if it can read none of it.

    `write`, if given, serves `decisis export`: it writes the decisions, which come newest first, to
    a path (standard output for None) so that `read` gives them back, and returns their number.

    Each field of the `options` model becomes an option of `decisis import`. A list may be repeated.
    What was given arrives, validated, as `Source.options`.
    """

    name: str
    read: Callable[[Source], Iterable[Finding]]
    write: "Callable[[Ledger, Iterable[Decision], Path | None], int] | None" = None
    options: "type[BaseModel] | None" = None
