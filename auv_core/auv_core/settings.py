"""Node parameters. Each is declared once, and its validation, ROS descriptor and reference page follow from that."""

from typing import Any, NamedTuple

from pydantic import Field

from auv_core.io.files import StrictModel

# From JSON Schema's words to ours.
_ROS_TYPES = {"number": "double", "integer": "integer", "string": "string", "boolean": "bool"}
_COMPARISONS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


class Settings(StrictModel):
    """A node's parameters, as fields made by `setting`."""


def setting(default: Any, description: str, unit: str = "", *, live: bool = True, **limits: Any) -> Any:
    """Declare a parameter. `limits` are pydantic's, such as `ge` and `le`. Only a `live` one may change in flight."""
    return Field(default, description=description, json_schema_extra={"unit": unit, "live": live}, **limits)


class ParameterDescription(NamedTuple):
    """One parameter, as it is shown to people."""

    name: str
    ros_type: str  # such as "double[]"
    default: Any
    unit: str
    allowed: str  # the choices, or the range; empty if anything of its type will do
    live: bool
    description: str


def describe(model: type[Settings]) -> list[ParameterDescription]:
    return [_describe_field(name, schema) for name, schema in model.model_json_schema()["properties"].items()]


def _describe_field(name: str, schema: dict[str, Any]) -> ParameterDescription:
    element = schema.get("items", schema)  # a list's type and limits are those of its elements
    ros_type = _ROS_TYPES[element["type"]]
    limits = [f"{comparison} {element[key]:g}" for key, comparison in _COMPARISONS.items() if key in element]
    return ParameterDescription(
        name=name,
        ros_type=f"{ros_type}[]" if "items" in schema else ros_type,
        default=schema["default"],
        unit=schema["unit"],
        allowed=", ".join(element.get("enum") or limits),
        live=schema["live"],
        description=schema["description"],
    )
