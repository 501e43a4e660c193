"""The limits on the thrust that goes out, and the pulse by which one thruster is tested."""

from collections.abc import Sequence
from typing import NamedTuple

from auv_core.errors import InputError
from auv_core.safety.supervision.parameters import SupervisorParameters
from auv_core.vehicle.base import VehicleBase

# A pulse runs a thruster of a disarmed vehicle, perhaps with people near it, so it is gentle and short.
MAX_PULSE_FRACTION = 0.25
MAX_PULSE_DURATION = 3.0  # s


class ThrustLimits:
    def __init__(self, vehicle: VehicleBase, parameters: SupervisorParameters) -> None:
        usable = [
            0.0 if index in parameters.disabled_thrusters else parameters.thrust_limit
            for index in range(vehicle.actuator_count)
        ]
        self._lower = (-vehicle.reverse_limit * usable).tolist()
        self._upper = (vehicle.forward_limit * usable).tolist()

    def apply(self, thrust: Sequence[float]) -> list[float]:
        """Adding 0.0 turns the -0.0 of a disabled thruster into 0.0."""
        limits = zip(thrust, self._lower, self._upper, strict=True)
        return [min(upper, max(lower, value)) + 0.0 for value, lower, upper in limits]


class Pulse(NamedTuple):
    thrust: list[float]
    ends_at: float


def make_pulse(vehicle: VehicleBase, thruster: int, fraction: float, duration: float, now: float) -> Pulse:
    if not 0 <= thruster < vehicle.actuator_count:
        raise InputError(f"{vehicle.name} has thrusters 0 to {vehicle.actuator_count - 1}")
    if not (abs(fraction) <= MAX_PULSE_FRACTION and 0 < duration <= MAX_PULSE_DURATION):
        raise InputError(f"a pulse is at most {MAX_PULSE_FRACTION:g} of full thrust for {MAX_PULSE_DURATION:g} s")
    limits = vehicle.forward_limit if fraction > 0 else vehicle.reverse_limit
    thrust = [0.0] * vehicle.actuator_count
    thrust[thruster] = fraction * float(limits[thruster])
    return Pulse(thrust, now + duration)
