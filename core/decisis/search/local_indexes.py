"""One node's own indexes, in folders. They follow the trail, and may be deleted at any time."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, cast

from decisis.model.precedents import Document
from decisis.model.trail.entries import Head
from decisis.plugin.search import JudgingBackend, SearchBackend
from decisis.search.background_builds import LONG_BUILD, BackgroundBuilds, will_retry
from decisis.search.estimates import EstimatedSearch
from decisis.search.index_folders import Checkpoint, Folders, ScopeIndex, fingerprint
from decisis.search.indexes import IndexQuery, PreparedSearch, text_query
from decisis.store.db.engine import Database
from decisis.store.db.rows import Rows
from decisis.store.read.reader import Reader
from decisis.store.unscoped import archive, documents

OPEN_SNAPSHOTS = 256  # each may hold a thread, and maps a few dozen files
KNOWN_ORGS = 4_096
_BUILDS = threading.Lock()
"""Long builds take turns: at once, each would last as long as all, and starve other requests."""


class _Opened(NamedTuple):
    indexed: ScopeIndex
    folder: Path
    snapshot: Any


class LocalIndexes:
    """The `Indexes` of a `SearchBackend`: one for each scope, kept open between searches."""

    def __init__(self, database: Database, folder: Path, backend: SearchBackend) -> None:
        self._database = database
        self._folder = folder
        self._backend = backend
        # Not isinstance: it would read `version`, which may load a model.
        self._judging = cast(JudgingBackend, backend) if hasattr(backend, "judge") else None
        self._in_memory: Any = getattr(backend, "in_memory", None)
        self._checkpoints: OrderedDict[str, Checkpoint] = OrderedDict()
        self._snapshots: OrderedDict[tuple[str, str], _Opened] = OrderedDict()
        self._lock = threading.Lock()
        self._background = BackgroundBuilds()

    def search(self, reader: Reader, text: str, *, prefix: bool = False) -> IndexQuery:
        def prepare(rebuild: bool) -> PreparedSearch:
            opened, recent = (None if rebuild else self._current(reader)) or (None, [])
            if opened is None:
                org, audiences = reader.viewer.org, reader.viewer.audiences
                if will_retry.get() and self._is_far_behind(org, reader.head):
                    raise self._background.start(org, lambda: self._open(org, (), rebuild=False))
                opened = self._open(org, audiences, rebuild=rebuild)
            snapshots = [scope.snapshot for scope in opened]
            snapshots += [self._in_memory(recent)] if recent else []
            days = [*(scope.indexed.newest for scope in opened), *(d.decided_on for d in recent)]
            if self._judging:
                search = self._judging.judge(snapshots, text_query(reader, text, prefix=prefix))
            else:
                search = EstimatedSearch(self._backend.search(snapshots, text))
            return PreparedSearch(search, max(days, default=date.min))

        return IndexQuery(prepare if text else None)

    def purge(self, org: str) -> None:
        for root in filter(Path.is_dir, self._folder.glob("*")):
            folders = Folders(root, org)
            if root.name == self._backend.name and folders.exist():
                with suppress(Exception):  # this spares the other scopes a rebuild
                    self._scrub(folders, org)
                    continue
            with folders.lock():
                folders.discard()
        with self._lock:  # an open snapshot keeps its deleted files on the disk
            for key in [key for key in self._snapshots if key[0] == org]:
                del self._snapshots[key]

    def _scrub(self, folders: Folders, org: str) -> None:
        """Build each index that has held erased words again, while searches go on in the old."""
        with folders.rewriting():
            while True:
                with folders.lock():
                    if not (unscrubbed := self._catch_up(folders, org, ()).unscrubbed):
                        return
                with _BUILDS, self._database.transaction(writes=False) as connection:
                    fresh = folders.build_aside(Rows(connection, org), self._backend, unscrubbed)
                with folders.lock():
                    folders.swap_in(fresh, self._backend.version)

    def expire(self, org: str) -> None:
        for root in filter(Path.is_dir, self._folder.glob("*")):
            with (folders := Folders(root, org)).lock():
                folders.expire()

    def _is_far_behind(self, org: str, head: Head) -> bool:
        folders = Folders(self._folder / self._backend.name, org)
        return head.seq - folders.entries_indexed(self._backend.version) >= LONG_BUILD

    def _catch_up(self, folders: Folders, org: str, needed: Sequence[str]) -> Checkpoint:
        # A connection of its own sees only what is committed, and all of that.
        with self._database.transaction(writes=False) as connection:
            rows = Rows(connection, org)
            if not self._is_far_behind(org, archive.head_of(rows) or Head()):
                return folders.catch_up(rows, self._backend, needed)
        with _BUILDS, self._database.transaction(writes=False) as connection:
            return folders.catch_up(Rows(connection, org), self._backend, needed)

    def _current(self, reader: Reader) -> tuple[list[_Opened], list[Document]] | None:
        """The viewer's snapshots, if all are open and sound; and the decisions that they lack."""
        org, audiences, found = reader.viewer.org, reader.viewer.audiences, []
        if not audiences:
            return [], []
        if (checkpoint := self._checkpoints.get(org)) is None:
            return None
        recent: list[Document] | None = []
        if checkpoint.head != reader.head:
            recent = documents.recent(reader, checkpoint.head) if self._in_memory else None
        if recent is None:
            return None
        with self._lock:
            for audience in filter(checkpoint.scopes.__contains__, audiences):
                opened = self._snapshots.get((org, audience))
                if opened is None or opened.indexed != checkpoint.scopes[audience]:
                    return None
                self._snapshots.move_to_end((org, audience))
                found.append(opened)
        if not Folders(self._folder / self._backend.name, org).exist():
            return None
        is_sound = all(fingerprint(scope.folder) == scope.indexed.fingerprint for scope in found)
        return (found, recent) if is_sound else None

    def _open(self, org: str, audiences: Sequence[str], *, rebuild: bool) -> list[_Opened]:
        folders, found = Folders(self._folder / self._backend.name, org), []
        with folders.lock():
            if rebuild:
                folders.discard()
            checkpoint = self._catch_up(folders, org, audiences)
            for audience in filter(checkpoint.scopes.__contains__, audiences):
                opened = None if rebuild else self._snapshots.get((org, audience))
                if opened is None or opened.indexed != checkpoint.scopes[audience]:
                    folder = folders.of(audience)
                    opened = _Opened(
                        checkpoint.scopes[audience], folder, self._backend.open(folder)
                    )
                self._keep(self._snapshots, (org, audience), opened, OPEN_SNAPSHOTS)
                found.append(opened)
            self._keep(self._checkpoints, org, checkpoint, KNOWN_ORGS)
        return found

    def _keep(self, recent: OrderedDict[Any, Any], key: object, value: object, most: int) -> None:
        with self._lock:
            recent[key] = value
            recent.move_to_end(key)
            if len(recent) > most:
                recent.popitem(last=False)
