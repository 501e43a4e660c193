import pytest

from auv_bringup.tools.checking import check
from auv_core.errors import InputError
from auv_sac_controller.policy import SHIPPED
from support.files import HOVER, auv, auv_json, edited_vehicle, write


def test_check_says_what_it_understood(tmp_path):
    assert auv_json("check", write(tmp_path, "m.csv", "x;y;Depth\n1,5;2;3\n"))["waypoints"] == [[1.5, 2, -3]]
    assert "It lacks roll: rank 5" in auv("check", HOVER).stdout
    assert auv_json("check", SHIPPED / "rexrov2.onnx")["training"]["algorithm"] == "SAC"
    assert "does not fit" in auv("check", SHIPPED / "rexrov2.onnx", "--vehicle", HOVER).stderr


@pytest.mark.parametrize(
    ("name", "kind"), [("port-vessel", "vessel"), (str(HOVER.with_name("survey.yaml")), "mission")]
)
def test_the_type_of_a_yaml_file_is_told_from_its_keys(name, kind):
    data, text = check(name, None, None)
    assert data["kind"] == kind and text.startswith(kind.title())


def test_words_in_a_value_or_a_long_comment_do_not_decide_the_type(tmp_path):
    vehicle = edited_vehicle(tmp_path, name="waypoints: none")
    assert check(str(vehicle), None, None)[0]["kind"] == "vehicle"
    vehicle.write_text("# notes\n" * 5000 + vehicle.read_text())
    assert check(str(vehicle), None, None)[0]["kind"] == "vehicle"


@pytest.mark.parametrize(
    ("text", "message"),
    [("mass: 30\n", "inertia: missing"), ("mass: [30\n", "not valid YAML"), ("- point: [1, 2]\n", "waypoint 1")],
)
def test_a_file_with_a_mistake_gets_the_error_of_its_own_reader(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        check(str(write(tmp_path, "file.yaml", text)), None, None)


def test_a_long_mission_is_cut_short_only_in_the_text(tmp_path):
    data, text = check(str(write(tmp_path, "m.csv", "x,y,z\n" + "1,2,-3\n" * 60)), None, None)
    assert len(data["waypoints"]) == 60 and text.endswith("and 10 more")


def test_another_stacks_matrix_is_not_taken_for_a_mission(tmp_path):
    with pytest.raises(InputError, match="is another stack's configuration"):
        check(str(write(tmp_path, "TAM.yaml", "tam:\n- [1, 0]\n")), None, None)
