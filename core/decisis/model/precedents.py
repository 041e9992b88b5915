"""A request for precedents, and its hits."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from decisis.model import limits
from decisis.model.base import Model
from decisis.model.decisions import Decision
from decisis.model.fields import JsonObject, Prose, Reference
from decisis.model.queries import DecisionFilter


class PrecedentQuery(DecisionFilter):
    """What is being decided. The filters of a list apply too, before the cut."""

    text: Prose | None = Field(None, description="The question that you face, in your own words.")
    subject: Reference | None = Field(
        None, description="Search by this record's words and evidence."
    )
    inputs: JsonObject | None = Field(
        None, description="Search for decisions made in a like state."
    )
    limit: int = Field(10, ge=1, le=limits.PAGE_ITEMS)

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.text is None and self.subject is None and self.inputs is None:
            raise ValueError("say what to search for: text, subject or inputs")
        return self


class Why(Model):
    """Why a decision was offered."""

    summary: str = Field(description="The reason in a line, for a person.")
    shares: dict[str, float] = Field(description="Each signal's share of the score.")
    words: list[str] = Field([], description="The words that matched.")
    evidence: list[str] = Field([], description="The evidence that it shares with the subject.")
    close: list[str] = Field([], description="The inputs that were alike.")
    far: list[str] = Field([], description="The inputs that differed.")


class Hit(Model):
    """A precedent."""

    decision: Decision
    score: float
    why: Why
    via: list[str] = Field([], description="The superseded decisions that led to this one.")


class Document(NamedTuple):
    """A decision's own words; never those of a record that it links to, which may be hidden."""

    id: str
    question: str
    text: str
    decided_on: date

    @classmethod
    def of(cls, record_id: str, question: str, content: dict[str, Any], at: str) -> Self:
        parts = [content.get(name) for name in ("because", "outcome_summary", "body")]
        for option in content.get("options", ()):
            parts += [option["label"], option.get("summary")]
            parts += [*option.get("pros", ()), *option.get("cons", ())]
        exception = content.get("exception") or {}
        parts += [exception.get("kind"), exception.get("reason"), *content.get("tags", ())]
        return cls(record_id, question, "\n".join(filter(None, parts)), date.fromisoformat(at[:10]))


class DecisionSignals(NamedTuple):
    """What speaks for or against a decision, whatever the query."""

    status: str
    days_old: int
    confidence: str | None
    rating: str | None
    """That of its latest assessment."""
    followers: int
    recent_followers: float
    """Its followers, each fading with age."""


class Candidate(NamedTuple):
    """A decision that matches a query."""

    id: str
    score: float
    """Above 0, and about 1 for a decision that holds each word of the query once."""
    words: Sequence[str] = ()
    """The query's words that it holds, the most telling first."""
    meaning: float = 0.0
    """The part of the score that no word accounts for."""
    same_question: bool = False

    def order(self) -> tuple[bool, float, str]:
        """The key that sorts candidates best first."""
        return not self.same_question, -self.score, self.id
