"""A parameter is declared once, here in kind: validation, descriptors and the reference page follow."""

from typing import Any, NamedTuple

from pydantic import Field

from auv_core.io.files import StrictModel


class Settings(StrictModel):
    """A node's parameters, as fields made by `setting`."""


def setting(default: Any, description: str, unit: str = "", *, live: bool = True, **limits: Any) -> Any:
    """`limits` are pydantic's, such as ge and le. One that is not `live` is fixed while running."""
    return Field(default, description=description, json_schema_extra={"unit": unit, "live": live}, **limits)


class Description(NamedTuple):
    name: str
    kind: str
    default: Any
    unit: str
    allowed: str
    live: bool
    text: str


_KINDS = {"number": "double", "integer": "integer", "string": "string", "boolean": "bool"}
_SIGNS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


def describe(model: type[Settings]) -> list[Description]:
    found = []
    for name, schema in model.model_json_schema()["properties"].items():
        each = schema.get("items", schema)
        kind = _KINDS[each["type"]] + ("[]" if "items" in schema else "")
        allowed = each.get("enum") or [f"{sign} {each[key]:g}" for key, sign in _SIGNS.items() if key in each]
        default, text = schema["default"], schema["description"]
        found.append(Description(name, kind, default, schema["unit"], ", ".join(allowed), schema["live"], text))
    return found
