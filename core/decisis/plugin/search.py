"""The contract of a search backend."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from decisis.model.precedents import Candidate, Document

__all__ = [
    "Candidate",
    "Highlight",
    "IndexedOrg",
    "JudgingBackend",
    "JudgingSearch",
    "Search",
    "SearchBackend",
    "SharedBackend",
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

    Two more methods are optional, and make it quicker. `remove(folder, ids)` takes decisions out of
    an index, which is otherwise built again. `in_memory(documents)` returns a snapshot of a few new
    decisions, which spares a `write` before each search; it must change no answer.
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


class IndexedOrg(NamedTuple):
    """One copy of an org's decisions in a shared index, and how much of the trail it has."""

    name: str
    founding_hash: str
    """Tells this org from any other that has had its name."""
    generation: str = "0"
    """Changes when the copy is built again."""
    seq: int = 0
    hash: str = ""


class SharedBackend(Protocol):
    """Keeps every org in one index on a server, which all nodes use.

    If that server is away, or answers in part, a method must raise `Unavailable`.
    """

    name: str

    def load(self, org: str, founding_hash: str) -> IndexedOrg | None:
        """Return what `save` last stored for the org."""

    def save(self, org: IndexedOrg) -> None:
        """Store how far the org has been indexed, where it is lost if its decisions are."""

    def write(
        self, org: IndexedOrg, changed: Mapping[str, tuple[str, Document] | None], revision: int
    ) -> None:
        """Put each decision, by id, in its scope; or remove it. It is then found on any node.

        Several nodes may write at once. A decision's highest `revision` must win.
        """

    def search(
        self, org: IndexedOrg, scopes: Sequence[str], query: TextQuery
    ) -> tuple[JudgingSearch, date]:
        """Prepare a search that counts these scopes alone, and give their latest `decided_on`."""

    def drop(self, org: str, keep: IndexedOrg | None) -> None:
        """Delete the org's other generations; or, with no `keep`, all that has its name."""

    def scrub(self) -> None:
        """Have the text of removed decisions taken off the server's disks."""


class JudgingBackend(SearchBackend, Protocol):
    """A backend that judges its matches. For any other, the core estimates from the scores."""

    def judge(self, snapshots: Sequence[Any], query: TextQuery) -> JudgingSearch:
        """Prepare a search, as `search` does. The core calls this one instead."""
