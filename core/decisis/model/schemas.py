"""Simplifies pydantic's JSON Schemas for commands, forms, tools and query parameters."""

from typing import Any

Schema = dict[str, Any]
_NULL = {"type": "null"}
_MAPS_OF_SCHEMAS = ("properties", "patternProperties")
_LISTS_OF_SCHEMAS = ("allOf", "anyOf", "oneOf", "prefixItems")
_SCHEMAS = ("additionalProperties", "items", "not", "propertyNames")


def simplify_schema(schema: Schema) -> Schema:
    """Return a JSON Schema with its `$defs` inlined, and without titles, nulls and empty defaults.

    The caller leaves a field out instead of sending null. A model that contains itself cannot be
    inlined for ever, so it keeps a `$ref` there, and its entry in `$defs`.
    """
    definitions: dict[str, Schema] = schema.get("$defs", {})
    recursive: list[str] = []

    def simplify(part: Any, inside: tuple[str, ...]) -> Any:
        if not isinstance(part, dict):
            return part
        part = dict(part)
        if "anyOf" in part:
            kinds = [kind for kind in part.pop("anyOf") if kind != _NULL]
            if len(kinds) == 1:
                return simplify(kinds[0] | part, inside)
            part["anyOf"] = kinds
        name = part.get("$ref", "").removeprefix("#/$defs/")
        if name in inside:
            recursive.append(name)
        elif name in definitions:
            del part["$ref"]
            return simplify(definitions[name] | part, (*inside, name))
        for key, value in list(part.items()):
            if key in ("title", "$defs") or (key == "default" and value in (None, [], {})):
                del part[key]
            elif key in _MAPS_OF_SCHEMAS:
                part[key] = {field: simplify(inner, inside) for field, inner in value.items()}
            elif key in _LISTS_OF_SCHEMAS:
                part[key] = [simplify(inner, inside) for inner in value]
            elif key in _SCHEMAS:
                part[key] = simplify(value, inside)
        return part

    simplified: Schema = simplify(schema, ())
    for name in recursive:  # which grows as these are simplified
        if name not in simplified.setdefault("$defs", {}):
            simplified["$defs"][name] = simplify(definitions[name], (name,))
    return simplified
