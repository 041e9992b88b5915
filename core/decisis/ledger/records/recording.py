"""Recording a decision: one transaction and one trail entry, its links included."""

from datetime import UTC, datetime
from typing import Any

from decisis.ledger.records import supersession
from decisis.ledger.runtime.mentions import Mentions, mentioned_in
from decisis.ledger.runtime.permissions import audience_to_write
from decisis.ledger.runtime.unit_of_work import UnitOfWork, writes
from decisis.model.base import parse, quoted
from decisis.model.decisions import Decision, DecisionDraft, Status
from decisis.model.errors import Conflict, Invalid
from decisis.model.ids import new_id
from decisis.model.trail.operations import CreateDecision, DecisionData, DecisionDetail, Ref
from decisis.model.vocabulary import DECISION, DURING, SUPERSEDES, DecisionType
from decisis.store.read import audit, mapping

_UNCHANGED = DecisionData.model_fields.keys() - {"options", "exception", "decided_at"}
_COMPARED = DecisionDraft.model_fields.keys() - {"key", "scope", "chosen"}


@writes
def record_decision(work: UnitOfWork, draft: DecisionDraft) -> Decision:
    """Record a decision. Sending its key again with the same content returns the first one."""
    return work.reader.decisions([write_decision(work, draft)])[0]


def write_decision(work: UnitOfWork, draft: DecisionDraft) -> str:
    audience = audience_to_write(work, draft.scope)
    mentions = Mentions(work, audience)
    operation = operation_for(work, draft, audience, mentions)
    if draft.key and (earlier := work.references.keyed(DECISION, draft.key, audience)):
        if differing := differences(work, earlier.id, draft, operation):
            raise Conflict(
                f"the key {quoted(draft.key)} is {earlier.id} in {draft.scope}, which differs in "
                f"{', '.join(differing)}; amend or supersede that one, or use another key"
            )
        work.touched[earlier.id] = None
        return earlier.id
    for ref in operation.refs:
        if ref.relation == SUPERSEDES:
            supersession.check(work, work.references.target(ref.target), [audience])
    work.append(*mentions.new_entities, operation)
    return operation.id


def operation_for(
    work: UnitOfWork, draft: DecisionDraft, audience: str, mentions: Mentions
) -> CreateDecision:
    _check_snapshot(work, draft)
    if any(outcome.relation == SUPERSEDES for outcome in draft.outcomes):
        raise Invalid("outcomes: name the decisions that this one replaces in `supersedes`")
    refs = mentions.refs(mentioned_in(draft))
    if draft.session is None and work.session:
        refs.append(Ref("session", DURING, work.session))
    status, automatic = _status(work, draft)
    # References move to the frame, so that the words hold no id.
    data = DecisionData(
        **{name: getattr(draft, name) for name in _UNCHANGED},
        decided_at=draft.decided_at or datetime.now(UTC),
        options=[
            option.model_copy(update={"evidence": []}) if option.evidence else option
            for option in draft.all_options()
        ],
        exception=draft.exception and draft.exception.model_copy(update={"policy": None}),
    )
    detail = None
    if draft.inputs is not None or draft.policies or draft.conflicts:
        policies = [policy.model_copy(update={"ref": None}) for policy in draft.policies]
        detail = DecisionDetail(inputs=draft.inputs, policies=policies, conflicts=draft.conflicts)
    return CreateDecision(
        entity=DECISION,
        id=new_id("dec"),
        audience=audience,
        status=status,
        automatic=automatic,
        refs=refs,
        data=data,
        detail=detail,
    )


def differences(
    work: UnitOfWork, earlier: str, draft: DecisionDraft, new: CreateDecision
) -> list[str]:
    """The fields in which a draft differs from a decision; none if it matches now or at first."""
    sent = (new.part("data") or {}) | (new.part("detail") or {}) | {"status": new.status}
    mapping.mention(sent, new.refs)
    left_to_us = {n for n in ("status", "decided_at", "session") if getattr(draft, n) is None}
    compared = (_COMPARED - left_to_us).difference(audit.dropped_fields(work.reader, earlier))

    def against(version: dict[str, Any]) -> list[str]:
        return sorted(n for n in compared if sent.get(n) != version.get(n))

    now = work.reader.decisions([earlier])[0].model_dump(mode="json", exclude_defaults=True)
    return against(now) and against(audit.creation(work.reader, earlier).data)


def _status(work: UnitOfWork, draft: DecisionDraft) -> tuple[Status, bool]:
    """The status to record, and whether the org's settings accepted it rather than a person."""
    if not work.viewer.agent:
        return draft.status or "accepted", False
    if draft.status in (None, "accepted") and draft.category in work.reader.settings.auto_accept:
        return "accepted", True
    if draft.status not in (None, "proposed"):
        work.viewer.must_be_person(f"record a decision as {draft.status}, only propose it")
    return "proposed", False


def _check_snapshot(work: UnitOfWork, draft: DecisionDraft) -> None:
    model = work.registry.term(DecisionType, draft.type).inputs if draft.type else None
    if model and draft.inputs is not None:
        try:
            parse(model, draft.inputs)
        except Invalid as error:
            raise Invalid(f"inputs: {error}") from None
