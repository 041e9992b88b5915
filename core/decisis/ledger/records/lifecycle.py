"""A decision's life after it is recorded."""

from decisis.ledger.records import transitions
from decisis.ledger.runtime.mentions import Mentions
from decisis.ledger.runtime.permissions import Change, record_to_change
from decisis.ledger.runtime.unit_of_work import UnitOfWork, writes
from decisis.model.decisions import Amendment, Decision
from decisis.model.trail import operations as ops
from decisis.model.vocabulary import DECISION, OVERRIDES_POLICY


class Ruling(Change, ops.Note):
    """A change of status, with an optional note for the history."""


class Amend(Change, Amendment):
    """Corrections to a decision: null clears a field, and an absent one is left as it is."""


@writes
def accept_decision(work: UnitOfWork, request: Ruling) -> Decision:
    """Accept a proposal. Whatever it supersedes turns superseded."""
    return _rule(work, request, transitions.ACCEPT)


@writes
def reject_decision(work: UnitOfWork, request: Ruling) -> Decision:
    """Reject a proposal. It stays findable, marked as rejected."""
    return _rule(work, request, transitions.REJECT)


@writes
def deprecate_decision(work: UnitOfWork, request: Ruling) -> Decision:
    """Say that an accepted decision no longer holds, though nothing replaces it."""
    return _rule(work, request, transitions.DEPRECATE)


@writes
def amend_decision(work: UnitOfWork, request: Amend) -> Decision:
    """Correct a decision's reason or its notes. To change the ruling itself, supersede it."""
    summary = transitions.decision_to_edit(work, request.id, "amend", request.version)
    decision, mentions = work.reader.decisions([summary.id])[0], Mentions(work, summary.audience)
    changes = {
        name: getattr(request, name) for name in request.model_fields_set - {"id", "version"}
    }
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


def _rule(work: UnitOfWork, request: Ruling, transition: transitions.Transition) -> Decision:
    decision = record_to_change(work, request.id, DECISION, request.version)
    transitions.check(work, decision, transition)
    note = ops.Note(note=request.note)
    return _done(work, transition.operation(entity=DECISION, id=decision.id, data=note))


def _done(work: UnitOfWork, *operations: ops.RecordOperation) -> Decision:
    work.append(*operations)
    return work.reader.decisions([operations[-1].id])[0]
