import numpy as np
import pytest

from auv_core.control import capabilities
from auv_core.errors import InputError
from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.thrust_curve import ThrustCurve
from support.files import edited_vehicle, sample, write


@pytest.mark.parametrize(
    ("name", "base", "thrusters", "lacking"),
    [
        ("rexrov_TAM.yaml", "rexrov2", 8, []),
        ("bluerov2_heavy_controllers.yaml", "bluerov2-heavy", 8, []),
        ("bluerov2_controllers.yaml", "bluerov2-heavy", 6, ["pitch"]),
    ],
)
def test_other_stacks_matrices_are_imported(tmp_path, name, base, thrusters, lacking):
    vehicle = load_vehicle(edited_vehicle(tmp_path, base, thrusters=None, allocation=str(sample(name))))
    assert (vehicle.thrusters, capabilities.uncontrolled_axes(vehicle)) == (thrusters, lacking)


MATRIX = [[1, 1, 0], [0, 0, 0], [0, 0, 1], [0, 0, 0], [0, 0, -0.5], [-0.25, 0.25, 0]]
ROWS = [",".join(map(str, row)) for row in MATRIX]
LABELLED = [f"{axis},{row}" for axis, row in zip(["Surge", "Sway", "Heave", "Roll", "Pitch", "Yaw"], ROWS, strict=True)]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("tam.yaml", ["/**:", "  ros__parameters:", f"    tam: [{','.join(ROWS)}]"]),
        ("tam.csv", ROWS),
        ("tam.csv", ["My matrix", "", *(row.replace(",", ";").replace(".", ",") for row in ROWS), ";;"]),
        ("tam.txt", ["# from numpy", *(row.replace(",", "  ") for row in ROWS)]),
        ("tam.csv", [",T1,T2,T3", *LABELLED]),
        ("tam.csv", ["axis,1,2,3", *reversed(LABELLED)]),
        ("tam.csv", [",0,1,2", *(f"{index},{row}" for index, row in enumerate(ROWS))]),
    ],
)
def test_a_matrix_as_teams_keep_it(tmp_path, name, lines):
    write(tmp_path, name, "\n".join(lines))
    vehicle = load_vehicle(edited_vehicle(tmp_path, thrusters=None, allocation=name))
    assert vehicle.allocation.tolist() == MATRIX


def test_a_pulse_width_may_have_its_thousands_grouped(tmp_path):
    write(tmp_path, "curve.csv", 'PWM,Force\nµs,N\n"1,100",-900\n"1,500",0\n"1,900",1200\n')
    curve = load_vehicle(edited_vehicle(tmp_path, thruster_curve="curve.csv")).curve
    assert (curve.pwm, curve.thrust) == ([1100, 1500, 1900], [-900, 0, 1200])


def test_the_t200_table_gives_newtons_pwm_and_watts(tmp_path):
    table = str(sample("T200-Thrusters-16V.csv"))
    vehicle = load_vehicle(edited_vehicle(tmp_path, "bluerov2-heavy", thruster_curve=table))
    curve = ThrustCurve(vehicle.curve)
    assert vehicle.max_thrust[0] == pytest.approx(51.4, abs=0.2)
    np.testing.assert_allclose(curve.pwm(np.array([-14.1, 0.0, 17.9])), [1300, 1500, 1700], atol=2)
    assert curve.watts(np.array([17.9, -14.1])) == pytest.approx(143, abs=3)


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("allocation", "node: {tam: {x: [1], y: [0]}}", "tam lacks the row 'z'"),
        ("allocation", "a: {tam: []}\nb: {tam: []}", "should hold one 'tam' entry, and has 2"),
        ("allocation", "1,0\n0,1\n", "has 2 rows of numbers"),
        ("allocation", "1,0\n0,#REF!\n", "line 2: '#REF!' is not a number"),
        ("thruster_curve", "PWM,Force\n1500,0\n", "column 'Force' should name its unit"),
    ],
)
def test_a_bad_linked_file_is_named(tmp_path, key, text, message):
    write(tmp_path, "linked.txt", text)
    with pytest.raises(InputError, match=f"vehicle.yaml: .*linked.txt: {message}"):
        load_vehicle(edited_vehicle(tmp_path, **{key: "linked.txt"}))
