import numpy as np
import pytest

from auv_core.control import capabilities
from auv_core.errors import InputError
from auv_core.vehicle.loading import SHIPPED, load_vehicle
from auv_core.vehicle.thrust_curve import ThrustCurve
from support.files import HOVER, edited_vehicle, sample, write

EQUATION_16 = [
    [0.0, 0.259, 0.0, 0.0, 0.906, 0.906],
    [0.999, 0.0, 0.383, 0.383, 0.423, -0.423],
    [0.0, 0.966, 0.924, -0.924, 0.0, 0.0],
    [-0.237, 0.0, -0.696, -0.696, -0.102, 0.102],
    [0.0, 0.946, -0.799, 0.799, 0.218, 0.218],
    [0.488, 0.0, 0.331, 0.331, -0.764, 0.764],
]


def test_poses_give_the_papers_allocation_matrix(rexrov):
    np.testing.assert_allclose(rexrov.allocation, EQUATION_16, atol=1.1e-3)


def test_a_z_down_file_becomes_z_up(bluerov):
    assert bluerov.center_of_buoyancy[2] == 0.01
    np.testing.assert_allclose(bluerov.allocation[:, 4], [0, 0, 1, -0.218, -0.12, 0])
    assert (bluerov.max_thrust[0], bluerov.max_reverse[0]) == (51.4, 39.9)


def test_a_matrix_is_the_same_vehicle_as_poses(bluerov, tmp_path):
    rows = (bluerov.allocation * np.array([1, -1, -1, 1, -1, -1])[:, None]).tolist()
    again = load_vehicle(edited_vehicle(tmp_path, "bluerov2-heavy", thrusters=None, allocation=rows))
    np.testing.assert_allclose(again.allocation, bluerov.allocation)
    arms = np.cross(again.thruster_positions, again.allocation[:3].T)
    np.testing.assert_allclose(arms, bluerov.allocation[3:].T, atol=1e-12)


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
    assert (vehicle.thrusters, capabilities.lacking(vehicle)) == (thrusters, lacking)


def test_the_t200_table_gives_newtons_pwm_and_watts(tmp_path):
    table = str(sample("T200-Thrusters-16V.csv"))
    vehicle = load_vehicle(edited_vehicle(tmp_path, "bluerov2-heavy", thruster_curve=table))
    curve = ThrustCurve(vehicle.curve)
    assert vehicle.max_thrust[0] == pytest.approx(51.4, abs=0.2)
    np.testing.assert_allclose(curve.pwm(np.array([-14.1, 0.0, 17.9])), [1300, 1500, 1700], atol=2)
    assert curve.watts(np.array([17.9, -14.1])) == pytest.approx(143, abs=3)


def test_pwm_skips_the_dead_band_and_stops_at_neutral(bluerov):
    widths = ThrustCurve(bluerov.curve).pwm(np.array([-1e3, -1e-3, -0.0, 1e-3, 1e3]))
    np.testing.assert_allclose(widths, [1100, 1472, 1500, 1528, 1900], atol=0.1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mass": -1}, "mass: Input should be greater than 0"),
        ({"mass": None, "mas": 1}, "mas: unknown key"),
        ({"mass": ".nan"}, "mass: Input should be a valid number"),
        ({"format": 2}, "format 2 is unknown"),
        ({"volume": 1838}, "cannot hold a depth"),
        ({"frame": "frd"}, "would capsize"),
        ({"added_mass": [-1, -2, -3, -4, -5, -6]}, "drop the minus signs"),
        ({"inertia": [1, 2]}, "inertia: should be 3 numbers"),
        ({"thrusters": [{"position": [0, 0, 0]}]}, "thrusters, entry 1: give either direction or rpy_deg"),
        ({"thruster_model": {}}, "max_thrust is missing"),
        ({"allocation": [[1]] * 6}, "either thrusters or allocation"),
    ],
)
def test_an_impossible_vehicle_is_refused_by_name(tmp_path, changes, message):
    with pytest.raises(InputError, match=f"vehicle.yaml: .*{message}"):
        load_vehicle(edited_vehicle(tmp_path, **changes))


def test_a_key_given_twice_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line \d+: 'mass' is given twice"):
        load_vehicle(write(tmp_path, "v.yaml", (SHIPPED / "rexrov2.yaml").read_text() + "Mass: 3\n"))


def test_limits_match_hand_calculation(rexrov, bluerov):
    assert capabilities.trim(rexrov)["rise_speed"] == pytest.approx(0.23, abs=0.005)
    surge = capabilities.axes(bluerov)["surge"]
    assert surge["force"][1] == pytest.approx(2 * (51.4 + 39.9) * 0.7071, rel=0.015)
    assert surge["speed"][1] == pytest.approx(0.9, abs=0.02)
    assert all(not each["lost_axes"] for each in capabilities.losses(bluerov))
    assert all(len(each["lost_axes"]) == 1 for each in capabilities.losses(rexrov))
    assert capabilities.lacking(load_vehicle(HOVER)) == ["roll"]
