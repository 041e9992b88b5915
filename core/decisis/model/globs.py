"""Which files a decision's `paths` govern. They are read from the repository's root.

A pattern governs what it matches, and all that lies under that. `*`, `?` and `[a-z]` stay within a
name, `**` crosses folders, `{a,b}` is either, and a pattern such as `*.sql`, with a wildcard and no
folder, holds in any folder. Brackets also stand for themselves, as in `app/[id]/*.tsx`.

Patterns are users' text, so matching goes name by name and never backtracks.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

_ALTERNATIVES = 64
_WILDCARD = re.compile(r"[*?\[{]")
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")


def anchor(glob: str) -> str:
    """The folder, or the file, under which everything that `glob` matches lies."""
    parts = _parts(glob)
    wild = next((n for n, part in enumerate(parts) if _WILDCARD.search(part)), len(parts))
    return "/".join(parts[:wild])


def anchors(path: str) -> list[str]:
    """Every anchor that a glob matching `path` can have."""
    parts = _parts(path)
    return ["/".join(parts[:length]) for length in range(len(parts) + 1)]


def is_plain(glob: str) -> bool:
    return not _WILDCARD.search(glob)


def is_folder(path: str) -> bool:
    return path.endswith("/")


def governs(glob: str, path: str) -> bool:
    """Whether `glob` governs a file; or, if `path` ends in a slash, may govern one in there."""
    names, folder = _parts(path), is_folder(path)
    return any(_matches(pattern, names, folder) for pattern in _patterns(glob))


def governing(globs: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Those of `globs` that govern any of `paths`, each tried on the paths under its anchor."""
    under = defaultdict(list)
    for path in paths:
        for above in anchors(path):
            under[above].append(path)
    return [glob for glob in globs if any(governs(glob, path) for path in under[anchor(glob)])]


def globs_overlap(one: str, other: str) -> bool:
    """Return whether some file could be governed by both globs, as decisions' `paths` are read."""
    return any(_overlap(a, b) for a in _patterns(one) for b in _patterns(other))


def _overlap(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Walk both patterns name by name. One that ends first governs all that lies under it."""
    reached = [(0, 0)]
    seen = set(reached)
    for i, j in reached:
        if i == len(one) or j == len(other):
            return True
        steps = []
        if one[i] == "**":
            steps += [(i + 1, j)] + [(i, j + 1)] * _may_be_folder(other, j)
        if other[j] == "**":
            steps += [(i, j + 1)] + [(i + 1, j)] * _may_be_folder(one, i)
        if not steps and _share_a_name(one[i], other[j]):
            steps.append((i + 1, j + 1))
        reached += set(steps) - seen
        seen.update(steps)
    return False


def _may_be_folder(pattern: tuple[str, ...], position: int) -> bool:
    """A last name with an extension is taken for a file's."""
    return position < len(pattern) - 1 or "." not in pattern[position][1:]


def _share_a_name(one: str, other: str) -> bool:
    """Two wildcards are compared by their literal ends alone, which errs toward yes."""
    if is_plain(one) or is_plain(other):
        return _is_named(one, other) or _is_named(other, one)
    a, b = (re.split(r"[*?\[\]]", part) for part in (one, other))
    starts, ends = sorted((a[0], b[0]), key=len), sorted((a[-1], b[-1]), key=len)
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])


def _matches(pattern: tuple[str, ...], names: tuple[str, ...], folder: bool) -> bool:
    reached = {0}  # how many of the names the pattern so far can have matched
    for part in pattern:
        if folder and len(names) in reached:
            return True
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and _is_named(names[n], part)}
        if not reached:
            return False
    return True


def _is_named(name: str, part: str) -> bool:
    return fnmatchcase(name, part) or ("[" in part and fnmatchcase(name, part.replace("[", "[[]")))


@lru_cache(maxsize=4096)
def _patterns(glob: str) -> list[tuple[str, ...]]:
    """The glob's names, once for each choice among its braces."""
    anywhere = not re.search(r"[/\\].|^/", glob) and re.search(r"[*?]", glob)
    spellings = [f"**/{glob}" if anywhere else glob]
    for spelling in spellings:
        if len(spellings) < _ALTERNATIVES and (braces := _BRACES.search(spelling)):
            before, after = spelling[: braces.start()], spelling[braces.end() :]
            spellings += [before + choice + after for choice in braces[1].split(",")]
    return [_parts(spelling) for spelling in spellings]


@lru_cache(maxsize=4096)
def _parts(path: str) -> tuple[str, ...]:
    return tuple(name for name in re.split(r"[/\\]", path.strip()) if name not in ("", "."))
