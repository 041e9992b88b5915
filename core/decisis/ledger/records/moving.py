"""Moving a record to another scope. Its history and its own links go with it."""

from collections.abc import Iterator

from decisis.ledger.records.queries import AnyRecord, Lookup, get_record
from decisis.ledger.records.supersession import reaches
from decisis.ledger.runtime.permissions import Change, audience_to_write, must_own, record_to_change
from decisis.ledger.runtime.references import is_url
from decisis.ledger.runtime.unit_of_work import UnitOfWork, writes
from decisis.model.base import quoted
from decisis.model.errors import Conflict, Forbidden
from decisis.model.scopes import PRIVATE, Scope
from decisis.model.trail.operations import KeyData, Move, Operation, Rekey
from decisis.model.vocabulary import REFERENCE, SUPERSEDES
from decisis.store.read.reader import RecordSummary


class MoveTo(Change):
    """The scope to move a record to."""

    scope: Scope


@writes
def move_record(work: UnitOfWork, request: MoveTo) -> AnyRecord:
    """Move a decision or an entity to another scope."""
    record = record_to_change(work, request.id, version=request.version)
    work.viewer.must_be_person("move a record to another scope")
    must_own(work, record.author_id, "move a record")
    audience = audience_to_write(work, request.scope)
    if audience != record.audience:
        if request.scope == PRIVATE and record.author_id != work.viewer.id:
            raise Forbidden("only its author can make a record private")
        if record.key and (other := work.references.keyed(record.type, record.key, audience)):
            raise Conflict(f"the key {quoted(record.key)} is {other.id} in {request.scope} already")
        _check_supersessions(work, record, audience)
        move = Move(entity=record.type, id=record.id, audience=audience)
        work.append(*_addresses_along(work, record, audience), move)
    return get_record(work, Lookup(reference=record.id))


def _check_supersessions(work: UnitOfWork, record: RecordSummary, audience: str) -> None:
    """Among the records that the mover sees, a successor must stay in sight of what it replaces."""
    for edge in work.reader.outgoing([record.id]):
        old = work.references.target(edge.target) if edge.relation == SUPERSEDES else None
        if old and not reaches(audience, old.audience):
            raise Conflict(f"it supersedes {old.id}, which more people see; move that first")
    for edge in work.reader.incoming([record.id], [SUPERSEDES]):
        audiences = (edge.audience, work.references.target(edge.source).audience)
        if not all(reaches(successor, audience) for successor in audiences):
            raise Conflict(f"{edge.source} supersedes it, and fewer people see that; move it first")


def _addresses_along(work: UnitOfWork, record: RecordSummary, audience: str) -> Iterator[Operation]:
    """The web addresses that a record cites were put in its scope unasked, so widen with it."""
    cited = {
        edge.target
        for edge in work.reader.outgoing([record.id])
        if edge.audience == record.audience
    }
    for _, summary in sorted(work.reader.summaries(cited).items()):
        is_address = summary.type == REFERENCE.name and summary.key and is_url(summary.key)
        is_own = summary.audience == record.audience and summary.author_id == work.viewer.id
        if (
            is_address
            and is_own
            and reaches(audience, summary.audience)
            and _is_bare(work, summary)
        ):
            if work.references.keyed(summary.type, summary.key or "", audience):
                yield Rekey(entity=summary.type, id=summary.id, data=KeyData(key=None))
            yield Move(entity=summary.type, id=summary.id, audience=audience)


def _is_bare(work: UnitOfWork, address: RecordSummary) -> bool:
    """Whether it says nothing but its address: notes that were added to it stay where they are."""
    entity = work.reader.entities([address.id])[0]
    return entity.title == entity.key and not (entity.body or entity.tags or entity.fields)
