import re

from auv_core.faults import RESPONSES, Fault
from auv_core.guidance.outcomes import MissionOutcome
from support.files import ROOT


def constants_of(interface):
    text = (ROOT / "auv_interfaces" / interface).read_text()
    return {name: int(value) for name, value in re.findall(r"^uint16 (\w+)=(\d+)", text, re.MULTILINE)}


def test_every_fault_has_a_response():
    assert set(RESPONSES) == set(Fault) - {Fault.NONE}


def test_the_messages_have_the_same_codes_as_the_enums():
    assert constants_of("msg/Fault.msg") == {fault.name: fault.value for fault in Fault}
    assert constants_of("action/FollowWaypoints.action") == {outcome.name: outcome.value for outcome in MissionOutcome}


def test_the_safety_page_gives_every_fault_its_code_and_response():
    rows = re.findall(r"^\| (\d+) `(\w+)` \|.*?\| `(\w+)`", (ROOT / "docs/safety.md").read_text(), re.MULTILINE)
    assert rows == [(str(fault.value), fault.name.lower(), RESPONSES[fault].value) for fault in Fault if fault]
