"""Privileged observations: what the simulator knows and a policy does not. Only critics see them, in training.

Each is scaled to about one over its range in the training protocols. L and V are the vehicle's length and top speed.
"""

import numpy as np

from auv_core.arrays import Array, Observations
from auv_core.vehicle.underwater import Vehicle
from auv_sim.physics.world import World
from auv_sim.tasks import episodes

_ERROR_UNIT = 0.08  # L for the cross-track error and V for the velocity error, as in the policy's own features
_ERROR_LIMIT = 3.0  # units at which an error levels off, so that a vehicle far off its leg stays in range
_CURRENT_GAIN = 4.0  # 1/V; currents reach V/2
_ANGLE_GAIN = 4.0  # 1/rad, for the tilt and the heading error, which matter from about a quarter of a radian
_NOMINAL_VARIATION = (1.0, 1.0, 1.0, 0.0)  # mass, added mass, drag and buoyancy
_VARIATION_GAINS = (3.0, 2.0, 2.0, 30.0)  # they differ from that by up to 0.3, 0.5, 0.5 and 0.03
_HEALTH_GAIN = 2.0  # a weak thruster lacks up to 0.3 of its thrust, and a dead one all of it
_DELAY_GAIN = 5.0  # 1/s; delays reach 0.2 s


def privileged_observations(vehicle: Vehicle, world: World, scores: Array) -> Observations:
    def columns(first: int, width: int) -> Array:
        return scores[:, first : first + width]

    cross_track_error = _soft_limit(columns(episodes.CROSS_TRACK_VECTOR, 3) / (_ERROR_UNIT * vehicle.length_scale))
    velocity_error = _soft_limit(columns(episodes.VELOCITY_ERROR, 3) / (_ERROR_UNIT * vehicle.speed_scale))
    current = columns(episodes.CURRENT, 3) * (_CURRENT_GAIN / vehicle.speed_scale)
    tilt = columns(episodes.UP_VECTOR, 2) * _ANGLE_GAIN
    heading_error = np.tanh(_ANGLE_GAIN * columns(episodes.HEADING_ERROR, 1))
    model_error = (world.variation - _NOMINAL_VARIATION) * _VARIATION_GAINS
    thrust_error = _HEALTH_GAIN * (world.actuators.health - 1.0)
    delay = _DELAY_GAIN * world.actuators.delay[:, None]
    return np.concatenate(
        [cross_track_error, velocity_error, current, tilt, heading_error, model_error, thrust_error, delay],
        axis=1,
        dtype=np.float32,
    )


def _soft_limit(values: Array) -> Array:
    return values / (1.0 + np.abs(values) / _ERROR_LIMIT)
