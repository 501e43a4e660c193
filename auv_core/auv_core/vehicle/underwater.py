"""An underwater vehicle in the stack's conventions, and the scales that everything else is tuned from."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.errors import InputError
from auv_core.topics import thruster_topic
from auv_core.vehicle.base import Actuator, DerivedOutput, VehicleBase
from auv_core.vehicle.schema import Curve
from auv_core.vehicle.snapshot import CurveSnapshot, VehicleSnapshot
from auv_core.vehicle.thrust_curve import ThrustCurve
from auv_core.vehicle.wiring import Connection, Wiring, straight_wiring

GRAVITY = 9.81  # m/s^2
AXES = ("surge", "sway", "heave", "roll", "pitch", "yaw")
_MAX_SPARE_LEVERAGE = 0.95  # at 1, no mix of the other thrusters does what one does

# Of the time that full thrust would need to reach the top speed without drag. By then a vehicle is at about half of it.
_RESPONSE_FRACTION = 0.6
_CRUISE_FRACTION = 0.4  # of the top speed; quadratic drag then takes a sixth of the thrust, leaving the rest to control
_RADIUS_FRACTION = 0.2  # of the hull's length
_MIN_RADIUS, _MAX_RADIUS = 0.2, 0.5  # m; navigation seldom does better than the first, and a survey wants the second

# The period in seconds for each least time scale in seconds: at least six decisions for each time scale on the
# shipped vehicles, at rates that real navigation filters give.
_ODOMETRY_PERIODS = ((1.0, 0.1), (0.0, 0.05))
_POLICY_PERIODS = ((1.2, 0.2), (0.4, 0.1), (0.0, 0.05))


@dataclass(frozen=True, eq=False)
class Vehicle(VehicleBase):
    """An underwater vehicle that hovers on thrusters. A command is each thruster's thrust, in newtons."""

    max_thrust: Array
    max_reverse: Array  # a magnitude
    inertia: Array  # about the centre of mass
    center_of_mass: Array
    volume: float
    center_of_buoyancy: Array
    water_density: float
    added_mass: Array
    linear_damping: Array
    quadratic_damping: Array
    chosen_cruise_speed: float | None
    thruster_positions: Array
    rotor_constant: Array  # N / (rad/s)^2
    time_constant: Array
    dead_band: Array
    curve: Curve | None
    wiring: Wiring

    # Thrusters

    @property
    def thrusters(self) -> int:
        """How many there are."""
        return len(self.max_thrust)

    @property
    def actuators(self) -> list[Actuator]:
        return [Actuator(f"thruster {index}", "N", topic) for index, topic in enumerate(self._topics("thrust"))]

    @property
    def forward_limit(self) -> Array:
        return self.max_thrust

    @property
    def reverse_limit(self) -> Array:
        return self.max_reverse

    @cached_property
    def thrust_curve(self) -> ThrustCurve | None:
        return ThrustCurve(self.curve) if self.curve else None

    def _topics(self, quantity: str) -> list[str]:
        return [thruster_topic(connection.channel, quantity) for connection in self.wiring]

    @cached_property
    def _motor_signs(self) -> Array:
        return np.array([connection.sign for connection in self.wiring])

    def to_hardware(self, command: Array) -> Array:
        return command * self._motor_signs + 0.0  # adding zero turns -0.0 into 0.0

    def derived_outputs(self) -> list[DerivedOutput]:
        outputs = []
        if self.thrust_curve:
            pwm = partial(self.thrust_curve.integer_pwm, signs=self._motor_signs)
            outputs.append(DerivedOutput(self._topics("pwm"), "std_msgs/msg/UInt16", pwm))
        outputs.append(DerivedOutput(self._topics("rotor_speed"), "std_msgs/msg/Float64", self.rotor_speed))
        return outputs

    def rotor_speed(self, thrust: Array) -> Array:
        """In rad/s, with the sign that each motor's wiring needs."""
        return np.asarray(np.copysign(np.sqrt(np.abs(thrust) / self.rotor_constant), self.to_hardware(thrust)))

    def power(self, thrust: Array) -> Array:
        """Summed over thrusters, in units of one thruster at full power. Power goes as thrust to the 1.5."""
        fraction = np.abs(self.fraction(thrust))
        return np.asarray((fraction * np.sqrt(fraction)).sum(-1))

    def electrical_power(self, command: Array) -> Array | None:
        return self.thrust_curve.watts(command) if self.thrust_curve else None

    @cached_property
    def authority(self) -> Array:
        """On each axis, the force or torque of all thrusters together, whatever else they cause."""
        return np.asarray(np.abs(self.allocation) @ (self.max_thrust + self.max_reverse) / 2)

    @cached_property
    def spare_thrusters(self) -> Mask:
        """Those that the others can stand in for: each has a part in the null space of the allocation matrix."""
        return np.asarray(np.diag(np.linalg.pinv(self.allocation) @ self.allocation) < _MAX_SPARE_LEVERAGE)

    # The body

    @property
    def weight(self) -> float:
        return self.mass * GRAVITY

    @property
    def buoyancy(self) -> float:
        return self.volume * self.water_density * GRAVITY

    @cached_property
    def rigid_body_mass(self) -> Array:
        """Fossen's M_RB, about the body's origin."""
        skew = np.cross(np.eye(3), self.center_of_mass)
        inertia = self.inertia - self.mass * skew @ skew
        return np.block([[self.mass * np.eye(3), -self.mass * skew], [self.mass * skew, inertia]])

    @cached_property
    def total_mass(self) -> Array:
        """M = M_RB + M_A."""
        return self.rigid_body_mass + self.added_mass

    def terminal_speed(self, wrench: Array) -> Array:
        """The speed on each axis at which drag equals `wrench`. This form of the root holds with no quadratic drag."""
        linear, quadratic = self.linear_damping, self.quadratic_damping
        return 2 * wrench / (linear + np.sqrt(linear**2 + 4 * quadratic * wrench) + 1e-12)

    @property
    def floating_depth(self) -> float:
        return float(self.size[2] / 2 + self.center_of_buoyancy[2])

    # Scales and defaults

    @cached_property
    def speed_scale(self) -> float:
        return _two_figures(self.terminal_speed(self.authority)[:2].max())

    @cached_property
    def time_scale(self) -> float:
        """The time to cover its own length or, for a sluggish vehicle, to gather speed."""
        time_to_top_speed = self.total_mass[0, 0] * self.speed_scale / self.authority[:2].max()
        return _two_figures(max(self.length_scale / self.speed_scale, _RESPONSE_FRACTION * time_to_top_speed))

    @property
    def odometry_period(self) -> float:
        return next(period for least, period in _ODOMETRY_PERIODS if self.time_scale >= least)

    @property
    def policy_period(self) -> float:
        return next(period for least, period in _POLICY_PERIODS if self.time_scale >= least)

    @property
    def cruise_speed(self) -> float:
        return self.chosen_cruise_speed or _CRUISE_FRACTION * self.speed_scale

    @property
    def waypoint_radius(self) -> float:
        return round(min(_MAX_RADIUS, max(_MIN_RADIUS, _RADIUS_FRACTION * self.length_scale)), 2)

    # Recordings

    def snapshot(self) -> VehicleSnapshot:
        curve = self.curve
        return VehicleSnapshot(
            name=self.name,
            size=self.size.tolist(),
            mass=self.mass,
            max_depth=self.max_depth,
            allocation=self.allocation.tolist(),
            max_thrust=self.max_thrust.tolist(),
            max_reverse=self.max_reverse.tolist(),
            inertia=self.inertia.tolist(),
            center_of_mass=self.center_of_mass.tolist(),
            volume=self.volume,
            center_of_buoyancy=self.center_of_buoyancy.tolist(),
            water_density=self.water_density,
            added_mass=self.added_mass.tolist(),
            linear_damping=self.linear_damping.tolist(),
            quadratic_damping=self.quadratic_damping.tolist(),
            chosen_cruise_speed=self.chosen_cruise_speed,
            thruster_positions=self.thruster_positions.tolist(),
            rotor_constant=self.rotor_constant.tolist(),
            time_constant=self.time_constant.tolist(),
            dead_band=self.dead_band.tolist(),
            curve=CurveSnapshot(pwm=curve.pwm, thrust=curve.thrust, power=curve.power) if curve else None,
            wiring=list(self.wiring),
        )

    @classmethod
    def from_snapshot(cls, stored: VehicleSnapshot) -> "Vehicle":
        curve = stored.curve
        wiring = stored.wiring or straight_wiring(len(stored.max_thrust))
        return cls(
            name=stored.name,
            size=np.array(stored.size),
            mass=stored.mass,
            max_depth=stored.max_depth,
            allocation=np.array(stored.allocation),
            max_thrust=np.array(stored.max_thrust),
            max_reverse=np.array(stored.max_reverse),
            inertia=np.array(stored.inertia),
            center_of_mass=np.array(stored.center_of_mass),
            volume=stored.volume,
            center_of_buoyancy=np.array(stored.center_of_buoyancy),
            water_density=stored.water_density,
            added_mass=np.array(stored.added_mass),
            linear_damping=np.array(stored.linear_damping),
            quadratic_damping=np.array(stored.quadratic_damping),
            chosen_cruise_speed=stored.chosen_cruise_speed,
            thruster_positions=np.array(stored.thruster_positions),
            rotor_constant=np.array(stored.rotor_constant),
            time_constant=np.array(stored.time_constant),
            dead_band=np.array(stored.dead_band),
            curve=Curve(pwm=curve.pwm, thrust=curve.thrust, power=curve.power) if curve else None,
            wiring=tuple(Connection(channel, invert) for channel, invert in wiring),
        )


def require_underwater(vehicle: VehicleBase) -> Vehicle:
    if not isinstance(vehicle, Vehicle):
        raise InputError(f"{vehicle.name} is a surface vessel, and this is for underwater vehicles")
    return vehicle


def _two_figures(value: float) -> float:
    """Rounded, so that a small edit of the file does not retune the stack."""
    return float(f"{value:.2g}")
