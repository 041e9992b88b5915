"""Judging the matches of a search backend that gives only scores and words."""

import re
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

from decisis.plugin.search import Candidate, Highlight, Search

CLOSE_SCORE, SAME_MATTER_SCORE = 0.75, 1.5
"""By the contract, a decision that holds each word of the query once scores about 1."""


class NoMatches:
    """The search for no text at all."""

    def best(self, limit: int, among: Collection[str] | None = None) -> Sequence[Candidate]:
        return []


class EstimatedSearch:
    """Makes a `JudgingSearch` of a plain `Search`."""

    unknown: Sequence[str] = ()
    corrections: Mapping[str, str] = MappingProxyType({})

    def __init__(self, search: Search) -> None:
        self._search = search
        self._found: dict[str, Candidate] = {}

    def best(self, limit: int, among: Collection[str] | None = None) -> Sequence[Candidate]:
        found = self._search.best(limit, among)
        self._found |= {candidate.id: candidate for candidate in found}
        return found

    def coverage(self, decision_id: str) -> float:
        return self._found[decision_id].score / CLOSE_SCORE

    def same_matter(self, decision_id: str) -> float:
        return self._found[decision_id].score / SAME_MATTER_SCORE

    def highlights(self, decision_id: str, text: str) -> Sequence[Highlight]:
        words = {word.casefold() for word in self._found[decision_id].words}
        return [
            Highlight(*found.span(), word, 1.0)
            for found in re.finditer(r"\w+", text)
            if (word := found[0].casefold()) in words
        ]

    def best_passage(self, decision_id: str) -> int | None:
        return None
