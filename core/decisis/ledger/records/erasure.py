"""Forgetting: erasing a record's words, and dropping old detail as an org's retention says."""

import logging
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from decisis.ledger.records.queries import AnyRecord, Lookup, get_record
from decisis.ledger.runtime.permissions import must_own
from decisis.ledger.runtime.unit_of_work import Target, Work, writes
from decisis.model import ids
from decisis.model.base import quoted
from decisis.model.errors import DecisisError, NotFound
from decisis.model.fields import stamp
from decisis.model.scopes import Caller
from decisis.model.trail.operations import DropDetail, Erase
from decisis.model.vocabulary import DECISION
from decisis.store.db import vacuum
from decisis.store.unscoped import retention

if TYPE_CHECKING:
    from decisis.client.service import Service

DROPS_AT_ONCE = 100  # the org's writers wait for each such transaction
log = logging.getLogger("decisis")


@writes
def erase_record(work: Work, request: Target) -> AnyRecord:
    """Remove a record's words for good, from its history too. Its id, author and links stay."""
    record = work.references.target(request.id)
    work.viewer.must_be_writer()
    work.viewer.must_be_person("erase a record")
    must_own(work, record.author_id, "erase a record")
    _erase(work, record.id, record.type, already=record.erased)
    work.afterwards.append(partial(scrub, work.service, work.viewer.org))
    return get_record(work, Lookup(reference=record.id))


def erase_as_operator(service: "Service", org: str, record_ids: Iterable[str]) -> None:
    """Erase records of any scope, all or none, without showing them."""
    with service.work(Caller(org, operator=True), "writes") as work:
        for record_id in record_ids:
            found = ids.is_id(record_id) and retention.type_and_erased(work.writer.rows, record_id)
            if not found:
                raise NotFound(f"{org} has no record {quoted(record_id)}; give its whole id")
            _erase(work, record_id, found.type, already=found.erased)
    scrub(service, org)


def _erase(work: Work, record_id: str, type_: str, *, already: bool) -> None:
    if not already:
        work.append(Erase(entity=type_, id=record_id))
        vacuum.note(work.writer.rows)


def scrub(service: "Service", org: str) -> bool:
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


def drop_old_detail(service: "Service", org: str, *, dry_run: bool = False) -> int:
    """Drop the inputs, policies and conflicts that outlived the org's retention; count them."""
    operator = Caller(org, operator=True)
    with service.work(operator, "reads") as work:
        days = work.reader.settings.retention_days
    if days is None:
        return 0
    cutoff = stamp(datetime.now(UTC) - timedelta(days=days))
    due, dropped = retention.with_detail_before(service.database, org, cutoff), 0
    if dry_run:
        return len(due)
    for start in range(0, len(due), DROPS_AT_ONCE):
        with service.work(operator, "writes") as work:
            if work.reader.settings.retention_days != days:
                break
            # Another node may have been here first.
            left = retention.still_with_detail(work.writer.rows, due[start : start + DROPS_AT_ONCE])
            work.append(*(DropDetail(entity=DECISION, id=id_) for id_ in left))
        dropped += len(left)
    if dropped:
        vacuum.remove(service.database)
    return dropped
