"""The rules for writing. Seeing a record comes first, and is the store's business."""

from decisis.ledger.runtime.unit_of_work import UnitOfWork
from decisis.model.errors import Conflict, Forbidden
from decisis.model.scopes import PUBLIC
from decisis.store.read.reader import RecordSummary


def writable_scopes(work: UnitOfWork) -> list[str]:
    viewer = work.viewer
    if viewer.id is None or viewer.read_only or viewer.role == "reader":
        return []
    return [s for s in viewer.scopes if s != PUBLIC or work.reader.settings.allow_public]


def audience_to_write(work: UnitOfWork, scope: str) -> str:
    """You write only into scopes that you belong to. A team that does not exist looks the same."""
    work.viewer.must_be_writer()
    scopes = writable_scopes(work)
    if scope in scopes:
        return work.viewer.scopes[scope]
    if scope == PUBLIC:
        raise Forbidden("this org does not allow public records; an admin can set allow_public")
    raise Forbidden(f"you do not belong to {scope}; you can write to: {', '.join(scopes)}")


def record_to_change(work: UnitOfWork, reference: str, type_: str | None = None) -> RecordSummary:
    """A record that the viewer may take part in: one that they can see, as a writer."""
    record = work.references.target(reference, type_)
    work.viewer.must_be_writer()
    if record.erased:
        raise Conflict(f"{record.id} was erased, and cannot be changed")
    return record


def must_own(work: UnitOfWork, author_id: str, verb: str) -> None:
    if author_id != work.viewer.id and work.viewer.role != "admin":
        raise Forbidden(f"only its author or an admin can {verb}")
