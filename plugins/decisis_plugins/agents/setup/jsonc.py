"""Adding one thing to a JSON file, and taking it out, with every other byte left as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

KeyPath = Sequence[str | int]

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[]}}])")
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int
    value: int
    end: int


def read(text: str, *, comments: bool) -> Any:
    """Raises `ValueError`. VS Code alone allows comments, and a comma after the last item."""
    return json.loads(_bare(text) if comments else text)


def add(text: str, path: KeyPath, key: str | None, value: object) -> str:
    """Put `value` last in the object, or with no `key` in the list, that `path` leads to."""
    members, close = _members(text, path)
    last = [*members.values()][-1].end if members else None
    step = indented[1] if (indented := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    item = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=step)
    item = f"\n{item}".replace("\n", "\n" + step * (len(path) + 1))
    at = len(text[:close].rstrip())  # after any comment on the last member
    before, after = text[:at], text[at:]
    if "\n" not in text[at:close]:
        after = "\n" + step * len(path) + after
    if last is None:
        return before + item + after
    if "," in _blanked(_COMMENT, text)[last:close]:
        return f"{before}{item},{after}"
    return f"{before[:last]},{before[last:]}{item}{after}"


def remove(text: str, path: KeyPath) -> str:
    """Take out what `path` leads to, with one comma."""
    member = _members(text, path[:-1])[0][path[-1]]
    code = _blanked(_COMMENT, text)
    before, after = text[: member.start], text[member.end :]
    if comma := re.match(r"\s*,", code[member.end :]):
        after = after[: comma.end() - 1] + after[comma.end() :]
    elif (previous := code[: member.start].rstrip()).endswith(","):
        before = before[: len(previous) - 1] + before[len(previous) :]
    return (before.rstrip() if after.startswith("\n") else before) + after


def is_empty(text: str, path: KeyPath) -> bool:
    member = _members(text, path[:-1])[0][path[-1]]
    return not text[member.value + 1 : member.end - 1].strip()


def _members(text: str, path: KeyPath) -> tuple[dict[str | int, _Member], int]:
    """Where each member lies in the object or list that `path` leads to, and where that closes."""
    bare = _bare(text)

    def skip(at: int) -> int:
        return _BETWEEN.match(bare, at).end()  # type: ignore[union-attr]

    def inside(opening: int) -> tuple[dict[str | int, _Member], int]:
        members: dict[str | int, _Member] = {}
        at = skip(opening + 1)
        while bare[at] not in "]}":
            key, value = len(members), at
            if bare[opening] == "{":
                key, value = _DECODER.raw_decode(bare, at)
            end = _DECODER.raw_decode(bare, skip(value))[1]
            members.pop(key, None)  # of two alike, the last counts
            members[key] = _Member(at, skip(value), end)
            at = skip(end)
        return members, at

    found = inside(skip(0))
    for step in path:
        found = inside(found[0][step].value)
    return found


def _bare(text: str) -> str:
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of the matches that are not strings, so that all else keeps its place."""
    return pattern.sub(lambda m: m[0] if m[0][0] == '"' else re.sub(".", " ", m[0]), text)
