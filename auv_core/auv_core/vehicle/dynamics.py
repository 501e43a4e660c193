"""Fossen's equations of motion, shared by the state filter, the PID and the simulated plant.

    M nu' + C(nu) nu + D(nu) nu + g(eta) = tau

    eta     the pose: a position, and an attitude q
    nu      (v, w), the linear and angular velocity through the water, m/s and rad/s
    tau     (force, torque) of the thrusters, N and N m
    M       the mass of the rigid body plus the added mass, 6 x 6
    C(nu)   the Coriolis and centripetal terms
    D(nu)   linear and quadratic damping, with no coupling between axes
    g(eta)  weight and buoyancy

Every vector is in the body frame. Unlike Fossen's, that frame is forward-left-up. A vector of six is a pair of triples.
"""

import numpy as np

from auv_core.arrays import Array
from auv_core.frames import UP, Quat, Vec, add, add_scaled, cross, scale, to_body, vec_at
from auv_core.kernel import Row, jitable
from auv_core.vehicle.underwater import Vehicle

# Kernels take a model as one row of numbers, with these offsets. A matrix is stored row after row.
MASS = 0  # M
INVERSE_MASS = MASS + 36
LINEAR_DAMPING = INVERSE_MASS + 36  # one for each axis
QUADRATIC_DAMPING = LINEAR_DAMPING + 6
WEIGHT = QUADRATIC_DAMPING + 6  # N
BUOYANCY = WEIGHT + 1  # N, when fully submerged
CENTER_OF_MASS = BUOYANCY + 1  # m
CENTER_OF_BUOYANCY = CENTER_OF_MASS + 3  # m
HEIGHT = CENTER_OF_BUOYANCY + 3  # m, of the hull
MODEL_SIZE = HEIGHT + 1

DIAGONAL_STRIDE = 7  # from one diagonal entry of a stored matrix to the next
SURGE_MASS = MASS  # kg, the first diagonal entry of M
INVERSE_SWAY_MASS = INVERSE_MASS + DIAGONAL_STRIDE  # 1/kg, the second diagonal entry of M^-1

# The first of the three axes in each half of nu or tau.
TRANSLATION, ROTATION = 0, 3

FULLY_SUBMERGED = 1.0


def pack_models(
    vehicle: Vehicle,
    mass: Array | float = 1.0,
    added_mass: Array | float = 1.0,
    drag: Array | float = 1.0,
    buoyancy: Array | float = 0.0,
) -> Array:
    """A model row for each variation of `vehicle`; by default, one row for the vehicle as its file describes it.

    `mass`, `added_mass` and `drag` are factors, and `mass` scales the inertia and the volume too. `buoyancy` is extra
    buoyancy, as a fraction of the weight.
    """
    mass, added_mass, drag, buoyancy = np.broadcast_arrays(*np.atleast_1d(mass, added_mass, drag, buoyancy))
    total_mass = np.multiply.outer(mass, vehicle.rigid_body_mass) + np.multiply.outer(added_mass, vehicle.added_mass)
    models = np.empty((len(mass), MODEL_SIZE))
    models[:, MASS:INVERSE_MASS] = total_mass.reshape(-1, 36)
    models[:, INVERSE_MASS:LINEAR_DAMPING] = np.linalg.inv(total_mass).reshape(-1, 36)
    models[:, LINEAR_DAMPING:QUADRATIC_DAMPING] = np.outer(drag, vehicle.linear_damping)
    models[:, QUADRATIC_DAMPING:WEIGHT] = np.outer(drag, vehicle.quadratic_damping)
    models[:, WEIGHT] = mass * vehicle.weight
    models[:, BUOYANCY] = mass * (vehicle.buoyancy + buoyancy * vehicle.weight)
    models[:, CENTER_OF_MASS:CENTER_OF_BUOYANCY] = vehicle.center_of_mass
    models[:, CENTER_OF_BUOYANCY:HEIGHT] = vehicle.center_of_buoyancy
    models[:, HEIGHT] = vehicle.size[2]
    return models


