"""`auv status`: the supervisor's state and each node's diagnostics, as data and as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from auv_core.faults import Fault
from auv_interfaces.msg import Status
from auv_runtime.client import Client

_LEVEL_NAMES = {
    DiagnosticStatus.OK: "ok",
    DiagnosticStatus.WARN: "warning",
    DiagnosticStatus.ERROR: "error",
    DiagnosticStatus.STALE: "stale",
}
_TABLE_ROW = "{:18}{:9}{}"


def wait_for_node(client: Client, node: str) -> None:
    client.listen_to_diagnostics()
    client.wait(lambda: node in client.diagnostics, node)


def report_nodes(diagnostics: Mapping[str, DiagnosticStatus]) -> tuple[dict[str, Any], str]:
    nodes, lines = {}, []
    for name, diagnostic in sorted(diagnostics.items()):
        level = _LEVEL_NAMES[diagnostic.level]
        values = {entry.key: entry.value for entry in diagnostic.values}
        nodes[name] = {"level": level, "message": diagnostic.message} | values
        lines.append(_TABLE_ROW.format(name, level, diagnostic.message))
        if details := ", ".join(f"{key} {value}" for key, value in values.items() if value):
            lines.append(_TABLE_ROW.format("", "", details))
    return {"nodes": nodes}, "\n".join(lines)


def report_stack(
    status: Status | None, diagnostics: Mapping[str, DiagnosticStatus], unanswered: Sequence[str] = ()
) -> tuple[dict[str, Any], str]:
    """`status` is None if the supervisor has not been heard."""
    data, node_table = report_nodes(diagnostics)
    data["unanswered_nodes"] = list(unanswered)
    silence = [f"No answer here from: {', '.join(unanswered)}"] if unanswered else []
    if status is None:
        return data, "\n".join([*silence, node_table])
    data |= {
        "armed": status.armed,
        "emergency_stop": status.emergency_stop,
        "controller": status.controller,
        "fallbacks": status.fallbacks,
        "last_fault": status.last_fault,
        "last_fault_code": _fault_name(status.last_fault_code),
        "not_ready": status.not_ready,
        "not_ready_code": _fault_name(status.not_ready_code),
        "response": status.response,
        "navigation_lost": status.navigation_lost,
        "response_code": _fault_name(status.response_code),
        "depth_lost": status.depth_lost,
        "covariance_unknown": status.covariance_unknown,
        "missing_nodes": list(status.missing_nodes),
        "failed_thrusters": list(status.failed_thrusters),
        "emergency_stop_stored": status.emergency_stop_stored,
        "simulated": status.simulated,
    }
    headline = f"{_mode(status)}; controller {status.controller or 'none'}; {status.fallbacks} fallbacks"
    return data, "\n".join([headline, *_notices(status), *silence, node_table])


def _notices(status: Status) -> list[str]:
    cause = _fault_name(status.response_code)
    notices = [
        (status.not_ready, f"Cannot arm: {status.not_ready}"),
        (status.response, f"Response: {status.response}, after {cause}"),
        (status.response_code and not status.armed and not status.emergency_stop, f"Disarmed by {cause}"),
        (status.emergency_stop and not status.emergency_stop_stored, "The stop is not stored; a restart may forget it"),
        (status.missing_nodes, f"Missing nodes: {', '.join(status.missing_nodes)}"),
        (status.failed_thrusters, f"Failed thrusters: {', '.join(map(str, status.failed_thrusters))}"),
        (status.navigation_lost, "Navigation is lost"),
        (status.depth_lost, "The depth is lost"),
        (status.covariance_unknown, "The odometry lacks covariance, so lost navigation may go unnoticed"),
    ]
    return [text for applies, text in notices if applies]


def _mode(status: Status) -> str:
    if status.emergency_stop:
        return "EMERGENCY STOP"
    return "Armed" if status.armed else "Disarmed"


def _fault_name(code: int) -> str:
    try:
        return Fault(code).name.lower()
    except ValueError:  # the vehicle may run a later release than the operator's computer
        return str(code)
