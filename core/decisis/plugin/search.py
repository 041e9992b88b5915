"""The contract of a search backend."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from decisis.model.precedents import Candidate, Document

__all__ = [
    "Candidate",
    "Highlight",
    "JudgingBackend",
    "JudgingSearch",
    "Search",
    "SearchBackend",
    "TextQuery",
]


class Search(Protocol):
    """One query, over one viewer's scopes."""

    def best(self, limit: int, among: Collection[str] | None = None) -> Sequence[Candidate]:
        """The best matches, best first; fewer than `limit` only when there are no more.

        With `among`, only decisions with those ids. A decision's score is the same in every call,
        and depends on what the snapshots hold, never on the order in which it was written.
        """


class SearchBackend(Protocol):
    """Keeps one index per scope, in a folder that the core names, locks, rebuilds and deletes.

    Only `write` may change the folder's files: the core takes any other change for damage. If a
    method raises anything but a `DecisisError`, the core rebuilds and tries once more.
    """

    name: str

    @property
    def version(self) -> str:
        """Names the format of the folders. Those of another version are built again."""

    def write(self, folder: Path, documents: Iterable[Document], previous: Path | None) -> None:
        """Add the documents to the index in `folder`, replacing any with the same id.

        When a scope is built again, `folder` is empty and `previous` holds its old index, from
        which to reuse what is costly to compute. The core then deletes it.
        """

    def open(self, folder: Path) -> Any:
        """A snapshot of the index. It must outlive later writes, and needs no closing."""

    def search(self, snapshots: Sequence[Any], text: str) -> Search:
        """Prepare to search the snapshots of the viewer's scopes, as if they were one."""


class TextQuery(NamedTuple):
    """The text to search for, and how to read it."""

    text: str
    """If it has several lines, the first is its question."""
    abbreviations: Mapping[str, str] = MappingProxyType({})
    """The org's own, each with what it stands for."""
    prefix: bool = False
    """Whether the last word may be unfinished."""


class Highlight(NamedTuple):
    """Where a word of the query stands in a text."""

    start: int
    end: int
    word: str
    """The query's word."""
    weight: float
    """How much that word tells, on any scale."""


class JudgingSearch(Search, Protocol):
    """A search that also says how well each match covers the query.

    Its methods take the ids of candidates that `best` has returned. Like scores, their answers
    depend on nothing but the query and what the snapshots hold.
    """

    @property
    def unknown(self) -> Sequence[str]:
        """The query's telling words that no decision holds."""

    @property
    def corrections(self) -> Mapping[str, str]:
        """Each word of the query that was read as another, and that other."""

    def coverage(self, decision_id: str) -> float:
        """Rate how well the decision answers the query: 1 or more is close, in any store."""

    def same_matter(self, decision_id: str) -> float:
        """Rate how like the query's question its own is: 1 or more is the same matter."""

    def highlights(self, decision_id: str, text: str) -> Sequence[Highlight]:
        """Find the query's words in one of the decision's texts, in order."""

    def best_passage(self, decision_id: str) -> int | None:
        """Return the offset in `Document.text` of the passage closest in meaning, if known."""


class JudgingBackend(SearchBackend, Protocol):
    """A backend that judges its matches. For any other, the core estimates from the scores."""

    def judge(self, snapshots: Sequence[Any], query: TextQuery) -> JudgingSearch:
        """Prepare a search, as `search` does. The core calls this one instead."""
