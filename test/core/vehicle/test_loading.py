import numpy as np
import pytest

from auv_core.errors import InputError
from auv_core.vehicle.loading import SHIPPED, load_vehicle
from support.files import edited_vehicle, write

# The RexROV 2's allocation matrix, as Sola et al. give it.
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


def test_every_missing_key_is_named_at_once(tmp_path):
    path = edited_vehicle(tmp_path, mass=None, volume=None, max_depth=None, thrusters=None, thruster_model={})
    with pytest.raises(InputError) as refusal:
        load_vehicle(path)
    assert str(refusal.value).removeprefix(f"{path}: ").split("; ") == [
        "mass: missing",
        "volume: missing",
        "max_depth: missing",
        "give either thrusters or allocation",
        "thruster_model: max_thrust is missing",
    ]
