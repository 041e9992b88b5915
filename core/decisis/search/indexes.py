"""What a search asks of the indexes, whether they are this node's own or shared by all."""

from collections.abc import Callable, Collection, Sequence
from datetime import date
from typing import NamedTuple, Protocol

from decisis.model.errors import DecisisError, Unavailable
from decisis.model.precedents import Candidate
from decisis.plugin.search import JudgingSearch, TextQuery
from decisis.search.estimates import EstimatedSearch, NoMatches
from decisis.store.read.reader import Reader


class PreparedSearch(NamedTuple):
    search: JudgingSearch
    newest: date


class IndexQuery:
    """One query. If an index turns out to be damaged, it is built again and asked once more."""

    def __init__(self, prepare: Callable[[bool], PreparedSearch] | None) -> None:
        self._prepare = prepare
        self._prepared: PreparedSearch | None = None

    @property
    def newest(self) -> date:
        """The day of the newest decision that was searched."""
        return self._prepared.newest if self._prepared else date.min

    @property
    def judge(self) -> JudgingSearch:
        """The search that found the candidates, which can say more about them."""
        return self._prepared.search if self._prepared else EstimatedSearch(NoMatches())

    def best(self, limit: int, among: Collection[str] | None = None) -> Sequence[Candidate]:
        if self._prepare is None:
            return []
        for rebuild in (False, True):
            try:
                if rebuild or self._prepared is None:
                    self._prepared = self._prepare(rebuild)
                return self._prepared.search.best(limit, among)
            except (DecisisError, KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:  # damage can make Rust code panic, which is no Exception
                failure = error
        raise Unavailable(f"the search index cannot be built: {failure}") from failure


class Indexes(Protocol):
    """`LocalIndexes` or a `SharedIndex`. Safe to share between threads."""

    def search(self, reader: Reader, text: str, *, prefix: bool = False) -> IndexQuery:
        """Search the viewer's scopes, having indexed all that was acknowledged before now."""

    def purge(self, org: str) -> None:
        """Remove erased words, or a deleted org, without waiting for a search. Commit first."""

    def expire(self, org: str) -> None:
        """Have the org indexed again, for a change that the trail does not show."""


def text_query(reader: Reader, text: str, *, prefix: bool) -> TextQuery:
    # The org's abbreviations are among its settings, which only members may read.
    return TextQuery(text, reader.settings.abbreviations if reader.viewer.role else {}, prefix)
