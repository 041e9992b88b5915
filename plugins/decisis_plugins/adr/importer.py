"""Import a folder of records, or one file, and account for every file."""

import functools
import os
import unicodedata
from collections.abc import Iterable, Iterator, MutableMapping
from hashlib import sha256
from pathlib import Path, PurePosixPath

import decisis
from decisis import Decision
from decisis.plugin import Failed, Found, Skipped, Source
from decisis_plugins.adr import dating, identity
from decisis_plugins.adr.reader import PARSERS, read_records
from decisis_plugins.adr.record import Record
from decisis_plugins.adr.resolving import resolve

LARGEST_FILE = 32 << 20  # with its embedded images
Cache = MutableMapping[tuple[str, str], list[Record | Skipped | Failed]]
"""What each file was read as, by its path and the hash of its text."""


def read(
    source: Source, earlier: Iterable[Decision] | None = None, cache: Cache | None = None
) -> Iterator[Found | Skipped | Failed]:
    """Yield what becomes of every file.

    `earlier` are the decisions imported from this source before; by default, its ledger is asked.
    """
    is_folder = source.path.is_dir()
    folder = source.path if is_folder else source.path.parent
    files = list(walk(folder)) if is_folder else [source.path]
    if not files:
        raise decisis.Invalid(f"there are no files in {source.path}; name the folder with the ADRs")
    records: list[Record] = []
    for done, file in enumerate(files):
        source.progress(done, len(files))
        for found in read_file(file, folder, follow_link=not is_folder, cache=cache):
            if isinstance(found, Record):
                records.append(found)
            else:
                yield found

    commits = functools.cache(dating.first_commits)
    is_whole_source = is_folder or any(record.name.entry for record in records)
    yield from resolve(
        records,
        source,
        identity.match(records, source, earlier),
        first_commit=lambda path: commits(folder).get(path),
        keep=() if is_whole_source else ("follows", "evidence"),  # its neighbours were not read
    )


def walk(folder: Path) -> Iterator[Path]:
    """Yield each file that is not hidden, and each folder that cannot be entered."""
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if entry.is_dir() and not entry.is_symlink() and os.access(entry, os.R_OK | os.X_OK):
            yield from walk(entry)
        else:
            yield entry


def read_file(
    file: Path, folder: Path, *, follow_link: bool = False, cache: Cache | None = None
) -> list[Record | Skipped | Failed]:
    """Return the records of a file inside the folder, or why it has none. This never raises."""
    path = PurePosixPath(unicodedata.normalize("NFC", file.relative_to(folder).as_posix()))
    try:
        if file.is_symlink() and not follow_link:
            return [Skipped(str(path), "it is a symbolic link, which is not followed")]
        if file.is_dir():
            reason = "the folder cannot be read: check its permissions"
        elif path.suffix.lower() in (".csv", ".tsv"):
            return [Skipped(str(path), "it is a spreadsheet: use `decisis import csv`")]
        elif path.suffix.lower() not in PARSERS or not file.is_file():
            return [Skipped(str(path), "it is not Markdown, reStructuredText or AsciiDoc")]
        elif file.stat().st_size > LARGEST_FILE:
            reason = f"a file is at most {LARGEST_FILE >> 20} MiB: link to its images"
        else:
            return _read_text(
                file.read_text(encoding="utf-8-sig"), path, {} if cache is None else cache
            )
    except UnicodeDecodeError:
        reason = "it is not UTF-8 text: save it as UTF-8"
    except OSError as error:
        reason = f"it cannot be read: {error.strerror}"
    except Exception as error:  # a parser's fault on one odd file must not stop the rest
        reason = f"the reader broke on it, which is worth reporting: {error!r:.200}"
    return [Failed(str(path), reason)]


def _read_text(text: str, path: PurePosixPath, cache: Cache) -> list[Record | Skipped | Failed]:
    key = (str(path), sha256(text.encode()).hexdigest())
    if key not in cache:
        cache[key] = read_records(text, path)
    return cache[key]
