"""Canonical JSON (RFC 8785): the serialization that is hashed."""

import json
from hashlib import sha256
from typing import Any

import rfc8785

from decisis.model.fields import LARGEST_INTEGER

_sorted_json = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, sort_keys=True, separators=(",", ":")
).encode


def canonical(value: Any) -> bytes:
    # The standard encoder is several times quicker, and differs only in numbers and in key order.
    return _sorted_json(value).encode() if _is_plain([value]) else rfc8785.dumps(value)


def digest(value: Any) -> str:
    return sha256(canonical(value)).hexdigest()


def _is_plain(values: Any) -> bool:
    """Say whether these hold no float, no integer that a float would round, and only ASCII keys."""
    for value in values:
        kind = type(value)
        if kind is str or value is None:
            continue
        if kind is dict:
            plain = "".join(value).isascii() and _is_plain(value.values())
        elif kind is list:
            plain = _is_plain(value)
        else:
            plain = kind in (int, bool) and abs(value) <= LARGEST_INTEGER
        if not plain:
            return False
    return True
