"""What changes in the PID while a thruster that is off still runs. The water filter estimates its wrench.

A vehicle with a thruster to spare cancels that wrench, and gives up its track and its depth to do so. One with none to
spare cannot stay level and rise as well, so on the way up it lets the stuck thruster heel it.
V is the vehicle's speed scale. Vectors are in the body frame.
"""

import math

from auv_core.frames import Vec, add_scaled, dot, ramp
from auv_core.kernel import jitable

# Of the roll and pitch torque that the others can give. A stuck thruster that is nearly level stays under the first.
_HOLDING_FROM, _HOLDING_TO = 0.17, 0.27
_TINY = 1e-9  # N m; keeps an axis with no thruster from dividing by zero

# V along the hull's own vertical. Below these, a horizontal speed gives too little Munk moment to matter.
_MUNK_FROM, _MUNK_TO = 0.15, 0.45

_HEEL = math.radians(29)  # that is put up with on the way up
_SINKING_FORCE = 0.02  # of the weight; more than a vehicle's spare buoyancy


@jitable
def holding_of(stuck_torque: Vec, max_torque: Vec) -> float:
    """0 unless a thruster is stuck, rising to 1 when it takes much of the others' torque to hold the vehicle level."""
    roll, pitch = stuck_torque[0] / max(max_torque[0], _TINY), stuck_torque[1] / max(max_torque[1], _TINY)
    return ramp(math.hypot(roll, pitch), _HOLDING_FROM, _HOLDING_TO)


@jitable
def munk_risk(v_r: Vec, speed_scale: float) -> float:
    """From 0 to 1, as the stuck thruster drives the vehicle up or down through the water at `v_r` (m/s)."""
    return ramp(abs(v_r[2]) / speed_scale, _MUNK_FROM, _MUNK_TO)


@jitable
def tolerated_heel(stuck_force: Vec, up: Vec, weight: float) -> float:
    """In radians. It is 0 unless the stuck thruster pushes down."""
    return _HEEL * ramp(-dot(stuck_force, up), 0.0, _SINKING_FORCE * weight)


@jitable
def force_to_cancel_when_heeled(stuck_force: Vec, up: Vec) -> Vec:
    """To meet a push along its own vertical would capsize the hull. Heeled, its horizontal thrusters lift instead."""
    x, y, z = stuck_force
    return add_scaled((x, y, 0.0), up, z * up[2])
