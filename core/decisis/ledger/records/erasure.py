"""Erasing a record's words from the tables, the trail and the files on disk."""

import logging
from functools import partial

from decisis.ledger.records.queries import AnyRecord, Lookup, get_record
from decisis.ledger.runtime.permissions import Change, check_version, must_own
from decisis.ledger.runtime.unit_of_work import Resources, UnitOfWork, writes
from decisis.model.errors import DecisisError
from decisis.model.trail.operations import Erase
from decisis.store.db import vacuum

log = logging.getLogger("decisis")


@writes
def erase_record(work: UnitOfWork, request: Change) -> AnyRecord:
    """Remove a record's words for good, from its history too. Its id, author and links stay."""
    record = work.references.target(request.id)
    work.viewer.must_be_writer()
    work.viewer.must_be_person("erase a record")
    must_own(work, record.author_id, "erase a record")
    check_version(work, record, request.version)
    append_erasure(work, record.id, record.type, already=record.erased)
    work.afterwards.append(partial(scrub, work.service, work.viewer.org))
    return get_record(work, Lookup(reference=record.id))


def append_erasure(work: UnitOfWork, record_id: str, type_: str, *, already: bool) -> None:
    if not already:
        work.append(Erase(entity=type_, id=record_id))
        vacuum.note(work.writer.rows)


def scrub(service: Resources, org: str) -> bool:
    """Take what the org has erased out of this node's files. False if some of it may remain."""
    try:
        is_empty = vacuum.remove(service.database)
        service.indexes.purge(org)
        cause = None if is_empty else "a long read holds SQLite's write-ahead log"
    except (DecisisError, OSError) as error:
        cause = str(error)
    if cause:
        log.warning(
            "what %s erased may still be in files here: %s. A server tries again by itself; "
            "without one, erase the record once more",
            *(org, cause),
        )
    return not cause
