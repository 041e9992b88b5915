"""A form from a JSON Schema, and the parameters from a form that was filled in."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from decisis.interfaces.web.context import Fields
from decisis.model.base import read_json
from decisis.model.errors import Invalid
from decisis.model.schemas import Schema, simplify_schema


class Control(NamedTuple):
    """`kind` is text, integer, number, boolean, choice, choices, lines or json."""

    name: str
    kind: str
    help: str
    required: bool
    default: Any
    choices: list[str]


def controls(schema: Schema) -> list[Control]:
    found = []
    schema = simplify_schema(schema)
    for name, field in schema.get("properties", {}).items():
        kind, choices = _kind(field)
        required = name in schema.get("required", ())
        found.append(
            Control(
                name, kind, field.get("description", ""), required, field.get("default"), choices
            )
        )
    return sorted(found, key=lambda control: not control.required)


def read(known: list[Control], fields: Fields) -> dict[str, Any]:
    """What was filled in. The model that made the schema converts numbers and checks the rest."""
    values: dict[str, Any] = {}
    for name, kind, *_ in known:
        if name not in fields:
            continue
        if kind == "json":
            try:
                values[name] = read_json(fields.one(name))
            except Invalid as error:
                raise Invalid(f"{name}: {error}") from None
        else:
            values[name] = fields.split(name) if kind in ("lines", "choices") else fields.one(name)
    return values


def filled(known: list[Control], values: Mapping[str, Any]) -> Fields:
    """The fields that `read` would turn back into these values."""
    fields = Fields()
    for name, kind, *_ in known:
        if (value := values.get(name)) is not None:
            items = value if kind in ("lines", "choices") else [value]
            fields[name] = [json.dumps(value)] if kind == "json" else list(map(_written, items))
    return fields


def _kind(field: Schema) -> tuple[str, list[str]]:
    type_ = field.get("type")
    if "enum" in field:
        return "choice", list(map(_written, field["enum"]))
    if type_ == "array":
        kind, choices = _kind(field.get("items", {}) | {"items": {}})
        lists = {"choice": "choices", "text": "lines", "integer": "lines", "number": "lines"}
        return lists.get(kind, "json"), choices
    if type_ in ("integer", "number", "boolean"):
        return type_, []
    takes_text = any(option.get("type") == "string" for option in field.get("anyOf", [field]))
    return "text" if takes_text else "json", []


def _written(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
