"""An org's search indexes on disk, one folder a scope, and how they catch up with the trail."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from pydantic_core import from_json, to_json

from decisis.model.precedents import Document
from decisis.model.trail.entries import Head
from decisis.plugin.search import SearchBackend
from decisis.search import progress
from decisis.store.db.rows import Rows
from decisis.store.unscoped import archive, documents
from decisis.store.unscoped.documents import Changes


class ScopeIndex(NamedTuple):
    """One scope's index."""

    fingerprint: str
    newest: date
    """The day of its newest decision."""


class Checkpoint(NamedTuple):
    head: Head
    version: str
    scopes: dict[str, ScopeIndex]
    unscrubbed: list[str]
    """The scopes whose files may still hold erased words, though no search finds them."""


def fingerprint(folder: Path) -> str:
    """Digest the files' sizes and times. A damaged index can crash the process that opens it."""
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
        self._aside = root / f"{org}.aside"
        self._checkpoint = self._org / "checkpoint.json"

    def lock(self) -> AbstractContextManager[object]:
        return _file_lock(self._org.with_suffix(".lock"))

    @contextmanager
    def rewriting(self) -> Iterator[None]:
        """Let one process at a time build aside, and clear up after any that died doing it."""
        with _file_lock(self._org.with_suffix(".aside-lock")):
            _delete(self._aside)
            try:
                yield
            finally:
                _delete(self._aside)

    def of(self, audience: str) -> Path:
        return self._org / sha256(audience.encode()).hexdigest()[:24]

    def exist(self) -> bool:
        return self._checkpoint.exists()

    def expire(self) -> None:
        self._checkpoint.unlink(missing_ok=True)

    def discard(self) -> None:
        _delete(self._previous)
        _delete(self._org)

    def entries_indexed(self, version: str) -> int:
        saved = self._read_checkpoint(version)
        return saved.head.seq if saved else 0

    def catch_up(self, rows: Rows, backend: SearchBackend, needed: Collection[str]) -> Checkpoint:
        """Bring every scope up to date, and build again any `needed` one that is damaged."""
        saved, head = self._read_checkpoint(backend.version), archive.head_of(rows) or Head()
        if saved and saved.head == head and not self._damaged(saved, needed):
            return saved
        _delete(self._previous)
        if saved and documents.hash_at(rows, saved.head.seq) == saved.head.hash:
            changes, scopes = documents.changes(rows, saved.head.seq), saved.scopes
            changes.unscrubbed = (changes.unscrubbed | {*saved.unscrubbed}) & scopes.keys()
            self._checkpoint.unlink()  # if this process dies now, the next starts afresh
            self._previous.mkdir()
            touched = {*needed, *changes.removed, *changes.reworded}
            for audience in self._damaged(saved, touched):
                _delete(self.of(audience))
                changes.afresh.add(audience)
            self._remove(rows, backend, changes, scopes)
        else:
            changes, scopes = documents.everything(rows), {}
            self._org.mkdir(exist_ok=True)
            self._org.rename(self._previous)
            self._org.mkdir()
        try:
            for audience, ids in documents.to_index(rows, changes).items():
                known = None if audience in changes.afresh else scopes.get(audience)
                wanted = progress.counted(documents.documents(rows, audience, ids), len(ids))
                scopes[audience] = self._write(backend, self.of(audience), wanted, known)
        finally:
            _delete(self._previous)
        unscrubbed = sorted(changes.unscrubbed - changes.afresh)
        return self._save(Checkpoint(head, backend.version, scopes, unscrubbed))

    def build_aside(self, rows: Rows, backend: SearchBackend, audiences: list[str]) -> Checkpoint:
        """Build these scopes beside the indexes in use. Hold `rewriting()`, and not `lock()`."""
        scopes = {}
        self._aside.mkdir()
        for audience, ids in documents.to_index(rows, Changes(afresh=set(audiences))).items():
            folder, wanted = (
                self._aside / self.of(audience).name,
                documents.documents(rows, audience, ids),
            )
            scopes[audience] = self._write(
                backend, folder, progress.counted(wanted, len(ids)), None
            )
        return Checkpoint(archive.head_of(rows) or Head(), backend.version, scopes, [])

    def swap_in(self, fresh: Checkpoint, version: str) -> None:
        """Use what `build_aside` made. The next `catch_up` goes again over what came meanwhile."""
        if saved := self._read_checkpoint(version):
            self._checkpoint.unlink()
            for audience in fresh.scopes:
                _delete(folder := self.of(audience))
                (self._aside / folder.name).rename(folder)
            unscrubbed = [audience for audience in saved.unscrubbed if audience not in fresh.scopes]
            self._save(
                Checkpoint(
                    min(saved.head, fresh.head), version, saved.scopes | fresh.scopes, unscrubbed
                )
            )
        _delete(self._aside)

    def _remove(
        self, rows: Rows, backend: SearchBackend, changes: Changes, scopes: dict[str, ScopeIndex]
    ) -> None:
        """Take decisions out of the scopes that they left, or have those built again."""
        for audience in (changes.removed.keys() & scopes.keys()) - changes.afresh:
            if remove := getattr(backend, "remove", None):
                remove(folder := self.of(audience), changes.removed[audience])
                scopes[audience] = ScopeIndex(fingerprint(folder), documents.newest(rows, audience))
            else:
                changes.afresh.add(audience)

    def _save(self, checkpoint: Checkpoint) -> Checkpoint:
        self._checkpoint.write_bytes(to_json(checkpoint))
        return checkpoint

    def _write(
        self,
        backend: SearchBackend,
        folder: Path,
        new: Iterator[Document],
        known: ScopeIndex | None,
    ) -> ScopeIndex:
        previous, days = self._previous / folder.name, {known.newest if known else date.min}
        if known is None and folder.exists():
            folder.rename(previous)
        folder.mkdir(exist_ok=True)

        def noting_days() -> Iterator[Document]:
            for document in new:
                days.add(document.decided_on)
                yield document

        backend.write(folder, noting_days(), previous if previous.exists() else None)
        return ScopeIndex(fingerprint(folder), max(days))

    def _damaged(self, saved: Checkpoint, audiences: Collection[str]) -> list[str]:
        indexed = saved.scopes.keys() & audiences
        return [
            one for one in indexed if fingerprint(self.of(one)) != saved.scopes[one].fingerprint
        ]

    def _read_checkpoint(self, wanted: str) -> Checkpoint | None:
        try:
            head, version, scopes, unscrubbed = from_json(self._checkpoint.read_bytes())
            scopes = {name: ScopeIndex(s, date.fromisoformat(d)) for name, (s, d) in scopes.items()}
            return (
                Checkpoint(Head(*head), version, scopes, unscrubbed) if version == wanted else None
            )
        except (OSError, ValueError, TypeError, AttributeError):
            return None


def _file_lock(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock  # slow to import, and most commands search nothing

    return FileLock(path)


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
