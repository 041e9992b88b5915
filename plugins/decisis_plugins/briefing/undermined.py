"""Decisions in force whose evidence has fallen since they were made."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from pydantic import Field

from decisis import Decision, Entity, Link
from decisis.plugin import Ledger, Model
from decisis_plugins.briefing.fetching import Mention, among, latest, links, records

_FELLING = ["debunks", "supersedes"]


class Fallen(Mention):
    """A piece of evidence that no longer stands."""

    fate: Literal["debunked", "superseded"]
    by: str | None = Field(description="The record that felled it, if you can see one.")
    at: datetime


class Undermined(Model):
    """A decision to look at again. Superseding, deprecating or assessing it settles that."""

    decision: Decision
    evidence: list[Fallen]


def undermined(ledger: Ledger) -> list[Undermined]:
    """The most recently undermined first."""
    suspects = [link.target for link in latest(ledger.links, relation=_FELLING)]
    suspects += (entity.id for entity in latest(ledger.entities, status="debunked"))
    cited = links(ledger, "target", suspects, "derived_from")
    in_force = among(ledger.decisions, "ids", (link.source for link in cited), status="accepted")
    decisions = {decision.id: decision for decision in in_force}
    pairs = sorted({(link.source, link.target) for link in cited if link.source in decisions})
    falls = first_falls(ledger, [target for _, target in pairs])
    lost = defaultdict(list)
    for decision, piece in pairs:
        first = falls.get(piece)
        if first and first.by != decision and _last_weighed(decisions[decision]) <= first.at:
            lost[decision].append(first)
    found = [Undermined(decision=decisions[id_], evidence=fallen) for id_, fallen in lost.items()]
    return sorted(found, key=lambda item: max(fall.at for fall in item.evidence), reverse=True)


def first_falls(ledger: Ledger, evidence: list[str]) -> dict[str, Fallen]:
    """Return when and how each of these records first fell, for those that have."""
    blows = defaultdict(list)
    for link in among(ledger.links, "target", evidence, relation=_FELLING):
        blows[link.target].append(link)
    known = records(ledger, {*evidence, *(link.source for by in blows.values() for link in by)})
    falls = {
        id_: list(_falls(ledger, known[id_], blows[id_], known)) for id_ in dict.fromkeys(evidence)
    }
    return {id_: min(found, key=lambda fall: fall.at) for id_, found in falls.items() if found}


def _falls(
    ledger: Ledger, piece: Decision | Entity, blows: list[Link], known: dict[str, Decision | Entity]
) -> Iterator[Fallen]:
    explained = False
    for link in blows:
        source, at = known[link.source], link.recorded_at
        if isinstance(source, Decision):
            replaced = isinstance(piece, Decision) and source.id in piece.superseded_by
            if not (replaced if link.relation == "supersedes" else source.status == "accepted"):
                continue
            at = _took_effect(source)
        fate = "superseded" if link.relation == "supersedes" else "debunked"
        explained = True
        yield Fallen.of(piece, fate=fate, by=source.id, at=at)
    if piece.status == "debunked" and not explained:
        moves = (e.ts for e in ledger.history(piece.id) if e.data.get("status") == "debunked")
        yield Fallen.of(piece, fate="debunked", by=None, at=max(moves, default=piece.recorded_at))


def _took_effect(decision: Decision) -> datetime:
    approval = decision.approval
    return approval.at if approval and approval.at > decision.recorded_at else decision.decided_at


def _last_weighed(decision: Decision) -> datetime:
    return max([decision.decided_at, *(assessment.at for assessment in decision.assessments)])
