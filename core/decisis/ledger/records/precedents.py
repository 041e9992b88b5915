"""Finding precedents: candidates from the index and the graph, loaded through the store."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

from decisis.ledger.records.queries import resolved
from decisis.ledger.runtime.unit_of_work import UnitOfWork, reads
from decisis.model.precedents import DecisionSignals, Hit, PrecedentQuery
from decisis.model.queries import DecisionFilter, Items
from decisis.search import ranking, subjects, successors
from decisis.search.ranking import QuerySignals
from decisis.search.similar_inputs import InputSimilarity
from decisis.store.read import listing, ranking_facts

CANDIDATES = 24
_FILTERS = DecisionFilter.model_fields.keys() - {"subject"}


class _ScoredHit(NamedTuple):
    id: str
    claimant: str
    """The decision that matched: this one, or one that it replaced."""
    score: float
    parts: dict[str, float]
    bearing: QuerySignals
    standing: DecisionSignals
    via: list[str]


@reads
def find_precedents(work: UnitOfWork, query: PrecedentQuery) -> Items[Hit]:
    """The decisions most worth reading before this one is made, and why each matched."""
    query = resolved(work, query, "subject", "session", "linked")
    likeness = None if query.inputs is None else InputSimilarity(work.reader, query.inputs)
    offers = {offer.id: offer for offer in _PrecedentSearch(work, query, likeness).offers()}
    hits = []
    for decision in work.reader.decisions(list(offers)):
        offer = offers[decision.id]
        close, far = likeness.fields(offer.claimant) if likeness else ([], [])
        why = ranking.why(offer.bearing, offer.standing, offer.parts, close, far)
        hits.append(Hit(decision=decision, score=offer.score, why=why, via=offer.via))
    return Items[Hit](items=hits)


class _PrecedentSearch:
    def __init__(
        self, work: UnitOfWork, query: PrecedentQuery, likeness: InputSimilarity | None
    ) -> None:
        self._reader, self._query, self._likeness = work.reader, query, likeness
        subject = subjects.read(work.reader, query.subject) if query.subject else subjects.Subject()
        self._subject, self._related = subject, subject.related()
        text = f"{query.text or ''}\n{subject.words}".strip()
        self._search = work.service.indexes.search(work.reader, text)
        filters = {name: value for name in _FILTERS if (value := getattr(query, name))}
        self._filter = DecisionFilter.model_construct(**filters) if filters else None

    def offers(self) -> list[_ScoredHit]:
        """Filters apply before the cut, so look further until the page is full."""
        for size, among in self._reaches():
            bearings, best, more = self._gather(size, among)
            offers = self._rank(bearings, best)
            if self._filter:
                passing = listing.matching(self._reader, [o.id for o in offers], self._filter)
                offers = [offer for offer in offers if offer.id in passing]
            if len(offers) >= self._query.limit or not more:
                break
        return offers[: self._query.limit]

    def _reaches(self) -> Iterator[tuple[int, set[str] | None]]:
        """Most filters pass enough of the best matches. For the rest, search within what passes."""
        size, among = max(CANDIDATES, 2 * self._query.limit), None
        yield size, None
        if self._filter:
            yield 8 * size, None
            among = ranking_facts.passing_or_superseded(self._reader, self._filter)
        for step in count(1):
            yield size * 4**step, among

    def _gather(
        self, size: int, among: Collection[str] | None
    ) -> tuple[dict[str, QuerySignals], float, bool]:
        """The closest to the query, the score of its best match, and whether there may be more."""
        found = self._search.best(size, among)
        matches = {match.id: match for match in found if match.id != self._query.subject}
        best = max([ranking.FAIR_MATCH, *(match.score for match in matches.values())])
        bearings = defaultdict(
            QuerySignals, {id_: QuerySignals(match) for id_, match in matches.items()}
        )
        strengths = {id_: matches[id_].score / best for id_ in list(matches)[: ranking.VOTERS]}
        for follower, precedent in ranking_facts.followed(self._reader, matches):
            if follower in strengths:
                bearings[precedent].voters.append(strengths[follower])
            if precedent in strengths:
                bearings[follower].leaders.append(strengths[precedent])
        related = [id_ for id_ in self._related if among is None or id_ in among]
        similar = self._likeness.best(size, among) if self._likeness else []
        bearings |= {
            id_: QuerySignals() for id_ in (*related[:size], *similar) if id_ not in bearings
        }
        bearings.pop(self._query.subject or "", None)

        if unscored := bearings.keys() - matches.keys():
            for match in self._search.best(len(unscored), unscored):
                bearings[match.id].match = match
        alike = subjects.about_a(self._reader, self._subject.type, bearings)
        for id_, bearing in bearings.items():
            bearing.evidence = self._subject.evidence.get(id_, ())
            bearing.same_subject = id_ in self._subject.decided_by
            bearing.same_subject_type = id_ in alike and not bearing.same_subject
            bearing.likeness = self._likeness.scores.get(id_, 0) if self._likeness else 0
        closest = sorted(bearings, key=lambda id_: (-ranking.closeness(bearings[id_], best), id_))
        more = max(len(found), len(related), len(similar), len(closest)) >= size
        return {id_: bearings[id_] for id_ in closest[:size]}, best, more

    def _rank(self, bearings: dict[str, QuerySignals], best: float) -> list[_ScoredHit]:
        """A superseded decision's claim passes to the one in force, which keeps the best it has."""
        standings = ranking_facts.of(self._reader, bearings, self._search.newest, ranking.fading)
        claimants = [
            i for i in standings if not ranking.is_merely_popular(bearings[i], standings[i])
        ]
        superseded = [id_ for id_ in claimants if standings[id_].status == "superseded"]
        heirs = successors.in_force(
            self._reader, [] if "superseded" in self._query.status else superseded
        )
        unknown = {id_ for ends in heirs.values() for id_ in ends} - standings.keys()
        standings |= ranking_facts.of(self._reader, unknown, self._search.newest, ranking.fading)

        claims = []
        for claimant in claimants:
            bearing = bearings[claimant]
            ends = {id_: via for id_, via in heirs.get(claimant, {}).items() if id_ in standings}
            for id_, via in (ends or {claimant: []}).items():
                parts = ranking.parts(bearing, standings[id_], best)
                score = round(sum(parts.values()), 6)
                claims.append(_ScoredHit(id_, claimant, score, parts, bearing, standings[id_], via))
        offers: dict[str, _ScoredHit] = {}
        for claim in sorted(claims, key=lambda claim: (-claim.score, claim.id, claim.via)):
            via = offers.setdefault(claim.id, claim).via
            via += [step for step in claim.via if step not in via]
        offers.pop(self._query.subject or "", None)
        return list(offers.values())
