"""Refusing text that is plainly a credential, since the trail keeps what it is given for good.

The formats are those of gitleaks, as the package `secretscreen` ships them. Every write passes
through here, so they are read only for text with a word that could be a token, and each is compiled
only once its keyword has turned up.
"""

import re
import string
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from decisis.model import tokens
from decisis.model.base import quoted
from decisis.model.errors import Invalid
from decisis.model.trail.operations import Operation
from decisis.model.vocabulary import REFERENCE

Rule = dict[str, Any]

_SHORTEST_TOKEN = 20
_IN_A_TOKEN = string.ascii_letters + string.digits + "_+/=.~-"
_RUNS = bytes(ord("x" if chr(byte) in _IN_A_TOKEN else " ") for byte in range(256))
_WORDS = bytes(byte if chr(byte) in _IN_A_TOKEN else ord(" ") for byte in range(256))
_ESCAPE = re.compile(rb"\\(?:u....|.)")
_PARTS = ("data", "detail", "choice")  # of an operation: those that hold what someone wrote
# Lower-case names; and an embedded image, which is long enough to hold any short prefix by chance.
_NO_TOKEN = re.compile(rb"[^0-9A-Z]+|[0-9A-Za-z+/]{600,}=*")

# Prose may quote a key's first line, and a pasted key may have lost its last.
_PRIVATE_KEY = rb"(?s)-----BEGIN[ A-Z0-9]{0,40}PRIVATE KEY[ A-Z]{0,9}-----.{0,200}?[\w+/]{32}"
_PLACEHOLDER = r"(?i)x{6}|0{12}|example|your"

# Pieces of gitleaks' patterns, which are written for source code.
_ASSIGNMENT = "(?:=|>|"  # any value after a telling name: in prose, that may well be a hash
_BARE_HASH = "|[a-fA-F0-9]{40})"
_END_IN_CODE = r"""(?:[\x60'"\s;]|\\[nr]|$)"""  # in prose, a full stop may follow too


def refuse_credentials(operations: Sequence[Operation]) -> None:
    """Raise `Invalid`, naming the field and never its value, if one holds a credential."""
    for operation in operations:
        parts: list[BaseModel] = [part for name in _PARTS if (part := vars(operation).get(name))]
        if not credential_in(_ESCAPE.sub(b" ", to_json(parts))):  # quicker than field by field
            continue
        for part in parts:
            for field, text in _texts(part.model_dump(exclude_defaults=True), ()):
                if kind := credential_in(text.encode()):
                    raise Invalid(
                        f"{_named(field, operation, operations)}: holds a credential ({kind}), and "
                        "the trail is kept for good; take it out and say where it is kept instead "
                        "(an admin can switch refuse_credentials off)"
                    )


def credential_in(data: bytes) -> str | None:
    """The kind of credential that a text holds, if any."""
    if b"x" * _SHORTEST_TOKEN not in data.translate(_RUNS):
        return None
    if b"PRIVATE KEY" in data and re.search(_PRIVATE_KEY, data):
        return "private-key"
    long = (word for word in data.translate(_WORDS).split() if len(word) >= _SHORTEST_TOKEN)
    words = b" ".join(word for word in long if not _NO_TOKEN.fullmatch(word)).decode()
    if not words:
        return None
    if tokens.PATTERN.search(words) or tokens.CODE_PATTERN.search(words):
        return "decisis-token"
    lowered = words.lower()
    return next((r["id"] for key, r in _rules() if key in lowered and _finds(r, words)), None)


@cache
def _rules() -> list[tuple[str, Rule]]:
    """The formats that a token shows by itself, by keyword."""
    import tomllib

    package = find_spec("secretscreen")  # importing it would compile all of its patterns
    assert package is not None
    source = Path(str(package.origin)).with_name("gitleaks.toml").read_text(encoding="utf-8")
    return [
        (keyword, rule)
        for rule in tomllib.loads(source)["rules"]
        if "path" not in rule and _ASSIGNMENT not in rule["regex"]
        for keyword in rule["keywords"]
        if keyword != "curl"  # these span a whole command line
    ]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Go's pattern in Python's dialect, which takes flags at the start alone."""
    flags = re.IGNORECASE if "(?i)" in pattern else re.NOFLAG
    for go, python in (("(?i)", ""), (r"\z", r"\Z"), (_BARE_HASH, ")"), (_END_IN_CODE, r"(?!\w)")):
        pattern = pattern.replace(go, python)
    return re.compile(pattern, flags)


def _finds(rule: Rule, words: str) -> bool:
    harmless = [_PLACEHOLDER]
    harmless += [p for allowed in rule.get("allowlists", ()) for p in allowed.get("regexes", ())]
    return any(
        not any(_compiled(pattern).search(match[0]) for pattern in harmless)
        for match in _compiled(rule["regex"]).finditer(words)
    )


def _texts(value: object, field: tuple[object, ...]) -> Iterator[tuple[tuple[object, ...], str]]:
    """Each text with the way to it. A key comes before its value, so no way names a credential."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, dict):
        for name, part in value.items():
            yield field, name
            yield from _texts(part, (*field, name))
    elif isinstance(value, list | tuple):
        for n, item in enumerate(value):
            yield from _texts(item, (*field, n))


def _named(field: tuple[object, ...], operation: Operation, batch: Sequence[Operation]) -> str:
    """A web address becomes an entity; its sender knows it by the field that mentioned it."""
    if operation.entity == REFERENCE.name:
        for ref in (ref for other in batch for ref in vars(other).get("refs") or ()):
            if ref.target == operation.id:
                return str(ref.slot)
    return quoted(".".join(map(str, field)))[1:-1]
