"""A vehicle's hydrodynamic coefficients as Gazebo's SDF tags.

The Hydrodynamics system's tags follow SNAME's notation: `xUabsU` is the force along x for each unit of u |u|.
"""

from itertools import combinations_with_replacement, product

import numpy as np

from auv_core.vehicle.underwater import Vehicle

# The letters of the six axes.
_FORCES = "xyzkmn"
_VELOCITIES = "UVWPQR"
_ADDED_MASS_AXES = "xyzpqr"


def added_mass_tags(vehicle: Vehicle) -> dict[str, float]:
    """The upper triangle of the matrix, for `<fluid_added_mass>`."""
    return {
        _ADDED_MASS_AXES[row] + _ADDED_MASS_AXES[column]: vehicle.added_mass[row, column]
        for row, column in combinations_with_replacement(range(6), 2)
    }


def damping_tags(vehicle: Vehicle) -> dict[str, float]:
    axes = list(enumerate(zip(_FORCES, _VELOCITIES, strict=True)))
    linear = {f"{force}{velocity}": -vehicle.linear_damping[i] for i, (force, velocity) in axes}
    quadratic = {f"{force}{velocity}abs{velocity}": -vehicle.quadratic_damping[i] for i, (force, velocity) in axes}
    return linear | quadratic


def current_coriolis_tags(vehicle: Vehicle) -> dict[str, float]:
    """Q(nu) = -C_A(nu) nu + M_A[:, :3] (w x v), as the signed quadratic tags.

    DART takes the added mass's Coriolis force from the velocity over the ground. Adding Q of the
    velocity through the water, and taking away Q of that over the ground, gives Fossen's.
    """
    added_mass = vehicle.added_mass
    unit_twists = np.eye(6)
    tags: dict[str, float] = {}
    # Q is quadratic in nu, so the coefficient of nu_j nu_k comes from a unit twist on each of those axes.
    for j, k in product(range(6), repeat=2):
        v, w = unit_twists[j].reshape(2, 3)
        linear_momentum, angular_momentum = added_mass[:, k].reshape(2, 3)
        force = np.cross(w, linear_momentum)
        torque = np.cross(w, angular_momentum) + np.cross(v, linear_momentum)
        wrench = -np.concatenate([force, torque]) + added_mass[:, :3] @ np.cross(w, unit_twists[k, :3])
        for i in np.flatnonzero(wrench):
            tags[_FORCES[i] + _VELOCITIES[j] + _VELOCITIES[k]] = float(wrench[i])
    return tags
