"""The PID on a reference that has no horizontal position: holding a depth, rising, and floating.

The force is only ever vertical, so the vehicle drifts with the current. T is the vehicle's time scale.
"""

from auv_core.frames import UP, Quat, Vec, norm, ramp, scale, tilt_of, to_body, to_world, vec_at
from auv_core.guidance.reference import DEPTH_ONLY, LIFT_ONLY, NO_DEPTH, SPEED, START
from auv_core.guidance.surfacing.lift import WEIGHT_MARGIN
from auv_core.kernel import Row, jitable
from auv_core.vehicle import dynamics
from auv_pid_baseline import attitude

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
    _, _, drag = dynamics.damping(model, dynamics.TRANSLATION, scale(UP, reference[SPEED]))
    net_weight = (1.0 + WEIGHT_MARGIN) * model[dynamics.WEIGHT] - model[dynamics.BUOYANCY]
    if reference[NO_DEPTH]:
        # The rate of climb may be as wrong as the depth, so the loop may only choose between a gentle lift and the one
        # that the model needs. That much it must, or a hull with little drag rises so fast that the water tips it over.
        gentle = max(0.0, net_weight)
        lift = gentle if reference[LIFT_ONLY] else max(gentle, min(lift, drag_factor * drag + net_weight))
    if reference[LIFT_ONLY]:
        # The waterline is a stiff spring, and a depth loop with a delay would pump the bobbing on it. So the lift is no
        # more than would raise the vehicle at the leg's speed.
        lift = max(0.0, min(lift, drag + net_weight))
        spinning = ramp(norm(w) * time_scale, _SPINNING_FROM, _SPINNING_TO)
        torque = scale(torque, max(attitude.tilting_of(tilt_of(q)), spinning))
    return scale(to_body(q, UP), lift), torque
