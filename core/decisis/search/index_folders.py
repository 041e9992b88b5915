"""An org's search indexes on disk, one folder a scope, and how they catch up with the trail."""

import os
import shutil
from collections.abc import Collection, Iterator
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from pydantic_core import from_json, to_json

from decisis.model.precedents import Document
from decisis.model.trail.entries import Head
from decisis.plugin.search import SearchBackend
from decisis.store.db.rows import Rows
from decisis.store.unscoped import archive, documents


class Indexed(NamedTuple):
    """One scope's index."""

    seal: str
    newest: date
    """The day of its newest decision."""


class Checkpoint(NamedTuple):
    head: Head
    version: str
    scopes: dict[str, Indexed]


def seal(folder: Path) -> str:
    """Changes when any file does. A damaged index must not be opened: it can crash the process."""
    try:
        stats = {file.name: file.stat() for file in os.scandir(folder) if file.name[0] != "."}
    except OSError:
        return ""
    files = sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items())
    return sha256(to_json(files)).hexdigest()


class Folders:
    """Hold `lock()` to change them."""

    def __init__(self, root: Path, org: str) -> None:
        self._org = root / org
        self._previous = root / f"{org}.previous"
        self._checkpoint = self._org / "checkpoint.json"

    def lock(self) -> FileLock:
        return FileLock(self._org.with_suffix(".lock"))

    def of(self, audience: str) -> Path:
        return self._org / sha256(audience.encode()).hexdigest()[:24]

    def exist(self) -> bool:
        return self._checkpoint.exists()

    def expire(self) -> None:
        self._checkpoint.unlink(missing_ok=True)

    def discard(self) -> None:
        _delete(self._previous)
        _delete(self._org)

    def catch_up(self, rows: Rows, backend: SearchBackend, needed: Collection[str]) -> Checkpoint:
        """Bring every scope up to date, and build again any `needed` one that is damaged."""
        saved, head = self._read_checkpoint(backend.version), archive.head_of(rows) or Head()
        if saved and saved.head == head and not self._damaged(saved, needed):
            return saved
        _delete(self._previous)
        if saved and documents.is_on_trail(rows, saved.head):
            changes, scopes = documents.changes(rows, saved.head.seq), saved.scopes
            self._checkpoint.unlink()  # if this process dies now, the next starts afresh
            self._previous.mkdir()
            for audience in self._damaged(saved, {*needed, *changes.afresh, *changes.reworded}):
                _delete(self.of(audience))
                changes.afresh.add(audience)
        else:
            changes, scopes = documents.everything(rows), {}
            self._org.mkdir(exist_ok=True)
            self._org.rename(self._previous)
            self._org.mkdir()
        try:
            for audience, ids in documents.to_index(rows, changes).items():
                known = None if audience in changes.afresh else scopes.get(audience)
                wanted = documents.documents(rows, audience, ids)
                scopes[audience] = self._write(backend, self.of(audience), wanted, known)
        finally:
            _delete(self._previous)
        saved = Checkpoint(head, backend.version, scopes)
        self._checkpoint.write_bytes(to_json(saved))
        return saved

    def _write(
        self, backend: SearchBackend, folder: Path, new: Iterator[Document], known: Indexed | None
    ) -> Indexed:
        previous, days = self._previous / folder.name, {known.newest if known else date.min}
        if known is None and folder.exists():
            folder.rename(previous)
        folder.mkdir(exist_ok=True)

        def noting_days() -> Iterator[Document]:
            for document in new:
                days.add(document.decided_on)
                yield document

        backend.write(folder, noting_days(), previous if previous.exists() else None)
        return Indexed(seal(folder), max(days))

    def _damaged(self, saved: Checkpoint, audiences: Collection[str]) -> list[str]:
        indexed = saved.scopes.keys() & audiences
        return [one for one in indexed if seal(self.of(one)) != saved.scopes[one].seal]

    def _read_checkpoint(self, wanted: str) -> Checkpoint | None:
        try:
            head, version, scopes = from_json(self._checkpoint.read_bytes())
            scopes = {name: Indexed(s, date.fromisoformat(d)) for name, (s, d) in scopes.items()}
            return Checkpoint(Head(*head), version, scopes) if version == wanted else None
        except (OSError, ValueError, TypeError, AttributeError):
            return None


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
