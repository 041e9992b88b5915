"""Measuring the search on a team's own decisions, with the precedents that they follow as answers.

The decisions are recorded again, in date order, in a store that is thrown away. So each is asked
about a past in which no later word, link or date can help to find its precedents.
"""

from collections.abc import Callable, Iterable, Sequence
from math import log2
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from pydantic import Field

from decisis.client.service import LOCAL, Service
from decisis.ledger.records.precedents import find_precedents
from decisis.ledger.records.recording import write_decision
from decisis.ledger.runtime.unit_of_work import UnitOfWork
from decisis.model import limits
from decisis.model.base import Model
from decisis.model.decisions import ONCE_ACCEPTED, Decision, DecisionDraft
from decisis.model.errors import Invalid
from decisis.model.precedents import Hit, PrecedentQuery
from decisis.model.scopes import Caller

DEPTH = 10
OPENING_WORDS = 80
_CALLER = Caller(LOCAL, member="evaluation")
_WORDING = {"question", "because", "body", "options", "tags", "confidence", "decided_at"}


class Figures(Model):
    ndcg_at_10: float
    found_in_top_5: float = Field(description="The share of queries with a right answer there.")
    reciprocal_rank: float = Field(description="The mean of 1 / the rank of the first right one.")


class Evaluation(Model):
    search: str
    decisions: int
    queries: int
    question: Figures
    question_and_reason: Figures


def evaluate(
    decisions: Iterable[Decision],
    search: str,
    most_queries: int,
    progress: Callable[[Sequence[int]], Iterable[int]] = iter,
) -> Evaluation:
    drafts = _drafts(decisions)
    asked = [place for place, draft in enumerate(drafts) if draft.follows]
    if not asked:
        raise Invalid(
            "no decision follows an earlier one, so there are no right answers to measure by; "
            "record with --follows ID, or: decisis link NEWER follows_precedent OLDER"
        )
    if len(asked) > most_queries:
        asked = [asked[-1 - n * len(asked) // most_queries] for n in reversed(range(most_queries))]
    by_question, by_reason, recorded = [], [], 0
    with TemporaryDirectory() as folder:
        scratch = Service(Path(folder), search=search)
        try:
            scratch.make_local_org("evaluation")
            for place in progress(asked):
                _record(scratch, drafts[recorded:place])
                recorded, draft = place, drafts[place]
                opening = " ".join(draft.because.split()[:OPENING_WORDS])
                with scratch.work(_CALLER, "reads") as work:
                    by_question.append(_judge(work, draft, draft.question))
                    by_reason.append(_judge(work, draft, f"{draft.question}\n{opening}"))
        finally:
            scratch.close()
    return Evaluation(
        search=search,
        decisions=len(drafts),
        queries=len(asked),
        question=_figures(by_question),
        question_and_reason=_figures(by_reason),
    )


def _drafts(decisions: Iterable[Decision]) -> list[DecisionDraft]:
    """Oldest first, each as it was when it was made, and referring only to earlier ones."""
    drafts: dict[str, DecisionDraft] = {}
    replaced: set[str] = set()

    def earlier(ids: Iterable[str]) -> list[str]:
        return [f"decision:{id_}" for id_ in ids if id_ in drafts]

    for decision in sorted(decisions, key=lambda d: (d.decided_at, d.recorded_at)):
        if not decision.erased:
            accepted = decision.status in ONCE_ACCEPTED
            replacing = set(decision.supersedes) - replaced if accepted else set()
            replaced |= replacing
            drafts[decision.id] = DecisionDraft(
                **decision.model_dump(
                    include=_WORDING, exclude={"options": {"__all__": {"evidence"}}}
                ),
                key=decision.id,
                status="accepted" if accepted else decision.status,
                follows=earlier(decision.follows),
                supersedes=earlier(sorted(replacing)),
            )
    return list(drafts.values())


def _record(scratch: Service, drafts: Sequence[DecisionDraft]) -> None:
    for start in range(0, len(drafts), limits.BATCH_RECORDS):
        with scratch.work(_CALLER, "writes") as work:
            for draft in drafts[start : start + limits.BATCH_RECORDS]:
                write_decision(work, draft)


def _judge(work: UnitOfWork, draft: DecisionDraft, text: str) -> tuple[float, int | None]:
    """The nDCG of the answer to `text`, and the rank of its first right hit."""
    wanted = {work.references.target(reference).id for reference in draft.follows}
    query = PrecedentQuery(text=text[: limits.TEXT_CHARACTERS], limit=DEPTH)
    hits: list[Hit] = find_precedents(work, query).items
    ranks = []
    for rank, hit in enumerate(hits, 1):
        if right := wanted & {
            hit.decision.id,
            *hit.via,
        }:  # a successor answers for what it replaced
            wanted -= right
            ranks.append(rank)
    ideal = range(1, min(len(draft.follows), DEPTH) + 1)
    return _gain(ranks) / _gain(ideal), min(ranks, default=None)


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / log2(rank + 1) for rank in ranks)


def _figures(judged: list[tuple[float, int | None]]) -> Figures:
    return Figures(
        ndcg_at_10=round(fmean(ndcg for ndcg, _ in judged), 3),
        found_in_top_5=round(fmean(rank is not None and rank <= 5 for _, rank in judged), 3),
        reciprocal_rank=round(fmean(1 / rank if rank else 0 for _, rank in judged), 3),
    )
