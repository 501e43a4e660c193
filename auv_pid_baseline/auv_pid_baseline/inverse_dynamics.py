"""The model-based wrench: the force and torque that give the vehicle a desired acceleration.

    force  = (M nu_r' + C(nu_r) nu_r + g(eta))_force + f
    torque = (M nu_r')_torque + share (C(nu_r) nu_r - M d)_torque

nu_r is through the water, so the Munk moment in C is the real one. Where the current is wrong, d takes up the
difference, so the two are cancelled by the same share. That is `torque_feed_forward`, and more in a large tilt.
f is the load feed-forward, which stands for the drag and the disturbance on the three translations. The restoring
torque and the rotational damping are not cancelled, because they help to keep the vehicle level and steady.
"""

import math

from auv_core.frames import Quat, Vec, add, add_scaled, clamp, ramp, sub
from auv_core.kernel import Row, jitable
from auv_core.vehicle import dynamics
from auv_pid_baseline.gains import SiGains

# Of the torque that the thrusters can give. For the last of it the allocator would give up every force, braking too.
_MAX_TORQUE = 0.7
# Between these tilts the torque feed-forward rises from its gain to 1. All of it would ring in ordinary flight, but it
# is the quickest answer to a torque that is throwing the vehicle over.
_UPSET_FROM, _UPSET_TO = math.radians(20), math.radians(40)


@jitable
def model_based_wrench(
    model: Row,
    q: Quat,
    v: Vec,
    w: Vec,
    v_dot: Vec,
    w_dot: Vec,
    feed_forward: Vec,
    disturbance_torque: Vec,
    gains: SiGains,
    tilt: float,
) -> tuple[Vec, Vec]:
    """tau, as a force (N) and a torque (N m). Every vector is in the body frame and in SI units."""
    inertial_force, inertial_torque = dynamics.matrix_times(model, dynamics.MASS, v_dot, w_dot)
    coriolis_force, coriolis_torque = dynamics.coriolis(model, v, w)
    net_buoyancy, _ = dynamics.restoring(model, q, dynamics.FULLY_SUBMERGED)
    force = add(inertial_force, sub(add(coriolis_force, feed_forward), net_buoyancy))
    share = gains.torque_feed_forward + (1.0 - gains.torque_feed_forward) * ramp(tilt, _UPSET_FROM, _UPSET_TO)
    torque = add_scaled(inertial_torque, sub(coriolis_torque, disturbance_torque), share)
    return force, torque


@jitable
def torque_to_command(torque: Vec, torque_gain: Vec, max_torque: Vec) -> Vec:
    """`torque`, lowered where the vehicle turns more readily than its model, and limited.

    It is not raised where the vehicle turns less readily: a sluggish loop is stable, and a gain that was wrongly
    identified as low would make it ring.
    """
    return (
        clamp(torque[0] / max(torque_gain[0], 1.0), _MAX_TORQUE * max_torque[0]),
        clamp(torque[1] / max(torque_gain[1], 1.0), _MAX_TORQUE * max_torque[1]),
        clamp(torque[2] / max(torque_gain[2], 1.0), _MAX_TORQUE * max_torque[2]),
    )
