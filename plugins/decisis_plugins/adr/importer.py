"""A folder of records: every file accounted for, and the records linked to one another."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath

import decisis
from decisis.plugin import Failed, Found, Skipped, Source
from decisis_plugins.adr import record, references
from decisis_plugins.adr.record import Record
from decisis_plugins.adr.references import Directory

LARGEST_FILE = 32 << 20  # with its embedded images
_MOST_LINKS = 450  # of evidence, and of precedents
Links = dict[PurePosixPath, list[PurePosixPath]]


def read(source: Source) -> Iterator[Found | Skipped | Failed]:
    whole = source.path.is_dir()
    folder = source.path if whole else source.path.parent
    files = list(_walk(folder)) if whole else [source.path]
    if not files:
        raise decisis.Invalid(f"there are no files in {source.path}; name the folder with the ADRs")
    records: dict[PurePosixPath, Record] = {}
    for done, file in enumerate(files):
        source.progress(done, len(files))
        path = PurePosixPath(unicodedata.normalize("NFC", file.relative_to(folder).as_posix()))
        found = _read(file, path, folder if whole else None)
        if isinstance(found, Record):
            records[path] = found
        else:
            yield found
    yield from _linked(records, source.name, keep=() if whole else ("follows", "evidence"))


def _walk(folder: Path) -> Iterator[Path]:
    """Each file, and each folder that cannot be entered. Hidden ones belong to tools."""
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if entry.is_dir() and not entry.is_symlink() and os.access(entry, os.R_OK | os.X_OK):
            yield from _walk(entry)
        else:
            yield entry


def _read(file: Path, path: PurePosixPath, within: Path | None) -> Record | Skipped | Failed:
    origin = str(path)
    try:
        if within and file.is_symlink():
            return Skipped(origin, "it is a symbolic link, which is not followed")
        if file.is_dir():
            return Failed(origin, "the folder cannot be read: check its permissions")
        if path.suffix.lower() not in record.PARSERS or not file.is_file():
            return Skipped(origin, "it is not Markdown or reStructuredText")
        if file.stat().st_size > LARGEST_FILE:
            return Failed(origin, f"a file is at most {LARGEST_FILE >> 20} MiB: link to its images")
        return record.read(file.read_text(encoding="utf-8-sig"), path)
    except record.NotARecordError as reason:
        return Skipped(origin, str(reason))
    except UnicodeDecodeError:
        return Failed(origin, "it is not UTF-8 text: save it as UTF-8")
    except OSError as error:
        return Failed(origin, f"it cannot be read: {error.strerror}")
    except RecursionError:
        return Failed(origin, "its lists or quotations are nested too deeply")
    except record.UnreadableError as error:
        return Failed(origin, str(error))
    except Exception as error:  # a parser's fault on one odd file must not stop the rest
        return Failed(origin, f"the reader broke on it, which is worth reporting: {error!r:.200}")


def _linked(
    records: dict[PurePosixPath, Record], name: str, keep: tuple[str, ...]
) -> Iterator[Found]:
    directory = Directory({path: found.fields["question"] for path, found in records.items()})
    replaces = _supersessions(records, directory)
    for path in _replaced_first(replaces, records):
        found = records[path]
        follows: dict[PurePosixPath, None] = {}
        outside = []
        for citation in found.cited:
            cited = dict.fromkeys(directory.meant(citation, path, loosely=False))
            follows |= cited
            outside += [] if cited else [citation]
        precedents = [
            p for p in follows if p not in (path, *replaces[path]) and path not in replaces[p]
        ]
        links = {
            "key": f"{name}/{path}",
            "supersedes": [f"decision:{name}/{old}" for old in replaces[path]],
            "follows": [f"decision:{name}/{other}" for other in precedents[:_MOST_LINKS]],
            "evidence": references.addresses(outside)[:_MOST_LINKS],
        }
        said_so = [
            old for old in replaces[path] if path in _successors(old, records[old], directory)
        ]
        successor_of = [f"decision:{name}/{old}" for old in said_so]
        yield Found(
            str(path),
            found.fields | links,
            warnings=found.warnings,
            keep=keep,
            successor_of=successor_of,
        )


def _successors(path: PurePosixPath, found: Record, directory: Directory) -> set[PurePosixPath]:
    names = (other for by, other in found.successions if by)
    return {new for name in names for new in directory.meant(name, path, loosely=True)}


def _supersessions(records: dict[PurePosixPath, Record], directory: Directory) -> Links:
    """What each record replaces, whichever of the two says so."""
    replaces: Links = defaultdict(list)
    for path, found in records.items():
        unknown: dict[str, None] = {}
        for by, other in found.successions:
            others = [
                named for named in directory.meant(other, path, loosely=True) if named != path
            ]
            for new, old in ((named, path) if by else (path, named) for named in others):
                replaces[new] += [] if old in replaces[new] else [old]
            if not others:
                unknown[f"{'is superseded by' if by else 'supersedes'} {other.flat[:100]!r}"] = None
        found.warnings += [f"it {claim}, which names no one record here" for claim in unknown]
    return replaces


def _replaced_first(replaces: Links, records: dict[PurePosixPath, Record]) -> list[PurePosixPath]:
    """An order to import in. Of records that claim to replace each other, the first does not."""
    while True:
        sorter = TopologicalSorter(dict.fromkeys(records, ()))
        for new, olds in replaces.items():
            sorter.add(new, *olds)
        try:
            return list(sorter.static_order())
        except CycleError as error:
            cycle = error.args[1]
            new, old = min(zip(cycle[1:], cycle, strict=False))
            replaces[new].remove(old)
            records[new].warnings.append(f"it cannot supersede {old}, which supersedes it in turn")
