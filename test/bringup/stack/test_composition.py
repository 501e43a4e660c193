import pytest

from auv_bringup.stack.composition import Stack
from auv_core.errors import InputError
from support.files import HOVER


@pytest.mark.parametrize(
    ("vehicle", "option", "active", "running"),
    [
        ("rexrov2", "sac", "sac", ["pid", "sac"]),
        ("rexrov2", "pid", "pid", ["pid", "sac"]),
        ("rexrov2", "paper-pid", "paper_pid", ["pid", "paper_pid"]),
        (str(HOVER), "pid", "pid", ["pid"]),
        ("port-vessel", "sac", "sac", ["stop", "sac"]),
    ],
)
def test_a_controller_runs_with_its_fallback(vehicle, option, active, running):
    stack = Stack(vehicle, option)
    assert (stack.parameters["controller"], stack.controllers, stack.parameters["policy"]) == (active, running, "")


def test_a_variant_reaches_the_node_as_a_file():
    assert Stack("rexrov2", "sac-compass").parameters["policy"].endswith("/variants/sac-compass.onnx")


def test_the_default_is_sac_in_simulation_and_pid_on_a_vehicle():
    assert Stack("rexrov2", None).parameters["controller"] == "sac"
    assert Stack("rexrov2", None, "none").parameters["controller"] == "pid"


@pytest.mark.parametrize(
    ("vehicle", "option", "message"),
    [
        ("port-vessel", None, "a vessel has no PID"),
        ("port-vessel", "pid", "is a surface vessel"),
        ("bluerov2-heavy", "paper-pid", "do not suit bluerov2-heavy"),
        ("bluerov2-heavy", "sac-compass", "does not fit"),
    ],
)
def test_a_controller_that_does_not_suit_the_vehicle_is_refused(vehicle, option, message):
    with pytest.raises(InputError, match=message):
        Stack(vehicle, option, "none")


def test_the_supervisor_stops_first_and_the_recorder_last():
    nodes = Stack("rexrov2", "pid", parameters={"recording": "here"}, with_viewer=True).nodes
    assert (nodes[0], nodes[-1]) == ("supervisor", "recorder") and "viewer" in nodes
