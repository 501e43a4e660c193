"""Cancels the push of a thruster that is off but still runs, where no position loop would.

Its force cannot be told from the current's, but its torque can. So the force follows from the disturbance torque tau_d,
by damped least squares over the thrusters that are off, whose columns of the allocation matrix are F over T:

    force = K tau_d,    K = F T^T (T T^T + epsilon^2 I)^-1
"""

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.frames import Vec, dot, norm, ramp, scale, vec_at
from auv_core.kernel import Row, jitable
from auv_core.vehicle.underwater import Vehicle

_LEAST_LEVER_ARM = 0.05  # epsilon, of the hull's length; a shorter one would turn any torque into a large force
# Of a thruster's full thrust. Less than the first is the water's torque, as it is when the thruster is simply dead.
_STUCK_FROM, _STUCK_TO = 0.2, 0.4

_FULL_THRUST = 6  # a packed row has the first two rows of K, and then this in N
SIZE = 7


def pack(vehicle: Vehicle, off: Mask) -> Array:
    forces, torques = vehicle.allocation[:3, off], vehicle.allocation[3:, off]
    damping = (_LEAST_LEVER_ARM * vehicle.length_scale) ** 2 * np.eye(3)
    force_from_torque = forces @ torques.T @ np.linalg.inv(torques @ torques.T + damping)
    return np.append(force_from_torque[:2], vehicle.max_thrust.mean())


@jitable
def counter_force(row: Row, offset: int, disturbance_torque: Vec) -> Vec:
    """In N, along the body's x and y. The depth loop answers the rest. `pack`'s numbers are at `offset` in `row`."""
    push = (dot(vec_at(row, offset), disturbance_torque), dot(vec_at(row, offset + 3), disturbance_torque), 0.0)
    return scale(push, -ramp(norm(push) / row[offset + _FULL_THRUST], _STUCK_FROM, _STUCK_TO))
