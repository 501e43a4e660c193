"""The load feed-forward: the force that cancels drag and current, without waiting for an integral.

    l    = R(q) (k D(v_r) v_r - M d)      the forces only, in the world frame
    l_f' = (l - l_f) / time constant
    f    = R(q)^T (l_f + feed_forward (l - l_f))

The model's drag less the water filter's disturbance d is the true load l, however wrong the model is. Neither is safe
to cancel without the other. A part of the load is cancelled at once, and the rest through the low-passed load l_f.
The filter is told the thrust that was really applied, so none of this winds up when the thrusters saturate.
V and T are the vehicle's speed and time scales.
"""

from auv_core.frames import Quat, Vec, add_scaled, limit_norm, norm, scale, set_vec, sub, to_body, to_world, vec_at
from auv_core.kernel import Row, jitable
from auv_core.vehicle import dynamics
from auv_pid_baseline.gains import SiGains

_TIME_CONSTANT = 1.5  # T; shorter cancels a new current sooner, and passes more of the estimate's noise to the thrust

# V/T, times the surge mass. The low-passed load may exceed the load by only this much, so that a load that vanishes,
# as when a snagged vehicle comes free, is not held on to.
_MAX_EXCESS = 0.04


@jitable
def estimate_load(model: Row, q: Quat, v_r: Vec, drag_factor: float, disturbance_force: Vec) -> Vec:
    """l (N, world frame), from v_r (m/s) and the force part of M d (N), both in the body frame."""
    drag = scale(dynamics.damping(model, dynamics.TRANSLATION, v_r), drag_factor)
    return to_world(q, sub(drag, disturbance_force))


@jitable
def low_pass_load(memory: Row, load: Vec, dt: float, model: Row, speed_scale: float, time_scale: float) -> Vec:
    """Advance the l_f in `memory` (N, world frame) by `dt` seconds, and return it."""
    low_passed = vec_at(memory, 0)
    low_passed = add_scaled(low_passed, sub(load, low_passed), dt / (dt + _TIME_CONSTANT * time_scale))
    max_excess = _MAX_EXCESS * model[dynamics.SURGE_MASS] * speed_scale / time_scale
    low_passed = limit_norm(low_passed, norm(load) + max_excess)
    set_vec(memory, 0, low_passed)
    return low_passed


@jitable
def feed_forward_force(load: Vec, low_passed: Vec, q: Quat, gains: SiGains) -> Vec:
    """f (N, body frame)."""
    return to_body(q, add_scaled(low_passed, sub(load, low_passed), gains.feed_forward))
