"""The scene of one underwater vehicle."""

import math
from collections.abc import Callable

import numpy as np

from auv_core.arrays import Array
from auv_core.errors import InputError
from auv_core.vehicle.underwater import Vehicle
from auv_sim.physics.plant import NO_PULL
from auv_sim.physics.world import World
from auv_sim.protocol import Protocol, load_protocol
from auv_sim.scenes.base import Scene
from auv_sim.scenes.navigation import NavigationFilter
from auv_sim.scenes.settings import BODY_PARAMETERS, VESSEL_PARAMETERS, SceneSettings

_DEFAULT_CURRENT = (0.12, 0.09, 0.0)  # of the top speed, 0.15 in all: enough to see, and easy to fly in
_MAX_CURRENT = 2  # of the top speed; more is taken for a mistake, as no vehicle could make way in it
_MAX_HEALTH = 2  # a thruster can be made too strong, or with a negative health wired backwards
_MAX_PULL = 3  # of the thrusters' greatest force; much more would outrun the integration step
_NOISE_KEYS = ("position_noise", "motion_noise", "action_noise")


class UnderwaterScene(Scene):
    """With the `protocol` parameter its conditions are that protocol's. Without, they are the live parameters.

    The faults that no protocol has, such as a stuck thruster, are live parameters either way.
    """

    world: World

    def __init__(self, vehicle: Vehicle, plant: Vehicle, settings: SceneSettings) -> None:
        if len(settings.start) not in (0, 3):
            raise InputError("start: should be x, y and z")
        self._vehicle = vehicle
        self._navigation = NavigationFilter()
        self._protocol = load_protocol(settings.protocol or "paper").fitted(vehicle)
        self.world = World(plant, self._protocol, 1, vehicle.odometry_period, settings.simulator, vehicle.wiring)
        position = np.array(settings.start) if settings.start else None
        yaw = None if settings.protocol else 0.0
        self.world.reset(self.world.all_rows, settings.episode_keys(), position, yaw)

    @property
    def measured(self) -> Array:
        return self._navigation.drifted(self.world.sensors.measured[0])[None]

    def variances(self) -> Array:
        return self._navigation.variances(self.world.protocol)

    def step(self, command: Array) -> None:
        self.world.step(command)
        self._navigation.advance(self.world.dt)

    def prepare(self, candidate: SceneSettings, changed: set[str]) -> Callable[[], None]:
        candidate.require_defaults(VESSEL_PARAMETERS, f"is for a vessel, and {self._vehicle.name} is not one")
        health = self._thruster_health(candidate)
        protocol = self._protocol_for(candidate)
        stuck = self._stuck(candidate)
        pull, pull_point = self._pull(candidate)
        world = self.world

        def apply() -> None:
            world.actuators.stuck[0] = stuck
            world.pull[0] = pull
            world.pull_point[0] = pull_point
            world.sensors.depth_offset[0] = candidate.depth_offset
            self._navigation.set_mode(candidate.navigation)
            if candidate.protocol:
                return
            world.protocol = protocol
            world.actuators.health[0] = health
            world.actuators.delay[0] = candidate.delay
            world.sensors.dropout[0] = candidate.dropout
            if changed.intersection(BODY_PARAMETERS):  # only then, because it brings Gazebo's vehicle to rest
                world.plant.vary(
                    world.all_rows,
                    mass=np.array([candidate.mass]),
                    added_mass=np.array([candidate.added_mass]),
                    drag=np.array([candidate.drag]),
                    buoyancy=np.array([candidate.buoyancy]),
                )

        return apply

    def _thruster_health(self, settings: SceneSettings) -> list[float]:
        thrusters = self._vehicle.thrusters
        health = settings.thruster_health or [1.0] * thrusters
        if len(health) != thrusters or not all(abs(value) <= _MAX_HEALTH for value in health):
            raise InputError(f"thruster_health: should be {thrusters} numbers from -{_MAX_HEALTH} to {_MAX_HEALTH}")
        return health

    def _stuck(self, settings: SceneSettings) -> Array:
        thrusters = self._vehicle.thrusters
        if settings.stuck_thruster >= thrusters:
            raise InputError(f"stuck_thruster: should be from 0 to {thrusters - 1}, or -1 for none")
        return np.where(np.arange(thrusters) == settings.stuck_thruster, settings.stuck_thrust, np.nan)

    def _pull(self, settings: SceneSettings) -> tuple[list[float], list[float]]:
        """The force, and the point at which it acts."""
        vehicle = self._vehicle
        force = settings.pull or [0.0, 0.0, 0.0]
        strongest = _MAX_PULL * vehicle.authority[:3].max()
        if len(force) != 3 or math.hypot(*force) > strongest:
            raise InputError(f"pull: should be east, north and up, at most {strongest:.0f} N")
        if any(force) and settings.simulator == "gazebo":
            raise InputError(NO_PULL)
        point = settings.pull_point or [-vehicle.size[0] / 2, 0.0, 0.0]
        if len(point) != 3 or math.hypot(*point) > vehicle.length_scale:
            raise InputError(f"pull_point: should be forward, left and up, within {vehicle.length_scale:g} m")
        return force, point

    def _protocol_for(self, settings: SceneSettings) -> Protocol:
        """The scene's protocol, with the steady current and the noise that those settings ask for."""
        top_speed = self._vehicle.speed_scale
        current = settings.current or [fraction * top_speed for fraction in _DEFAULT_CURRENT]
        if len(current) != 3 or math.hypot(*current) > _MAX_CURRENT * top_speed:
            raise InputError(f"current: should be east, north and up, at most {_MAX_CURRENT * top_speed:g} m/s")
        east, north, up = current
        noise = {key: [settings.noise * sigma for sigma in getattr(self._protocol, key)] for key in _NOISE_KEYS}
        return self._protocol.changed(
            current_speed=math.hypot(east, north, up),
            current_azimuth=math.atan2(north, east),
            current_elevation=math.atan2(up, math.hypot(east, north)),
            **noise,
        )
