"""Making and removing links."""

from decisis.ledger.records import supersession
from decisis.ledger.runtime.mentions import Mentions
from decisis.ledger.runtime.permissions import audience_to_write, must_own
from decisis.ledger.runtime.unit_of_work import Work, writes
from decisis.model.decisions import ONCE_ACCEPTED
from decisis.model.entities import Link, LinkDraft
from decisis.model.errors import Conflict, Invalid, NotFound
from decisis.model.trail.operations import AddLink, Operation, RemoveLink
from decisis.model.vocabulary import BETWEEN_DECISIONS, DECISION, SUPERSEDES
from decisis.store.read import listing
from decisis.store.read.reader import Stub, Tie


@writes
def add_link(work: Work, draft: LinkDraft) -> Link:
    """Link two records. Making the same link again returns the first one."""
    tie, operations = operations_to_link(work, draft)
    work.append(*operations)
    return _existing(work, tie)[0]


@writes
def remove_link(work: Work, draft: LinkDraft) -> Link:
    """Remove a link. The trail remembers it."""
    link, operations = operations_to_unlink(work, draft)
    work.append(*operations)
    return link


def operations_to_link(work: Work, draft: LinkDraft) -> tuple[Tie, list[Operation]]:
    source, audience = _source(work, draft)
    mentions = Mentions(work, audience)
    target = mentions.target(draft.target, draft.relation, "target")
    tie = Tie(source.id, draft.relation, target, audience)
    if listing.link(work.reader, tie):
        return tie, []
    _check(work, source, tie, jointly=draft.jointly)
    return tie, [*mentions.new_entities, _operation(AddLink, source, tie)]


def operations_to_unlink(work: Work, draft: LinkDraft) -> tuple[Link, list[Operation]]:
    source, audience = _source(work, draft)
    target = work.references.mentioned(draft.target, "target", audience)
    tie = Tie(source.id, draft.relation, target.id, audience)
    link, author_id = _existing(work, tie)
    must_own(work, author_id, "remove a link")
    _check_agent(work, source, "remove a link from")
    if tie.relation == SUPERSEDES and source.status in ONCE_ACCEPTED:
        raise Conflict(f"{source.id} has replaced {target.id} for good; supersede it in turn")
    return link, [_operation(RemoveLink, source, tie)]


def _source(work: Work, draft: LinkDraft) -> tuple[Stub, str]:
    work.viewer.must_be_writer()
    audience = audience_to_write(work, draft.scope) if draft.scope else None
    source = work.references.mentioned(draft.source, "source", audience)
    return source, audience or source.audience


def _check(work: Work, source: Stub, tie: Tie, *, jointly: bool) -> None:
    if tie.relation in BETWEEN_DECISIONS and source.type != DECISION:
        raise Invalid(f"source: {source.id} is a {source.type}, and must be a decision")
    if tie.source == tie.target:
        raise Invalid(f"{source.id} cannot be linked to itself: that would be a cycle")
    _check_agent(work, source, "add a link from")
    if tie.relation == SUPERSEDES:
        supersession.check_no_cycle(work, tie.source, tie.target)
        old = work.references.target(tie.target)
        supersession.check(work, old, [source.audience, tie.audience], jointly=jointly)


def _check_agent(work: Work, source: Stub, verb: str) -> None:
    """A decision's links are part of what it says, so once it is ruled on they are people's."""
    if source.type == DECISION and source.status != "proposed" and source.id not in work.created:
        work.viewer.must_be_person(f"{verb} a decision that is {source.status}")


def _existing(work: Work, tie: Tie) -> tuple[Link, str]:
    if found := listing.link(work.reader, tie):
        return found
    raise NotFound(f"there is no link {tie.source} {tie.relation} {tie.target} in that scope")


def _operation(kind: type[AddLink | RemoveLink], source: Stub, tie: Tie) -> AddLink | RemoveLink:
    own = None if tie.audience == source.audience else tie.audience
    return kind(
        entity=source.type, id=source.id, relation=tie.relation, target=tie.target, audience=own
    )
