"""An underwater vehicle as a recording stores it (recording format 1).

Stored files depend on these names. They stay as they are, whatever `Vehicle` comes to call its attributes, and a new
field needs a default. The figures are in SI units and the forward-left-up frame.
"""

from auv_core.io.files import StrictModel

Vector = list[float]
Matrix = list[list[float]]


class CurveSnapshot(StrictModel):
    pwm: Vector
    thrust: Vector
    power: Vector | None


class VehicleSnapshot(StrictModel):
    name: str
    size: Vector
    mass: float
    max_depth: float
    allocation: Matrix
    max_thrust: Vector
    max_reverse: Vector
    inertia: Matrix
    center_of_mass: Vector
    volume: float
    center_of_buoyancy: Vector
    water_density: float
    added_mass: Matrix
    linear_damping: Vector
    quadratic_damping: Vector
    chosen_cruise_speed: float | None
    thruster_positions: Matrix
    rotor_constant: Vector
    time_constant: Vector
    dead_band: Vector
    curve: CurveSnapshot | None
    wiring: list[tuple[int, bool]] | None = None  # each thruster's channel, and whether it is inverted
