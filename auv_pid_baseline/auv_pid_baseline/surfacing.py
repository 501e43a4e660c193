"""The PID on a reference that has no horizontal position: holding a depth, rising, and floating.

The force is only ever vertical, so the vehicle drifts with the current. T is the vehicle's time scale.
"""

from auv_core.frames import UP, Quat, Vec, norm, ramp, scale, tilt_of, to_body, to_world, vec_at
from auv_core.guidance.reference import DEPTH_ONLY, LIFT_ONLY, NO_DEPTH, SPEED, START
from auv_core.kernel import Row, jitable
from auv_core.vehicle import dynamics
from auv_pid_baseline import attitude

# Of the weight. With no depth to tell whether it is rising, the vehicle is taken to be this much heavier than its file.
_WEIGHT_MARGIN = 0.03
# Afloat, the attitude loop comes in between these rates, in rad/T. Waves and sensor noise stay below them.
_SPINNING_FROM, _SPINNING_TO = 0.4, 1.0


@jitable
def position_to_steer_by(position: Vec, reference: Row) -> Vec:
    """When only the depth counts, the vehicle is taken to be above or below the leg's start."""
    if not reference[DEPTH_ONLY]:
        return position
    x, y, _ = vec_at(reference, START)
    return (x, y, position[2])


@jitable
def wrench(
    force: Vec, torque: Vec, reference: Row, q: Quat, w: Vec, drag_factor: float, model: Row, time_scale: float
) -> tuple[Vec, Vec]:
    """What is kept of the PID's `force` (N) and `torque` (N m), which are in the body frame."""
    _, _, lift = to_world(q, force)
    if reference[NO_DEPTH]:
        _, _, drag = dynamics.damping(model, dynamics.TRANSLATION, scale(UP, reference[SPEED]))
        lift = max(0.0, drag_factor * drag + (1.0 + _WEIGHT_MARGIN) * model[dynamics.WEIGHT] - model[dynamics.BUOYANCY])
    if reference[LIFT_ONLY]:
        lift = max(0.0, lift)
        spinning = ramp(norm(w) * time_scale, _SPINNING_FROM, _SPINNING_TO)
        torque = scale(torque, max(attitude.tilting_of(tilt_of(q)), spinning))
    return scale(to_body(q, UP), lift), torque
