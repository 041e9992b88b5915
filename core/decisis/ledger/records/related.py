"""Before a decision is recorded: the ones in force or proposed on the same matter."""

from decisis.ledger.runtime.unit_of_work import UnitOfWork, reads
from decisis.model import globs
from decisis.model.decisions import Decision
from decisis.model.precedents import Related, RelatedQuery
from decisis.model.queries import DecisionFilter, Items
from decisis.search import options
from decisis.store.read import listing

MOST = 3
CANDIDATES = 30
SHARED_OPTION, SHARED_FILES, OTHER_FILES = 0.3, 0.3, -0.6
"""What is added to the backend's rating of the two questions, where 1 is the same matter."""
COMPARED_GLOBS = 20
_STANDING = DecisionFilter.model_construct(status=["accepted", "proposed"])


@reads
def find_related(work: UnitOfWork, draft: RelatedQuery) -> Items[Related]:
    """Up to three decisions on the same matter as a draft, and how each one's choice compares."""
    question = " ".join(draft.question.split())
    labels = [option.label for option in draft.all_options()]
    choice = next((option.label for option in draft.all_options() if option.chosen), None)
    search = work.service.indexes.search(work.reader, "\n".join([question, *labels]))
    cited = {name: getattr(draft, name) for name in ("follows", "distinguishes", "supersedes")}
    left_out = {work.references.mentioned(ref, name).id for name in cited for ref in cited[name]}
    left_out.update(draft.exclude)
    for size in (CANDIDATES, 10 * CANDIDATES):  # the best matches may all be out of force
        found = {match.id: match for match in search.best(size) if match.id not in left_out}
        standing = listing.matching(work.reader, list(found), _STANDING)
        if len(found) < size / 2 or len(standing) >= CANDIDATES / 2:
            break

    rated = []
    for decision in work.reader.decisions([id_ for id_ in found if id_ in standing][:CANDIDATES]):
        stance, rejected = options.stance(decision, choice)
        match, files = found[decision.id], _files(draft.paths, decision)
        # One tool is weighed for many matters, so having weighed it is not enough.
        shares_question = match.meaning or any(word in question.lower() for word in match.words)
        if not (shares_question or files > 0 or stance == "same_choice"):
            continue
        rating = search.judge.same_matter(decision.id) + files
        rating += SHARED_OPTION * (stance != "other_choice")
        if rating >= 1:
            order = (decision.status != "accepted", not rejected, -round(rating, 6), decision.id)
            rated.append((order, Related(decision=decision, stance=stance, rejected=rejected)))
    return Items[Related](items=[item for _, item in sorted(rated, key=lambda r: r[0])[:MOST]])


def _files(paths: list[str], decision: Decision) -> float:
    """Rate whether the two govern the same files, if both say which."""
    if not (paths and decision.paths):
        return 0.0
    ours, theirs = paths[:COMPARED_GLOBS], decision.paths[:COMPARED_GLOBS]
    overlap = any(
        globs.governs(a, b) or globs.governs(b, a) or a == b for a in ours for b in theirs
    )
    return SHARED_FILES if overlap else OTHER_FILES
