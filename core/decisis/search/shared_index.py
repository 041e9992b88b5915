"""Keeping one index, which all nodes share, in step with the trail.

Whichever node is asked to search first brings the org's part up to date, so a write never waits for
the index. Nodes need no lock between them: each sends a decision with the length of the trail that
it read it at, and the index keeps the later.
"""

import threading
from hashlib import sha256
from weakref import WeakValueDictionary

from decisis.model.trail.entries import Head
from decisis.plugin.search import IndexedOrg, SharedBackend
from decisis.search.background_builds import LONG_BUILD, BackgroundBuilds, will_retry
from decisis.search.indexes import IndexQuery, PreparedSearch, text_query
from decisis.store.db.engine import Database
from decisis.store.db.rows import Rows
from decisis.store.read.reader import Reader
from decisis.store.unscoped import archive, documents

ENTRIES_AT_ONCE = 2_000


class SharedIndex:
    """The `Indexes` of a `SharedBackend`."""

    def __init__(self, database: Database, backend: SharedBackend) -> None:
        self._database, self._backend = database, backend
        self._locks = WeakValueDictionary[str, "_Lock"]()
        self._guard = threading.Lock()
        self._background = BackgroundBuilds()

    def search(self, reader: Reader, text: str, *, prefix: bool = False) -> IndexQuery:
        def prepare(rebuild: bool) -> PreparedSearch:
            org = reader.viewer.org
            saved = self._backend.load(org, documents.founding_hash_of(reader))
            if saved is None or saved.hash != reader.head.hash:
                if will_retry.get() and reader.head.seq - (saved.seq if saved else 0) >= LONG_BUILD:
                    raise self._background.start(org, lambda: self._catch_up(org))
                saved = self._catch_up(org)
            query = text_query(reader, text, prefix=prefix)
            return PreparedSearch(*self._backend.search(saved, reader.viewer.audiences, query))

        return IndexQuery(prepare if text and reader.viewer.audiences else None)

    def purge(self, org: str) -> None:
        with self._database.transaction(writes=False) as connection:
            founding_hash = documents.founding_hash(Rows(connection, org))
        if founding_hash is None:
            self._backend.drop(org, keep=None)
        elif self._backend.load(org, founding_hash):
            self._catch_up(org)

    def expire(self, org: str) -> None:
        self._backend.save(_start_again(self._catch_up(org)))

    def _catch_up(self, org: str) -> IndexedOrg:
        with self._guard:
            lock = self._locks.setdefault(org, _Lock())
        with lock.held:  # only so that this node's threads do not repeat one another's work
            target = None
            while True:
                saved, head = self._step(org)
                target = head.seq if target is None else min(target, head.seq)
                if saved.seq >= target:
                    return saved

    def _step(self, org: str) -> tuple[IndexedOrg, Head]:
        """Index the next stretch of the trail, from wherever any node has got to."""
        with self._database.transaction(writes=False) as connection:
            founding_hash = documents.founding_hash(Rows(connection, org)) or ""
        # Loaded before the snapshot below is taken, so it cannot honestly be ahead of that.
        saved = self._backend.load(org, founding_hash) or IndexedOrg(org, founding_hash)
        with self._database.transaction(writes=False) as connection:
            rows = Rows(connection, org)
            head = archive.head_of(rows) or Head()
            if saved.seq and documents.hash_at(rows, saved.seq) != saved.hash:
                saved = _start_again(saved)  # a backup was restored
            if saved.seq == head.seq:
                return saved, head
            seq = min(saved.seq + ENTRIES_AT_ONCE, head.seq)
            changed, has_erased = documents.between(rows, saved.seq, seq)
            reached = saved._replace(seq=seq, hash=documents.hash_at(rows, seq) or "")
        if not saved.seq:
            self._backend.drop(org, keep=saved)
        self._backend.write(saved, changed, head.seq)
        if has_erased:
            self._backend.scrub()
        self._backend.save(reached)
        return reached, head


class _Lock:
    """A lock that can be weakly referred to, and so forgotten when no thread wants it."""

    def __init__(self) -> None:
        self.held = threading.Lock()


def _start_again(saved: IndexedOrg) -> IndexedOrg:
    """Every node derives the same new generation, so two that notice at once build one copy."""
    generation = sha256(f"{saved.generation} {saved.hash}".encode()).hexdigest()[:16]
    return IndexedOrg(saved.name, saved.founding_hash, generation)
