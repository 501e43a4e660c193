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
    saved = read_tuning(client)["/**/pid_controller"]["ros__parameters"]
    assert saved["kd"] == 2 and "vehicle" not in saved
