import os
from dataclasses import replace

import numpy as np
import pytest

from auv_core import frames
from auv_core.errors import InputError
from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.wiring import Connection
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.trials import evaluate
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_sim import rng
from auv_sim.gazebo.plant import GazeboPlant
from auv_sim.physics.world import World
from auv_sim.protocol import Protocol, load_protocol
from support.closed_loop import CALM
from support.files import HOVER, auv_json, edited_vehicle, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def require_gazebo(rexrov):
    try:
        GazeboPlant(rexrov)
    except InputError as error:
        if os.environ.get("CI"):
            pytest.fail(str(error))
        pytest.skip(str(error))


def tracks_in_both(vehicle, protocol, seconds, thrust, z=-20.0):
    """The states in the built-in plant and in Gazebo, under `thrust` as a function of time."""
    tracks = []
    for simulator in ("builtin", "gazebo"):
        world = World(vehicle, protocol, 1, vehicle.odometry_period, simulator)
        world.reset(world.all_rows, rng.episode_keys(0, np.array([1])), np.array([0.0, 0.0, z]))
        states = []
        for time in np.arange(0, seconds, world.dt):
            world.step(thrust(time)[None])
            states.append(world.state[0].copy())
        tracks.append(np.array(states))
    return tracks


def largest_difference(builtin, gazebo):
    """The most metres and degrees between two tracks."""
    angles = [frames.norm(frames.rotation_between(a[3:7], b[3:7])) for a, b in zip(builtin, gazebo, strict=True)]
    return np.linalg.norm(builtin[:, :3] - gazebo[:, :3], axis=1).max(), np.degrees(max(angles))


@pytest.mark.parametrize(("name", "fraction"), [("rexrov2", 0.3), ("bluerov2-heavy", 0.08), ("offset", 0.3)])
def test_the_two_plants_agree_over_coupled_manoeuvres_in_a_changing_current(name, fraction, tmp_path):
    varied = {"mass": 1.2, "drag": 0.8, "added_mass": 1.3, "buoyancy": -0.02} if name == "offset" else {}
    vehicle = load_vehicle(edited_vehicle(tmp_path, center_of_mass=[0.03, -0.02, -0.1]) if varied else name)
    index, protocol = np.arange(vehicle.thrusters), Protocol(scaled=True, current_period=5, **varied).fitted(vehicle)
    builtin, gazebo = tracks_in_both(
        vehicle, protocol, 20, lambda t: fraction * vehicle.max_thrust * np.sin(t * (0.5 + 0.13 * index) + index)
    )
    metres, degrees = largest_difference(builtin, gazebo)
    assert metres < 0.05 and degrees < 1 and np.abs(builtin[:, 10:]).max() > 0.5
    assert np.abs(builtin[:, 7:] - gazebo[:, 7:]).max() < 0.25


def test_both_float_at_the_same_height(rexrov):
    builtin, gazebo = tracks_in_both(rexrov, Protocol(**CALM), 25, lambda _: np.zeros(6), z=-2.0)
    assert abs(builtin[-50:, 2].mean() - gazebo[-50:, 2].mean()) < 0.05 and gazebo[-1, 2] > -1.15


@pytest.mark.parametrize("name", ["rexrov2", "bluerov2-heavy", HOVER], ids=["rexrov2", "bluerov2-heavy", "hover"])
def test_each_thruster_moves_the_vehicle_as_its_matrix_column_says(name):
    vehicle, rest = load_vehicle(name), np.array([[0, 0, -20.0, 0, 0, 0, 1, *[0] * 6]])
    plant, momenta = GazeboPlant(vehicle), []
    for thrust in np.vstack([0.3 * np.diag(vehicle.max_thrust), np.zeros(vehicle.thrusters)]):
        plant.place(np.array([True]), rest)
        plant.step(thrust[None, None], np.zeros((1, 3)), 0.075)
        momenta.append(vehicle.total_mass @ plant.state[0, 7:])
    impulse = (np.array(momenta[:-1]) - momenta[-1]).T
    cosine = (
        (impulse * vehicle.allocation).sum(0)
        / np.linalg.norm(impulse, axis=0)
        / np.linalg.norm(vehicle.allocation, axis=0)
    )
    assert cosine.min() > 0.995


def test_an_inverted_thruster_pushes_as_it_does_in_the_built_in_plant(bluerov):
    wired = replace(bluerov, wiring=tuple(Connection(7 - index, index % 2 == 0) for index in range(8)))
    builtin, gazebo = tracks_in_both(wired, Protocol(**CALM), 3, lambda _: np.array([9.0, 6, -3, 2, 4, 4, 4, 4]))
    metres, degrees = largest_difference(builtin, gazebo)
    assert metres < 0.05 and degrees < 1 and np.linalg.norm(builtin[-1, :3] - builtin[0, :3]) > 0.5


@pytest.mark.parametrize("controller", ["sac", "pid"])
def test_controllers_do_as_well_in_gazebo(rexrov, controller):
    make, paper = find_controller(controller, rexrov), load_protocol("paper")
    builtin, gazebo = (
        evaluate(make, UnderwaterTrial(rexrov, paper, 6, simulator=name)) for name in ("builtin", "gazebo")
    )
    assert gazebo["success_rate"] == 1
    assert all(gazebo[name] == pytest.approx(builtin[name], rel=0.1) for name in ("mean_steps", "mean_energy"))


def test_a_mission_through_the_ros_nodes(tmp_path):
    flown = auv_json(
        "fly", write(tmp_path, "m.csv", "x,y,depth\n8,0,9\n8,8,12\n"), "--sim", "gazebo", "--out", tmp_path
    )
    assert (flown["reached"], flown["controller"], flown["fallbacks"]) == (2, "sac", 0)
