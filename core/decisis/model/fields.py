"""The values that records are made of, limited to what both engines and the trail keep exactly."""

import math
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_core import to_json

from decisis.model import limits

LARGEST_INTEGER = 2**53 - 1  # canonical JSON holds numbers as doubles
UNKNOWN_DATE = datetime(1970, 1, 1, tzinfo=UTC)
"""Stands for the date of a decision that has none. It sorts last, and the trail needs no flag."""


def storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character; remove it")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError("holds a lone surrogate; send valid Unicode") from None
    return text


def _filled(text: str) -> str:
    if not text or text.isspace():
        raise ValueError("must not be empty")
    return storable(text)


def _check_json(value: object, level: int) -> None:
    if isinstance(value, str):
        storable(value)
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"holds {value}, which JSON cannot; use null or a finite number")
    elif isinstance(value, int):
        if abs(value) > LARGEST_INTEGER:
            raise ValueError("holds an integer beyond 2^53, which JSON rounds; send it as text")
    elif isinstance(value, dict | list | tuple):
        if level > limits.SNAPSHOT_LEVELS:
            raise ValueError(f"is nested past the limit of {limits.SNAPSHOT_LEVELS} levels")
        if isinstance(value, dict) and not all(isinstance(name, str) for name in value):
            raise ValueError("has a key that is not text")
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            _check_json(item, level + 1)
    elif value is not None:
        raise ValueError(f"holds a {type(value).__name__}, which is not JSON")


def _json_object(value: dict[str, Any]) -> dict[str, Any]:
    _check_json(value, 1)
    if len(to_json(value)) > limits.SNAPSHOT_BYTES:
        raise ValueError(f"is larger than the limit of {limits.SNAPSHOT_BYTES >> 10} KiB")
    return value


def _moment(value: object, time_of_day: time = time.min) -> datetime:
    try:
        if isinstance(value, str):
            text = value.strip().upper()
            value = (date if len(text) <= len("2026-03-02") else datetime).fromisoformat(text)
        if isinstance(value, datetime):
            return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
        if isinstance(value, date):
            return datetime.combine(value, time_of_day, UTC)
    except (ValueError, OverflowError):
        pass
    raise ValueError("must be a date such as 2026-03-02, or a time such as 2026-03-02T14:30:00Z")


def _decided_at(value: object) -> datetime:
    is_unknown = isinstance(value, str) and value.strip().lower() == "unknown"
    return UNKNOWN_DATE if is_unknown else _moment(value)


def stamp(moment: datetime) -> str:
    """Write a UTC time at a fixed width, so that times sort as text."""
    return moment.isoformat(timespec="microseconds").removesuffix("+00:00") + "Z"


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)

Prose = Annotated[str, Field(max_length=limits.TEXT_CHARACTERS), AfterValidator(storable)]
Text = Annotated[
    str, Field(min_length=1, max_length=limits.TEXT_CHARACTERS), AfterValidator(_filled)
]
Key = Annotated[str, Field(min_length=1, max_length=limits.KEY_CHARACTERS), AfterValidator(_filled)]
Label = Annotated[
    str, Field(min_length=1, max_length=limits.LABEL_CHARACTERS), AfterValidator(_filled)
]
Tags = Annotated[list[Label], Field(max_length=limits.LIST_ITEMS)]
Word = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,62}$"), AnyCase]
"""A name from a vocabulary: a type, a relation or a status."""
Reference = Annotated[str, Field(min_length=1, max_length=4_000), AfterValidator(_filled)]
"""An id, an unambiguous start of one, `TYPE:KEY`, or a web address."""
JsonObject = Annotated[dict[str, Any], AfterValidator(_json_object)]
Moment = Annotated[datetime, BeforeValidator(_moment)]
"""A time in UTC. A date alone is the start of that day."""
DecidedAt = Annotated[datetime, BeforeValidator(_decided_at)]
"""A `Moment`, or the word "unknown"."""
Deadline = Annotated[datetime, BeforeValidator(lambda value: _moment(value, time.max))]
"""A time in UTC. A date alone is the end of that day."""
Day = Annotated[date, BeforeValidator(lambda value: _moment(value).date())]
"""A date. Of a time, only its date in UTC is kept."""
