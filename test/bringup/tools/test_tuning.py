import pytest

from auv_bringup.tools.tuning import parse_value, read_tuning, set_parameters
from auv_core.errors import InputError


@pytest.mark.parametrize(
    ("text", "old_value", "value"),
    [
        ("1.5", 1.0, 1.5),
        ("1.5", "a name", "1.5"),
        ("false", True, False),
        ("[1, 2]", [], [1, 2]),
        ("4", [], [4]),
        ("", [4], []),
        ("[1,", [], "[1,"),
    ],
)
def test_typed_text_takes_the_type_of_the_parameter(text, old_value, value):
    assert parse_value(text, old_value) == value


def test_a_change_is_described_and_then_saved(composed):
    client = composed("pid", arm=False, kd=1.5).client
    assert set_parameters(client, "pid_controller", [("kd", "2")]) == ["pid_controller kd: 1.5 -> 2"]
    with pytest.raises(InputError, match="pid_controller has no parameter 'kx'"):
        set_parameters(client, "pid_controller", [("kd", "3"), ("kx", "1")])
    assert read_tuning(client)["/**/pid_controller"]["ros__parameters"] == {"kd": 2}


def test_nothing_is_saved_while_a_node_is_missing(composed):
    stack = composed("pid", arm=False, real_time_factor=1.0)
    stack.session.executor.remove_node(stack.nodes["pid_controller"])
    assert stack.session.spin(
        lambda: stack.client.status and stack.client.status.missing_nodes == ["pid_controller"], 10
    )
    with pytest.raises(InputError, match="nothing was saved, as there is no answer from pid_controller"):
        read_tuning(stack.client)
