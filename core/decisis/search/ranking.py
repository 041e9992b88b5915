"""How a match, the graph and a decision's record add up to a score, and to a reason for it.

The best match's text is worth 1. The first four weights were fitted, as docs/search.md says; the
others are judgements.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import sqrt

from decisis.model.precedents import Candidate, DecisionSignals, Why

FOLLOWED_BY_MATCHES, FOLLOWS_MATCHES, FOLLOWERS, RECENCY = 0.5, 0.25, 0.7, 0.7
SUBJECT, EVIDENCE, SUBJECT_TYPE, TURNED_OUT_WELL = 0.8, 1.2, 0.15, 0.15
SAME_QUESTION = 15.0  # more than all the rest together, even when discounted
CONFIDENCE = {"high": 0.003, "medium": 0.002, None: 0.001}  # self-reported, so it only breaks ties
DISCOUNTS = {
    "proposed": 0.9,
    "rejected": 0.85,
    "deprecated": 0.8,
    "superseded": 0.8,
    "mixed": 0.95,
    "bad": 0.8,
}
FAIR_MATCH = 1.0
"""A best match that is weaker than this is worth less than 1."""
VOTERS = 10
NAMED = 6
_TURNED_OUT = {"good": "turned out well", "mixed": "had mixed results", "bad": "turned out badly"}


@dataclass
class QuerySignals:
    """What connects a decision with the query."""

    match: Candidate | None = None
    voters: list[float] = field(default_factory=list)
    """How well each of the best matches that follow it matched."""
    leaders: list[float] = field(default_factory=list)
    """And each of those that it follows."""
    evidence: Sequence[str] = ()
    same_subject: bool = False
    same_subject_type: bool = False
    likeness: float = 0.0
    """How like the query's `inputs` its own were, up to 1."""


def freshness(days_old: float) -> float:
    """A half after nine months, and a quarter after eight years."""
    return float((1 + days_old / 30) ** -0.3)


def fading(days_old: float) -> float:
    """What a follower of this age still counts for."""
    return 1 / (1 + days_old / 500)


def is_merely_popular(bearing: QuerySignals, standing: DecisionSignals) -> bool:
    """It shares nothing with the query, and the matches are a small part of its following."""
    related = bearing.match or bearing.evidence or bearing.same_subject or bearing.likeness
    return not related and 3 * _votes(bearing.voters) < standing.followers


def closeness(bearing: QuerySignals, best: float) -> float:
    """The score so far, before the decision's standing is known."""
    return sum((_direct(bearing, best) | _linked(bearing)).values()) + bearing.likeness


def parts(bearing: QuerySignals, standing: DecisionSignals, best: float) -> dict[str, float]:
    """The score, signal by signal. `best` is the score of the query's best match."""
    found = _direct(bearing, best)
    # A decision's standing counts only as far as it bears on the query.
    weight = sqrt(min(sum(found.values()), 1))
    found |= _linked(bearing) | {
        "followers": weight * FOLLOWERS * _saturating(standing.recent_followers, 3),
        "recency": weight * RECENCY * freshness(standing.days_old),
        "subject_type": weight * SUBJECT_TYPE * bearing.same_subject_type,
        "assessment": weight * TURNED_OUT_WELL * (standing.rating == "good"),
        "confidence": weight * CONFIDENCE.get(standing.confidence, 0),
    }
    discount = DISCOUNTS.get(standing.status, 1) * DISCOUNTS.get(standing.rating or "", 1)
    scored = {signal: part * discount for signal, part in found.items() if part}
    # Undiscounted: what went badly in this very state is the precedent to read.
    return scored | {"inputs": bearing.likeness} if bearing.likeness else scored


def why(
    bearing: QuerySignals,
    standing: DecisionSignals,
    scored: dict[str, float],
    close: list[str],
    far: list[str],
) -> Why:
    words = list(dict.fromkeys(bearing.match.words)) if bearing.match else []
    reasons = {
        "asks the same question": "same_question" in scored,
        "is about the same subject": bearing.same_subject,
        f"shares {_count(len(bearing.evidence), 'piece')} of evidence": bearing.evidence,
        f"matches {_some(words)}": words and "same_question" not in scored,
        "is close in meaning": scored.get("meaning", 0) > scored.get("text", 0),
        f"close in {_some(close)}": close,
        f"far in {_some(far)}": far,
        "is about the same kind of subject": bearing.same_subject_type,
        f"followed by {len(bearing.voters)} of the best matches": bearing.voters,
        f"followed by {_count(standing.followers, 'decision')}{' in all' * bool(bearing.voters)}": (
            standing.followers > len(bearing.voters)
        ),
        f"follows {len(bearing.leaders)} of the best matches": bearing.leaders,
        _TURNED_OUT.get(standing.rating or "", ""): standing.rating,
    }
    total = sum(scored.values())
    shares = {
        name: round(scored[name] / total, 2) for name in sorted(scored, key=lambda n: -scored[n])
    }
    return Why(
        summary="; ".join(reason for reason, holds in reasons.items() if holds)
        or "has inputs of the same kind",
        shares={name: share for name, share in shares.items() if share},
        words=words,
        evidence=list(bearing.evidence),
        close=close,
        far=far,
    )


def _direct(bearing: QuerySignals, best: float) -> dict[str, float]:
    match = bearing.match or Candidate("", 0.0)
    return {
        "same_question": SAME_QUESTION * match.same_question,
        "text": (match.score - match.meaning) / best,
        "meaning": match.meaning / best,
        "subject": SUBJECT * bearing.same_subject,
        "evidence": EVIDENCE * _saturating(len(bearing.evidence), 1),
    }


def _linked(bearing: QuerySignals) -> dict[str, float]:
    if not (bearing.voters or bearing.leaders):
        return {}
    return {
        "followed_by_matches": FOLLOWED_BY_MATCHES * _saturating(_votes(bearing.voters), 1),
        "follows_matches": FOLLOWS_MATCHES * _saturating(_votes(bearing.leaders), 1),
    }


def _votes(strengths: list[float]) -> float:
    """Cubed, so that one strong match outweighs several weak ones."""
    return sum(strength**3 for strength in strengths)


def _saturating(amount: float, half: float) -> float:
    return amount / (amount + half)


def _some(names: list[str]) -> str:
    rest = len(names) - NAMED
    return ", ".join(names[:NAMED]) + f" and {rest} more" * (rest > 0)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
