"""Validators that stop early, so that wrong input costs little more than its own size.

pydantic builds every error before it reports any: 1.5 MiB of numbers where text belongs took
758 MiB. The schema is changed here, not field by field, so that it holds for plugins' models too.
"""

from functools import cache, partial
from typing import Any

from pydantic import BaseModel
from pydantic_core import SchemaValidator, core_schema

UNKNOWN_FIELDS = 100
"""An object with more is refused as a whole, since each would be an error of its own."""
_COLLECTIONS = ("list", "tuple", "set", "frozenset", "dict")
_NOT_SCHEMAS = ("default", "metadata", "serialization")


@cache
def validator(model: type[BaseModel]) -> SchemaValidator:
    """Return a validator for `model` that leaves each list or dict at its first wrong item."""
    model.model_rebuild()
    # Without the flag, pydantic-core would use each nested model's own validator instead.
    return SchemaValidator(_failing_fast(model.__pydantic_core_schema__), _use_prebuilt=False)


def _failing_fast(node: Any) -> Any:
    if type(node) in (list, tuple):
        return type(node)(map(_failing_fast, node))
    if not isinstance(node, dict):
        return node
    kind = node.get("type")
    kept = _NOT_SCHEMAS if isinstance(kind, str) else ()  # otherwise the keys are fields' names
    copy = {key: part if key in kept else _failing_fast(part) for key, part in node.items()}
    if kind in _COLLECTIONS:
        copy["fail_fast"] = True
    elif kind == "model" and node.get("config", {}).get("extra_fields_behavior") == "forbid":
        count = partial(_refuse_too_many_fields, len(node["cls"].model_fields))
        copy["schema"] = core_schema.no_info_before_validator_function(count, copy["schema"])
    return copy


def _refuse_too_many_fields(known: int, data: object) -> object:
    if isinstance(data, dict) and len(data) > known + UNKNOWN_FIELDS:
        raise ValueError(f"has {len(data):,} fields, and only {known} are known")
    return data
