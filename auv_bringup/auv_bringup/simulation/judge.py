"""Scores a simulated flight by the simulator's true state, which the stack itself never sees."""

from collections.abc import Sequence
from typing import Any

from auv_bringup.simulation.heading_score import HeadingScore
from auv_bringup.simulation.truth import depth_of, is_afloat, tilt_of
from auv_core import frames
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import SURFACE_TOLERANCE, Waypoint
from auv_core.state import ATTITUDE, POSITION
from auv_core.vehicle.underwater import Vehicle

_SECONDS_PER_HOUR = 3600


class Judge:
    """A waypoint is reached when the true position passes within its radius, after those before it.

    One at the surface is reached by passing under it and then being afloat, wherever the current has taken the vehicle.
    """

    def __init__(self, vehicle: Vehicle, waypoints: Sequence[Waypoint], world: Any, mission_node: Any) -> None:
        self.reached = 0
        self.duration = 0.0  # s of simulated time
        self.energy = 0.0  # s at one thruster's full power
        self.watt_hours = 0.0  # stays 0 if the vehicle's electrical power is not known
        self.max_tilt = 0.0  # degrees
        self.max_deviation = 0.0  # m
        self._vehicle = vehicle
        self._waypoints = waypoints
        self._world = world
        self._mission_node = mission_node
        self._position = self._true_position()
        self._deviation_integral = 0.0  # m s
        self._time_on_legs = 0.0  # s
        self._heading = HeadingScore(vehicle)
        self._mission_ended = False
        self._has_passed_under = False  # the next waypoint, if that is at the surface

    @property
    def mean_deviation(self) -> float:
        """The distance from the leg being flown, in metres, averaged over time."""
        return self._deviation_integral / self._time_on_legs if self._time_on_legs else 0.0

    @property
    def mean_heading_error(self) -> float | None:
        return self._heading.mean

    @property
    def depth(self) -> float:
        return depth_of(self._world.state[0])

    def end_mission(self) -> None:
        """From here on there is no waypoint to reach and no leg to deviate from. The other figures go on."""
        self._mission_ended = True

    def step(self) -> None:
        """Call this after each step of the simulator."""
        dt = self._world.dt
        path = Leg(self._position, self._true_position())
        self._position = path.end
        if not self._mission_ended:
            self._count_waypoints(path)
            self._add_deviation(dt)
        self.max_tilt = max(self.max_tilt, tilt_of(self._world.state[0]))
        self.duration += dt
        self._add_energy(dt)

    def _count_waypoints(self, path: Leg) -> None:
        while self.reached < len(self._waypoints) and self._passes(path, self._waypoints[self.reached]):
            self.reached += 1
            self._has_passed_under = False

    def _add_deviation(self, dt: float) -> None:
        leg = self._mission_node.leg
        if leg is None or leg.depth_only:  # the way up has no track to keep to
            return
        deviation = leg.distance_from(self._position)
        self.max_deviation = max(self.max_deviation, deviation)
        self._deviation_integral += dt * deviation
        self._time_on_legs += dt
        self._heading.add(leg, frames.quat_at(self._world.state[0].tolist(), ATTITUDE), dt)

    def _true_position(self) -> frames.Vec:
        return frames.vec_at(self._world.state[0].tolist(), POSITION)

    def _passes(self, path: Leg, waypoint: Waypoint) -> bool:
        """The whole of a step's path counts, so that a fast vehicle cannot jump over a small radius."""
        radius = waypoint.radius or self._mission_node.settings.waypoint_radius or self._vehicle.waypoint_radius
        x, y, z = waypoint.position
        if abs(z) >= SURFACE_TOLERANCE:
            return path.distance_from(waypoint.position) <= radius
        track = Leg((*path.start[:2], 0.0), (*path.end[:2], 0.0))
        self._has_passed_under |= track.distance_from((x, y, 0.0)) <= radius
        return self._has_passed_under and is_afloat(self._vehicle, self._world.state[0])

    def _add_energy(self, dt: float) -> None:
        actuators = self._world.actuators
        self.energy += dt * float(actuators.power[0])
        rotor_speed = actuators.rotor_command[0]
        watts = self._vehicle.electrical_power(self._vehicle.rotor_constant * rotor_speed * abs(rotor_speed))
        if watts is not None:
            self.watt_hours += dt * float(watts) / _SECONDS_PER_HOUR
