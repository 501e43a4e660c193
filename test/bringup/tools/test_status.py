from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from auv_bringup.tools.status import report_stack
from auv_core.faults import Fault
from auv_interfaces.msg import Status

VALUES = [KeyValue(key="rate", value="10"), KeyValue(key="unset", value="")]
DIAGNOSTICS = {"mission": DiagnosticStatus(level=DiagnosticStatus.WARN, message="holding", values=VALUES)}


def test_the_text_gives_the_mode_why_it_cannot_arm_and_each_node():
    data, text = report_stack(Status(emergency_stop=True, not_ready="latched", fallbacks=2), DIAGNOSTICS)
    assert text.splitlines() == [
        "EMERGENCY STOP; controller none; 2 fallbacks",
        "Cannot arm: latched",
        "The stop is not stored; a restart may forget it",
        "mission           warning  holding",
        "                           rate 10",
    ]
    assert data["nodes"] == {"mission": {"level": "warning", "message": "holding", "rate": "10", "unset": ""}}


def test_fault_codes_are_given_by_name():
    data, _ = report_stack(Status(last_fault_code=Fault.CONTROLLER_LATE.value), DIAGNOSTICS)
    assert (data["last_fault_code"], data["not_ready_code"]) == ("controller_late", "none")


def test_an_unknown_fault_code_is_given_as_its_number():
    data, _ = report_stack(Status(not_ready_code=999), DIAGNOSTICS)
    assert data["not_ready_code"] == "999"


def test_the_nodes_are_listed_without_a_supervisor():
    data, text = report_stack(None, DIAGNOSTICS, ["supervisor"])
    assert "armed" not in data and text.startswith("No answer here from: supervisor\nmission")
