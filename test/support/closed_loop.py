"""One law flying the built-in plant, with no ROS."""

import numpy as np

from auv_core.control.loop import ControlLoop
from auv_core.state import ATTITUDE
from auv_sim import rng
from auv_sim.closed_loop import ClosedLoop
from auv_sim.physics.world import World
from auv_sim.protocol import Protocol

CALM = {"current_speed": 0, "position_noise": 0, "motion_noise": 0, "action_noise": 0}


def world_of(vehicle, count=1, position=(0.0, 0.0, -20.0), yaw=0.0, dt=None, **conditions):
    """A world at the start of its first episodes. `conditions` are the keys of a protocol."""
    world = World(vehicle, Protocol(**conditions), count, dt or vehicle.odometry_period)
    world.reset(world.all_rows, rng.episode_keys(0, np.arange(count)), np.array(position), yaw)
    return world


def tilt_deg(states):
    x, y = states[..., ATTITUDE], states[..., ATTITUDE + 1]
    return np.degrees(2 * np.arcsin(np.hypot(x, y)))


def noise_of(vehicle, factor=1.0):
    """The paper's sensor noise in proportion to the vehicle, as keys of a protocol."""
    paper = Protocol(scaled=True).fitted(vehicle)
    return {key: [factor * sigma for sigma in getattr(paper, key)] for key in ("position_noise", "motion_noise")}


class Flight:
    def __init__(self, vehicle, law, world):
        self.world = world
        self.loop = ControlLoop(vehicle, law, len(world.state))
        self._closed_loop = ClosedLoop(self.loop, self._advance, world.dt)
        self._closed_loop.restart(world.all_rows, world.sensors.measured)

    def fly(self, leg, seconds, each_step=lambda: None):
        """The true states, as steps x vehicles x 13. `each_step` runs after the world moves, before the loop looks."""
        self._each_step = each_step
        reference = np.repeat(leg.row(), len(self.world.state), axis=0)
        states = []
        for _ in range(round(seconds / self.world.dt)):
            self._closed_loop.step(reference)
            states.append(self.world.state.copy())
        return np.array(states)

    def _advance(self, thrust):
        self.world.step(thrust)
        self._each_step()
        return self.world.sensors.measured
