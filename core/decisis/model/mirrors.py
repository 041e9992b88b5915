"""Decisions whose truth is kept elsewhere, such as in a git repository."""

from typing import Annotated

from pydantic import Field

from decisis.model import ids, limits
from decisis.model.base import Model
from decisis.model.decisions import DecisionDraft
from decisis.model.fields import Key
from decisis.model.queries import Paged
from decisis.model.scopes import Name

DecisionId = Annotated[str, Field(pattern=ids.PATTERN.replace(ids.PREFIX, "dec"))]


class MirroredDecision(Model):
    """A decision exactly as its file has it. It names other decisions by their ids."""

    id: DecisionId
    decision: DecisionDraft
    author: Name | None = Field(None, description="Who the file says recorded it: a claim.")
    agent: Name | None = None
    superseded_by: list[DecisionId] = Field([], max_length=limits.REFERENCES)


class MirrorBatch(Model):
    """Decisions to copy exactly, and those whose files are gone."""

    name: Key = Field(description="Where they are kept, such as `acme/shop/docs/adr`.")
    decisions: list[MirroredDecision] = Field([], max_length=limits.BATCH_RECORDS)
    withdraw: list[DecisionId] = Field([], max_length=limits.BATCH_RECORDS)


class MirrorQuery(Paged):
    """Whose decisions to list."""

    name: Key
