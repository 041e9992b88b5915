"""Records on their way in from files, and the report of what became of each."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from decisis.model import limits
from decisis.model.base import Model
from decisis.model.decisions import DecisionDraft
from decisis.model.entities import EntityDraft, LinkDraft
from decisis.model.fields import Key, Reference, Word
from decisis.model.scopes import Name, Scope

Result = Literal["created", "updated", "unchanged", "skipped", "failed"]


class ImportItem(Model):
    """One decision, entity or link, as its source has it now."""

    decision: DecisionDraft | None = None
    entity: EntityDraft | None = None
    link: LinkDraft | None = None
    keep: tuple[Word, ...] = Field((), max_length=50, description="Fields not to follow later.")
    successor_of: tuple[Reference, ...] = Field(
        (), max_length=limits.REFERENCES, description="Those superseded by it, accepted or not."
    )
    removed: bool = Field(False, description="The source no longer has this entity or link.")

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if [self.decision, self.entity, self.link].count(None) != 2:
            raise ValueError("give exactly one of decision, entity and link")
        if (record := self.decision or self.entity) and record.key is None:
            raise ValueError("key: is required, so that importing again makes no duplicate")
        if self.decision and self.removed:
            raise ValueError("a decision is not removed; give it the status deprecated")
        return self


class Planned(NamedTuple):
    """A record that an earlier batch of the same dry run would have created."""

    type: Word
    key: Key
    scope: Scope


class ImportBatch(Model):
    """Records to bring in, each apart: one that fails does not stop the others."""

    items: list[ImportItem] = Field(max_length=limits.BATCH_RECORDS)
    importer: Name | None = Field(None, description="The plugin that read them.")
    scope: Scope | None = Field(None, description="If you cannot write here, refuse the batch.")
    more: bool = Field(False, description="More will follow, so an item may wait for them.")


class PreviewBatch(ImportBatch):
    """Records to try, without writing."""

    planned: list[Planned] = Field([], max_length=limits.GRAPH_NODES)


class ItemResult(Model):
    """What became of one item. One that is `waiting` wrote nothing, and is to be sent again."""

    result: Result | Literal["waiting"]
    id: str | None = None
    reason: str | None = None
    missing: tuple[str, ...] = Field((), description="Its references that nothing answers to.")


class ImportNote(Model):
    """What became of one file, line or commit."""

    origin: str
    result: Result
    id: str | None = None
    reason: str | None = None
    warnings: list[str] = []


class ImportReport(Model):
    """The counts are whole. `items` leaves out all but the first thousand that need no remark."""

    dry_run: bool
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    failed: int = 0
    warnings: int = 0
    notice: str | None = Field(None, description="Why no record was found, if none was.")
    items: list[ImportNote] = []
