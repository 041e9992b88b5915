"""A decision's life after it is recorded."""

from decisis.ledger.records import supersession
from decisis.ledger.runtime.mentions import Mentions
from decisis.ledger.runtime.permissions import must_own, record_to_change
from decisis.ledger.runtime.unit_of_work import Target, UnitOfWork, writes
from decisis.model.decisions import Amendment, Decision
from decisis.model.errors import Conflict
from decisis.model.trail import operations as ops
from decisis.model.vocabulary import DECISION, OVERRIDES_POLICY, SUPERSEDES
from decisis.store.read.reader import RecordSummary


class Ruling(Target, ops.Note):
    """A change of status, with an optional note for the history."""


class Amend(Target, Amendment):
    """Corrections to a decision: null clears a field, and an absent one is left as it is."""


class Assess(Target, ops.AssessmentData):
    """How a decision turned out."""


@writes
def accept_decision(work: UnitOfWork, request: Ruling) -> Decision:
    """Accept a proposal. Whatever it supersedes turns superseded."""
    decision = _to_rule_on(work, request, "accept", "proposed")
    for edge in work.reader.outgoing([decision.id]):
        if edge.relation == SUPERSEDES:
            old = work.references.target(edge.target)
            displaced = decision.id in work.reader.decisions([old.id])[0].superseded_by
            supersession.check(work, old, [decision.audience, edge.audience], jointly=displaced)
    return _done(work, ops.AcceptDecision(entity=DECISION, id=decision.id, data=_note(request)))


@writes
def reject_decision(work: UnitOfWork, request: Ruling) -> Decision:
    """Reject a proposal. It stays findable, marked as rejected."""
    decision = _to_rule_on(work, request, "reject", "proposed")
    return _done(work, ops.RejectDecision(entity=DECISION, id=decision.id, data=_note(request)))


@writes
def deprecate_decision(work: UnitOfWork, request: Ruling) -> Decision:
    """Say that an accepted decision no longer holds, though nothing replaces it."""
    decision = _to_rule_on(work, request, "deprecate", "accepted")
    return _done(work, ops.DeprecateDecision(entity=DECISION, id=decision.id, data=_note(request)))


@writes
def amend_decision(work: UnitOfWork, request: Amend) -> Decision:
    """Correct a decision's reason or its notes. To change the ruling itself, supersede it."""
    summary = record_to_change(work, request.id, DECISION)
    must_own(work, summary.author_id, "amend a decision")
    if summary.status != "proposed":
        work.viewer.must_be_person(f"amend a decision that is {summary.status}")
    decision, mentions = work.reader.decisions([summary.id])[0], Mentions(work, summary.audience)
    changes = {name: getattr(request, name) for name in request.model_fields_set - {"id"}}
    changes = {
        name: value
        for name, value in sorted(changes.items())
        if (value or None) != (getattr(decision, name) or None)
    }
    if not changes:
        return decision
    refs = None
    if "exception" in changes:
        policy = request.exception and request.exception.policy
        refs = mentions.refs([("exception", OVERRIDES_POLICY, policy)] if policy else [])
        if request.exception:
            changes["exception"] = request.exception.model_copy(update={"policy": None})
    amend = ops.AmendDecision(entity=DECISION, id=summary.id, refs=refs, data=Amendment(**changes))
    return _done(work, *mentions.new_entities, amend)


@writes
def assess_decision(work: UnitOfWork, request: Assess) -> Decision:
    """Say how a decision turned out: good, mixed or bad."""
    decision = record_to_change(work, request.id, DECISION)
    data = ops.AssessmentData(rating=request.rating, note=request.note)
    return _done(work, ops.AssessDecision(entity=DECISION, id=decision.id, data=data))


def _to_rule_on(work: UnitOfWork, request: Ruling, verb: str, status: str) -> RecordSummary:
    decision = record_to_change(work, request.id, DECISION)
    work.viewer.must_be_person(f"{verb} a decision")
    if decision.status != status:
        raise Conflict(
            f"{decision.id} is {decision.status}; you can {verb} only one that is {status}"
        )
    return decision


def _note(request: Ruling) -> ops.Note:
    return ops.Note(note=request.note)


def _done(work: UnitOfWork, *operations: ops.RecordOperation) -> Decision:
    work.append(*operations)
    return work.reader.decisions([operations[-1].id])[0]
