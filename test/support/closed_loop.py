"""One law flying the built-in plant, with no ROS."""

import numpy as np

from auv_core.control.loop import ControlLoop
from auv_sim import rng
from auv_sim.physics.world import World
from auv_sim.protocol import Protocol

CALM = {"current_speed": 0, "position_noise": 0, "motion_noise": 0, "action_noise": 0}


def world_of(vehicle, count=1, position=(0.0, 0.0, -20.0), yaw=0.0, dt=None, **conditions):
    world = World(vehicle, Protocol(**conditions), count, dt or vehicle.odometry_period)
    world.reset(world.everyone, rng.episode_keys(0, np.arange(count)), np.array(position), yaw)
    return world


class Flight:
    def __init__(self, vehicle, law, world):
        self.world, self.loop = world, ControlLoop(vehicle, law, len(world.state))
        self.thrust = np.zeros((len(world.state), vehicle.thrusters))
        self.loop.observe(world.sensors.measured, self.thrust, 0.0)

    def fly(self, leg, seconds, each_step=lambda: None):
        """The true states, as steps x vehicles x 13."""
        states, reference = [], np.repeat(leg.row(), len(self.thrust), axis=0)
        for _ in range(round(seconds / self.world.dt)):
            self.thrust = self.loop.act(reference, self.thrust)
            self.world.step(self.thrust)
            each_step()
            self.loop.observe(self.world.sensors.measured, self.thrust, self.world.dt)
            self.loop.review(self.thrust)
            states.append(self.world.state.copy())
        return np.array(states)
