"""Fossen's equations of motion, shared by the state filter, the PID and the simulated plant.

    M nu' = tau - C(nu) nu - D(nu) nu - g(eta)

A model is one row of numbers, laid out by the offsets below. `nu` is (v, w): the body's linear and
angular velocity through the water, in m/s and rad/s.
"""

import numpy as np

from auv_core.arrays import Array
from auv_core.frames import UP, Quat, Vec, add, add_scaled, cross, scale, to_body, vec_at
from auv_core.kernel import Row, jitable
from auv_core.vehicle.underwater import Vehicle

MASS, INVERSE, LINEAR, QUADRATIC = 0, 36, 72, 78
WEIGHT, BUOYANCY, CENTER_OF_MASS, CENTER_OF_BUOYANCY, HEIGHT = 84, 85, 86, 89, 92
MODEL_SIZE = 93


def pack_models(
    vehicle: Vehicle,
    mass: Array | float = 1.0,
    added_mass: Array | float = 1.0,
    drag: Array | float = 1.0,
    buoyancy: Array | float = 0.0,
) -> Array:
    """Model rows. `mass` scales inertia and volume too; `buoyancy` is extra, as a share of weight."""
    mass, added_mass, drag, buoyancy = np.broadcast_arrays(*np.atleast_1d(mass, added_mass, drag, buoyancy))
    total = np.multiply.outer(mass, vehicle.rigid_body_mass) + np.multiply.outer(added_mass, vehicle.added_mass)
    models = np.empty((len(mass), MODEL_SIZE))
    models[:, MASS:INVERSE] = total.reshape(-1, 36)
    models[:, INVERSE:LINEAR] = np.linalg.inv(total).reshape(-1, 36)
    models[:, LINEAR:QUADRATIC] = np.outer(drag, vehicle.linear_damping)
    models[:, QUADRATIC:WEIGHT] = np.outer(drag, vehicle.quadratic_damping)
    models[:, WEIGHT] = mass * vehicle.weight
    models[:, BUOYANCY] = mass * (vehicle.buoyancy + buoyancy * vehicle.weight)
    models[:, CENTER_OF_MASS:CENTER_OF_BUOYANCY] = vehicle.center_of_mass
    models[:, CENTER_OF_BUOYANCY:HEIGHT] = vehicle.center_of_buoyancy
    models[:, HEIGHT] = vehicle.size[2]
    return models


@jitable
def matrix_times(m: Row, at: int, v: Vec, w: Vec) -> tuple[Vec, Vec]:
    """The 6 x 6 matrix stored at `at`, times (v, w)."""
    a, b, c = v
    d, e, f = w
    i, j, k = at, at + 6, at + 12
    top = (
        m[i] * a + m[i + 1] * b + m[i + 2] * c + m[i + 3] * d + m[i + 4] * e + m[i + 5] * f,
        m[j] * a + m[j + 1] * b + m[j + 2] * c + m[j + 3] * d + m[j + 4] * e + m[j + 5] * f,
        m[k] * a + m[k + 1] * b + m[k + 2] * c + m[k + 3] * d + m[k + 4] * e + m[k + 5] * f,
    )
    i, j, k = at + 18, at + 24, at + 30
    return top, (
        m[i] * a + m[i + 1] * b + m[i + 2] * c + m[i + 3] * d + m[i + 4] * e + m[i + 5] * f,
        m[j] * a + m[j + 1] * b + m[j + 2] * c + m[j + 3] * d + m[j + 4] * e + m[j + 5] * f,
        m[k] * a + m[k + 1] * b + m[k + 2] * c + m[k + 3] * d + m[k + 4] * e + m[k + 5] * f,
    )


@jitable
def thrust_wrench(columns: Row, thrust: Row) -> tuple[Vec, Vec]:
    """Force and torque of `thrust`; `columns` is the allocation matrix, thruster after thruster."""
    x = y = z = k = m = n = 0.0
    for i in range(len(thrust)):
        f, at = thrust[i], 6 * i
        x, y, z = x + f * columns[at], y + f * columns[at + 1], z + f * columns[at + 2]
        k, m, n = k + f * columns[at + 3], m + f * columns[at + 4], n + f * columns[at + 5]
    return (x, y, z), (k, m, n)


@jitable
def coriolis(model: Row, v: Vec, w: Vec) -> tuple[Vec, Vec]:
    """C(nu) nu, from the momentum of body and water (Kirchhoff's equations)."""
    linear, angular = matrix_times(model, MASS, v, w)
    return cross(w, linear), add(cross(w, angular), cross(v, linear))


@jitable
def damping(model: Row, axis: int, v: Vec) -> Vec:
    """D(nu) nu on the three axes from `axis`: 0 for force, 3 for torque."""
    i, j = LINEAR + axis, QUADRATIC + axis
    return (
        (model[i] + model[j] * abs(v[0])) * v[0],
        (model[i + 1] + model[j + 1] * abs(v[1])) * v[1],
        (model[i + 2] + model[j + 2] * abs(v[2])) * v[2],
    )


@jitable
def restoring(model: Row, q: Quat, submerged: float) -> tuple[Vec, Vec]:
    """-g(eta): weight and buoyancy, with that share of the hull under water."""
    up = to_body(q, UP)
    weight, buoyancy = model[WEIGHT], model[BUOYANCY] * submerged
    lever = add_scaled(scale(vec_at(model, CENTER_OF_BUOYANCY), buoyancy), vec_at(model, CENTER_OF_MASS), -weight)
    return scale(up, buoyancy - weight), cross(lever, up)


@jitable
def acceleration(model: Row, q: Quat, v: Vec, w: Vec, force: Vec, torque: Vec, submerged: float) -> tuple[Vec, Vec]:
    """nu', under the thrusters' `force` and `torque`."""
    a, b = coriolis(model, v, w)
    c, d = damping(model, 0, v), damping(model, 3, w)
    e, f = restoring(model, q, submerged)
    return matrix_times(
        model,
        INVERSE,
        (force[0] - a[0] - c[0] + e[0], force[1] - a[1] - c[1] + e[1], force[2] - a[2] - c[2] + e[2]),
        (torque[0] - b[0] - d[0] + f[0], torque[1] - b[1] - d[1] + f[1], torque[2] - b[2] - d[2] + f[2]),
    )
