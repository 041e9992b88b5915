"""The decisions that bear on some files, or on a decision that is being proposed."""

from collections.abc import Sequence

from decisis.client.ledger import Ledger
from decisis.model import limits
from decisis.model.decisions import Decision
from decisis.model.precedents import Hit
from decisis.model.queries import Page

_CLOSE = 3
_STEM = 5  # letters


def governing(ledger: Ledger, paths: Sequence[str], limit: int) -> tuple[list[Decision], bool]:
    """The newest decisions in force on any of `paths`, and whether there are more."""
    pages: list[Page[Decision]] = [
        ledger.decisions(path=paths[at : at + limits.PAGE_ITEMS], status="accepted", limit=limit)
        for at in range(0, len(paths), limits.PAGE_ITEMS)
    ]
    found = {decision.id: decision for page in pages for decision in page.items}
    newest = sorted(found.values(), key=lambda d: (d.decided_at, d.recorded_at), reverse=True)
    return newest[:limit], len(newest) > limit or any(page.next_cursor for page in pages)


def close_to(ledger: Ledger, decision: Decision) -> list[Decision]:
    """Those, in force or proposed, that it may repeat or replace and does not cite."""
    hits = ledger.precedents(decision.question, status=["accepted", "proposed"])
    asked = max([1, *(len(hit.why.words) for hit in hits)])  # it is among the hits itself
    cited = {decision.id, *decision.follows, *decision.supersedes}
    close = [hit.decision for hit in hits if hit.decision.id not in cited and _is_close(hit, asked)]
    return sorted(close, key=lambda other: other.status != "accepted")[:_CLOSE]


def _is_close(hit: Hit, asked: int) -> bool:
    """It has half of the words, and a third in its ruling: a long reason has many by chance."""
    ruling = " ".join([hit.decision.question, *(o.label for o in hit.decision.options)]).casefold()
    in_ruling = sum(word.casefold()[:_STEM] in ruling for word in hit.why.words)
    return 2 * len(hit.why.words) >= asked and 3 * in_ruling >= asked
