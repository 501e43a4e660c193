import pytest

from auv_bringup.tools.commissioning.diagnosis import Response
from auv_bringup.tools.commissioning.findings import Finding, true_wiring
from auv_core.errors import InputError
from auv_core.vehicle.wiring import Connection

WIRING = (Connection(8), Connection(9, invert=True), Connection(10), Connection(11, invert=True))


def findings(*responses):
    return [Finding(index, WIRING[index], each and Response(*each)) for index, each in enumerate(responses)]


def test_the_correction_is_made_to_the_wiring_that_the_file_already_has():
    found = findings((1, False), (0, False), (2, False), (3, True))
    assert true_wiring(found) == ((9, True), (8, False), (10, False), (11, False))
    assert [each.verdict for each in found] == [
        "acts as thruster 1: give thruster 1 'channel: 8' and 'invert: false'",
        "acts as thruster 0: give thruster 0 'channel: 9' and 'invert: true'",
        "ok",
        "reversed: give it 'invert: false'",
    ]


def test_a_silent_thruster_keeps_its_channel_unless_another_is_on_it():
    assert [channel for channel, _ in true_wiring(findings(None, (2, False), None, (3, False)))] == [8, 10, 9, 11]


def test_a_disabled_thruster_is_no_failure_and_a_silent_one_is():
    assert Finding(0, WIRING[0], None, disabled=True).passed and not Finding(0, WIRING[0], None).passed


def test_two_channels_that_act_as_one_thruster_give_no_wiring():
    with pytest.raises(InputError, match="channels 8 and 9 both act as thruster 0"):
        true_wiring(findings((0, False), (0, True), (2, False), (3, False)))