@jitable
def _three_rows_times(m: Row, offset: int, linear: Vec, angular: Vec) -> Vec:
    """The 3 x 6 matrix that starts at `m[offset]`, times (linear, angular). A loop would be slower on board."""
    a, b, c = linear
    d, e, f = angular
    i, j, k = offset, offset + 6, offset + 12
    return (
        m[i] * a + m[i + 1] * b + m[i + 2] * c + m[i + 3] * d + m[i + 4] * e + m[i + 5] * f,
        m[j] * a + m[j + 1] * b + m[j + 2] * c + m[j + 3] * d + m[j + 4] * e + m[j + 5] * f,
        m[k] * a + m[k + 1] * b + m[k + 2] * c + m[k + 3] * d + m[k + 4] * e + m[k + 5] * f,
    )


@jitable
def matrix_times(model: Row, matrix: int, linear: Vec, angular: Vec) -> tuple[Vec, Vec]:
    """The model's `matrix`, which is `MASS` or `INVERSE_MASS`, times (linear, angular)."""
    upper = _three_rows_times(model, matrix, linear, angular)
    lower = _three_rows_times(model, matrix + 3 * 6, linear, angular)
    return upper, lower


@jitable
def thrust_wrench(columns: Row, thrust: Row) -> tuple[Vec, Vec]:
    """tau = B u, for the thrust u in newtons. `columns` is the allocation matrix B, column after column."""
    X = Y = Z = K = M = N = 0.0  # the forces and the torques, by their SNAME letters
    for thruster in range(len(thrust)):
        u = thrust[thruster]
        i = 6 * thruster
        X, Y, Z = X + u * columns[i], Y + u * columns[i + 1], Z + u * columns[i + 2]
        K, M, N = K + u * columns[i + 3], M + u * columns[i + 4], N + u * columns[i + 5]
    return (X, Y, Z), (K, M, N)


@jitable
def coriolis(model: Row, v: Vec, w: Vec) -> tuple[Vec, Vec]:
    """C(nu) nu, from the momentum of body and water (Kirchhoff's equations). It includes the Munk moment."""
    momentum, angular_momentum = matrix_times(model, MASS, v, w)
    return cross(w, momentum), add(cross(w, angular_momentum), cross(v, momentum))


@jitable
def damping(model: Row, axes: int, velocity: Vec) -> Vec:
    """Half of D(nu) nu: the force for `TRANSLATION` and v, or the torque for `ROTATION` and w."""
    linear = LINEAR_DAMPING + axes
    quadratic = QUADRATIC_DAMPING + axes
    x, y, z = velocity
    return (
        (model[linear] + model[quadratic] * abs(x)) * x,
        (model[linear + 1] + model[quadratic + 1] * abs(y)) * y,
        (model[linear + 2] + model[quadratic + 2] * abs(z)) * z,
    )


@jitable
def restoring(model: Row, q: Quat, submerged: float) -> tuple[Vec, Vec]:
    """-g(eta): the force and torque of weight and buoyancy, with the fraction `submerged` of the hull under water."""
    up = to_body(q, UP)
    weight = model[WEIGHT]
    buoyancy = model[BUOYANCY] * submerged
    moment = add_scaled(scale(vec_at(model, CENTER_OF_BUOYANCY), buoyancy), vec_at(model, CENTER_OF_MASS), -weight)
    return scale(up, buoyancy - weight), cross(moment, up)


@jitable
def _net(tau: Vec, C_nu: Vec, D_nu: Vec, minus_g: Vec) -> Vec:
    """Half of tau - C(nu) nu - D(nu) nu - g(eta)."""
    return (
        tau[0] - C_nu[0] - D_nu[0] + minus_g[0],
        tau[1] - C_nu[1] - D_nu[1] + minus_g[1],
        tau[2] - C_nu[2] - D_nu[2] + minus_g[2],
    )


@jitable
def acceleration(model: Row, q: Quat, v: Vec, w: Vec, force: Vec, torque: Vec, submerged: float) -> tuple[Vec, Vec]:
    """nu' = M^-1 (tau - C(nu) nu - D(nu) nu - g(eta)), in m/s^2 and rad/s^2."""
    coriolis_force, coriolis_torque = coriolis(model, v, w)
    damping_force, damping_torque = damping(model, TRANSLATION, v), damping(model, ROTATION, w)
    restoring_force, restoring_torque = restoring(model, q, submerged)
    net_force = _net(force, coriolis_force, damping_force, restoring_force)
    net_torque = _net(torque, coriolis_torque, damping_torque, restoring_torque)
    return matrix_times(model, INVERSE_MASS, net_force, net_torque)
