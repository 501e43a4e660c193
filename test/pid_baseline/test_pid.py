import math

import numpy as np
import pytest
import yaml

from auv_core import frames
from auv_core.estimation.water_filter import WaterFilter
from auv_core.guidance.reference import Leg
from auv_core.state import ATTITUDE, LINEAR_DISTURBANCE, POSITION
from auv_core.vehicle.loading import load_vehicle
from auv_pid_baseline.pid import Pid
from support.closed_loop import Flight, world_of
from support.files import HOVER, write

HOLD = Leg.hold(frames.ZERO, heading=0.0, speed=0.5)


def estimates(position=frames.ZERO, angles=frames.ZERO, disturbance=frames.ZERO, count=1):
    rows = WaterFilter(load_vehicle("rexrov2"), count).output
    for row in rows:
        frames.set_vec(row, POSITION, position)
        frames.set_quat(row, ATTITUDE, frames.from_euler(*angles))
        frames.set_vec(row, LINEAR_DISTURBANCE, disturbance)
    return rows


def act(pid, vehicle, rows, leg=HOLD):
    return pid.act(rows, leg.row().repeat(len(rows), 0), np.zeros((len(rows), vehicle.thrusters)), 0.1)


def test_at_rest_on_its_goal_it_only_cancels_the_net_buoyancy(rexrov):
    pid = Pid(rexrov)
    act(pid, rexrov, estimates())
    assert pid.wrench[0] == pytest.approx([0, 0, rexrov.weight - rexrov.buoyancy, 0, 0, 0])


def test_with_only_a_depth_the_force_is_vertical_even_when_tilted(rexrov):
    pid = Pid(rexrov)
    angles = (0.2, -0.3, 1.0)
    act(pid, rexrov, estimates(position=(5.0, -7.0, -2.0), angles=angles), HOLD._replace(depth_only=True))
    east, north, up = frames.to_world(frames.from_euler(*angles), pid.wrench[0, :3])
    assert math.hypot(east, north) < 1e-6
    assert up > 0


@pytest.mark.parametrize(
    "rows",
    [estimates(position=(0.05, 0.0, 0.0)), estimates(disturbance=(0.02, 0.0, 0.0))],
    ids=["integral", "low-passed load"],
)
def test_reset_clears_its_memory(rexrov, rows):
    pid = Pid(rexrov)
    first = act(pid, rexrov, rows)
    assert not np.allclose(act(pid, rexrov, rows), first)
    pid.reset()
    np.testing.assert_array_equal(act(pid, rexrov, rows), first)


def test_each_vehicle_of_a_batch_avoids_its_own_dead_thrusters(bluerov):
    pid = Pid(bluerov, count=3)
    dead = np.zeros((3, bluerov.thrusters), dtype=bool)
    dead[1, 0] = True
    dead[2, [1, 5]] = True
    pid.avoid(dead)
    thrust = act(pid, bluerov, estimates(position=(0.05, 0.02, 0.03), angles=(0.02, 0.05, 0.1), count=3))
    np.testing.assert_array_equal(thrust == 0, dead)


@pytest.mark.parametrize("thrusters", [[0, 1, 2, 3, 4], [0, 1, 3, 4]], ids=["no roll", "no roll or sway"])
def test_a_vehicle_without_an_axis_flies(tmp_path, thrusters):
    data = yaml.safe_load(HOVER.read_text())
    data["thrusters"] = [data["thrusters"][index] for index in thrusters]
    vehicle = load_vehicle(write(tmp_path, "vehicle.yaml", yaml.safe_dump(data)))
    flight = Flight(vehicle, Pid(vehicle), world_of(vehicle, current_speed=0.2, motion_noise=0.03))
    leg = Leg((0.0, 0.0, -20.0), (-10.0, 8.0, -25.0), 0.6)
    positions = flight.fly(leg, 80)[:, 0, POSITION : POSITION + 3]
    distances = np.linalg.norm(positions - leg.end, axis=1)
    assert distances.min() < 0.3
    assert distances[-200:].max() < 1
