import os

import numpy as np
import pytest

from auv_core import frames
from auv_core.errors import InputError
from auv_core.vehicle.loading import load_vehicle
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import Trial
from auv_sim import rng
from auv_sim.gazebo.plant import GazeboPlant
from auv_sim.physics.world import World
from auv_sim.protocol import Protocol, load_protocol
from support.closed_loop import CALM
from support.files import HOVER, auv_json, edited_vehicle, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def gazebo(rexrov):
    try:
        GazeboPlant(rexrov)
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def both(vehicle, protocol, seconds, thrust, z=-20.0):
    tracks = []
    for simulator in ("builtin", "gazebo"):
        world = World(vehicle, protocol, 1, vehicle.odometry_period, simulator)
        world.reset(world.all_rows, rng.episode_keys(0, np.array([1])), np.array([0.0, 0.0, z]))
        tracks.append(
            np.array([(world.step(thrust(t)[None]), world.state[0].copy())[1] for t in np.arange(0, seconds, world.dt)])
        )
    return tracks


def apart(ours, theirs):
    """The most metres and degrees between two tracks."""
    angles = [frames.norm(frames.rotation_between(a[3:7], b[3:7])) for a, b in zip(ours, theirs, strict=True)]
    return np.linalg.norm(ours[:, :3] - theirs[:, :3], axis=1).max(), np.degrees(max(angles))


@pytest.mark.parametrize(("name", "share"), [("rexrov2", 0.3), ("bluerov2-heavy", 0.08), ("offset", 0.3)])
def test_the_two_plants_agree_over_coupled_manoeuvres_in_a_changing_current(name, share, tmp_path):
    varied = {"mass": 1.2, "drag": 0.8, "added_mass": 1.3, "buoyancy": -0.02} if name == "offset" else {}
    vehicle = load_vehicle(edited_vehicle(tmp_path, center_of_mass=[0.03, -0.02, -0.1]) if varied else name)
    index, protocol = np.arange(vehicle.thrusters), Protocol(scaled=True, current_period=5, **varied).fitted(vehicle)
    ours, theirs = both(
        vehicle, protocol, 20, lambda t: share * vehicle.max_thrust * np.sin(t * (0.5 + 0.13 * index) + index)
    )
    metres, degrees = apart(ours, theirs)
    assert metres < 0.05 and degrees < 1 and np.abs(ours[:, 10:]).max() > 0.5
    assert np.abs(ours[:, 7:] - theirs[:, 7:]).max() < 0.25


def test_both_float_at_the_same_height(rexrov):
    ours, theirs = both(rexrov, Protocol(**CALM), 25, lambda _: np.zeros(6), z=-2.0)
    assert abs(ours[-50:, 2].mean() - theirs[-50:, 2].mean()) < 0.05 and theirs[-1, 2] > -1.15


@pytest.mark.parametrize("name", ["rexrov2", "bluerov2-heavy", HOVER], ids=["rexrov2", "bluerov2-heavy", "hover"])
def test_each_thruster_moves_the_vehicle_as_its_matrix_column_says(name):
    vehicle, rest = load_vehicle(name), np.array([[0, 0, -20.0, 0, 0, 0, 1, *[0] * 6]])
    plant, answers = GazeboPlant(vehicle), []
    for thrust in np.vstack([0.3 * np.diag(vehicle.max_thrust), np.zeros(vehicle.thrusters)]):
        plant.place(np.array([True]), rest)
        plant.step(thrust[None, None], np.zeros((1, 3)), 0.075)
        answers.append(vehicle.total_mass @ plant.state[0, 7:])
    impulse = (np.array(answers[:-1]) - answers[-1]).T
    cosine = (
        (impulse * vehicle.allocation).sum(0)
        / np.linalg.norm(impulse, axis=0)
        / np.linalg.norm(vehicle.allocation, axis=0)
    )
    assert cosine.min() > 0.995


@pytest.mark.parametrize("controller", ["sac", "pid"])
def test_controllers_do_as_well_in_gazebo(rexrov, controller):
    make, paper = find_controller(controller, rexrov), load_protocol("paper")
    ours, theirs = (evaluate(make, Trial(rexrov, paper, 6, simulator=each)) for each in ("builtin", "gazebo"))
    assert theirs["success_rate"] == 1
    assert all(theirs[name] == pytest.approx(ours[name], rel=0.1) for name in ("mean_steps", "mean_energy"))


def test_a_mission_through_the_ros_nodes(tmp_path):
    flown = auv_json(
        "fly", write(tmp_path, "m.csv", "x,y,depth\n8,0,9\n8,8,12\n"), "--sim", "gazebo", "--out", tmp_path
    )
    assert (flown["reached"], flown["controller"], flown["fallbacks"]) == (2, "sac", 0)
