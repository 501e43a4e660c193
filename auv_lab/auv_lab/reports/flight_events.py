"""What happened in a recorded flight: arming, faults, changes of controller and changes of parameters."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from auv_lab.reports.flight_log import stamp_of

# The field of rcl_interfaces/ParameterValue that holds the value, for each ParameterType but NOT_SET.
_PARAMETER_FIELDS = {
    1: "bool_value",
    2: "integer_value",
    3: "double_value",
    4: "string_value",
    5: "byte_array_value",
    6: "bool_array_value",
    7: "integer_array_value",
    8: "double_array_value",
    9: "string_array_value",
}


class Event(NamedTuple):
    time: float  # s since the start of the flight
    text: str


class _State(NamedTuple):
    """The parts of a status whose changes are events."""

    armed: bool = False
    flying_controller: str = ""
    fault_count: int = 0
    last_fault: str = ""


def list_events(statuses: Iterable[Any], start_time: float) -> list[Event]:
    """The changes in a sequence of the supervisor's status messages."""
    events = []
    before = _State()
    for status in statuses:
        after = _State(
            armed=status.armed,
            flying_controller=status.controller if status.armed else "",
            fault_count=getattr(status, "fault_count", 0),  # The recordings of older releases lack this field.
            last_fault=status.last_fault,
        )
        time = max(0.0, stamp_of(status) - start_time)
        events += [Event(time, text) for text in _changes(before, after)]
        before = after
    return events


def _changes(before: _State, after: _State) -> list[str]:
    changes = []
    if after.armed != before.armed:
        changes.append("armed" if after.armed else "disarmed")
    # A status describes only the latest fault, so any others since the status before can only be counted.
    undescribed = after.fault_count - before.fault_count - 1
    if undescribed > 0:
        changes.append(f"faults whose text was not recorded: {undescribed}")
    # The count tells apart two faults with the same text. Where there is no count, a new text is the only sign.
    if after.last_fault and (after.fault_count, after.last_fault) != (before.fault_count, before.last_fault):
        changes.append(after.last_fault)
    if after.flying_controller and after.flying_controller != before.flying_controller:
        changes.append(f"{after.flying_controller} is flying")
    return changes


def parameter_histories(parameter_events: Iterable[Any]) -> dict[tuple[str, str], list[str]]:
    """For each node and parameter, the values that it took in turn, as text."""
    histories: dict[tuple[str, str], list[str]] = {}
    for event in parameter_events:
        _namespace, _, node = event.node.rpartition("/")
        for parameter in (*event.new_parameters, *event.changed_parameters):
            values = histories.setdefault((node, parameter.name), [])
            text = _parameter_text(parameter.value)
            if not values or values[-1] != text:
                values.append(text)
    return histories


def _parameter_text(parameter_value: Any) -> str:
    if parameter_value.type not in _PARAMETER_FIELDS:
        return ""
    value = getattr(parameter_value, _PARAMETER_FIELDS[parameter_value.type])
    return str(list(value) if isinstance(value, bytes) else value)
