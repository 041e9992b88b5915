"""What a server does unasked: it follows erasures made elsewhere, and applies retention."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from decisis.client.service import Service
from decisis.ledger.records.erasure import scrub
from decisis.model.errors import Unavailable
from decisis.operator import erasure, tenants
from decisis.store.accounts import token_uses
from decisis.store.unscoped import retention

ERASURE_SECONDS = 2
TOKEN_USE_SECONDS = 60
RETENTION_SECONDS = 3_600
log = logging.getLogger("decisis")


@contextmanager
def housekeeping(service: Service) -> Iterator[None]:
    """Keep house in the background. A long retention run must not hold up an erasure."""
    stop = threading.Event()
    threads = [
        threading.Thread(target=chore, args=(service, stop), name=chore.__name__, daemon=True)
        for chore in (_follow_erasures, _follow_deletions, _save_token_uses, _apply_retention)
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        deadline = time.monotonic() + 5  # either chore may be cut off at any point
        for thread in threads:
            thread.join(deadline - time.monotonic())


def _follow_erasures(service: Service, stop: threading.Event) -> None:
    """An index otherwise catches up only when searched. The first round covers time spent down."""
    followed: dict[str, int] = {}
    while not stop.is_set():
        for org, entries, _ in _tenants(service, stop):
            seen = followed.get(org, 0)
            if seen == entries:
                continue
            with _surviving():
                after = seen if seen < entries else 0  # a backup was restored
                has_erased = retention.has_erased(service.database, org, after)
                if not has_erased or scrub(service, org):
                    followed[org] = entries
        stop.wait(ERASURE_SECONDS)


def _follow_deletions(service: Service, stop: threading.Event) -> None:
    """Delete this node's indexes of the orgs that another node deleted."""
    while not stop.is_set():
        with _surviving():
            tenants.discard_orphaned_indexes(service)
        stop.wait(ERASURE_SECONDS)


def _save_token_uses(service: Service, stop: threading.Event) -> None:
    """Save after each wait, and so once more as the server stops."""
    while not stop.is_set():
        stop.wait(TOKEN_USE_SECONDS)
        with _surviving():
            token_uses.save(service.database)


def _apply_retention(service: Service, stop: threading.Event) -> None:
    while not stop.is_set():
        for org, _, days in _tenants(service, stop):
            with _surviving():
                if days and (dropped := erasure.drop_old_detail(service, org)):
                    log.info("retention dropped the detail of %d decisions in %s", dropped, org)
        stop.wait(RETENTION_SECONDS)


def _tenants(service: Service, stop: threading.Event) -> Iterator[retention.Tenant]:
    with _surviving():
        yield from (tenant for tenant in retention.tenants(service.database) if not stop.is_set())


@contextmanager
def _surviving() -> Iterator[None]:
    """A chore that fails is done in its next round."""
    try:
        yield
    except Unavailable as error:
        log.warning("housekeeping waits: %s", error)
    except Exception:
        log.exception("housekeeping failed")
