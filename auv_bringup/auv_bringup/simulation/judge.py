"""Scores a simulated flight by the simulator's true state, which the stack itself never sees."""

from collections.abc import Sequence
from typing import Any

from auv_core import frames
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import SURFACE_TOLERANCE, Waypoint
from auv_core.state import POSITION
from auv_core.vehicle.underwater import Vehicle

_SECONDS_PER_HOUR = 3600


class Judge:
    """A waypoint is reached when the true position passes within its radius, after those before it."""

    def __init__(self, vehicle: Vehicle, waypoints: Sequence[Waypoint], world: Any, mission_node: Any) -> None:
        self.reached = 0
        self.duration = 0.0  # s of simulated time
        self.energy = 0.0  # s at one thruster's full power
        self.watt_hours = 0.0  # stays 0 if the vehicle's electrical power is not known
        self._vehicle = vehicle
        self._waypoints = waypoints
        self._world = world
        self._mission_node = mission_node
        self._position = self._true_position()
        self._deviation_integral = 0.0  # m s
        self._passed_under: tuple[float, float] | None = None  # x and y of a waypoint at the surface

    @property
    def mean_deviation(self) -> float:
        """The distance from the leg being flown, in metres, averaged over time."""
        return self._deviation_integral / self.duration if self.duration else 0.0

    def step(self) -> None:
        """Call this after each step of the simulator."""
        dt = self._world.dt
        path = Leg(self._position, self._true_position())
        self._position = path.end
        while self.reached < len(self._waypoints) and self._passes(path, self._waypoints[self.reached]):
            self.reached += 1
        if leg := self._mission_node.leg:
            self._deviation_integral += dt * leg.distance_from(self._position)
        self.duration += dt
        self._add_energy(dt)

    def _true_position(self) -> frames.Vec:
        return frames.vec_at(self._world.state[0].tolist(), POSITION)

    def _passes(self, path: Leg, waypoint: Waypoint) -> bool:
        """The whole of a step's path counts, so that a fast vehicle cannot jump over a small radius."""
        radius = waypoint.radius or self._mission_node.settings.waypoint_radius or self._vehicle.waypoint_radius
        x, y, z = waypoint.position
        if abs(z) >= SURFACE_TOLERANCE:
            return path.distance_from(waypoint.position) <= radius
        # A waypoint at the surface is reached by passing under it and then coming up, wherever the current allows.
        track = Leg((*path.start[:2], 0.0), (*path.end[:2], 0.0))
        if track.distance_from((x, y, 0.0)) <= radius:
            self._passed_under = (x, y)
        return self._passed_under == (x, y) and path.end[2] >= -self._vehicle.floating_depth - radius

    def _add_energy(self, dt: float) -> None:
        actuators = self._world.actuators
        self.energy += dt * float(actuators.power[0])
        rotor_speed = actuators.rotor_command[0]
        watts = self._vehicle.electrical_power(self._vehicle.rotor_constant * rotor_speed * abs(rotor_speed))
        if watts is not None:
            self.watt_hours += dt * float(watts) / _SECONDS_PER_HOUR
