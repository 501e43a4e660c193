"""What the simulator node simulates: one vehicle under water or one vessel in a port, changeable as it runs."""

import math
from collections.abc import Callable

import numpy as np

from auv_core.arrays import Array
from auv_core.errors import InputError
from auv_core.settings import Settings, setting
from auv_core.state import RATE, VELOCITY
from auv_core.surface.vessel import Vessel
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.loading import load_any_vehicle
from auv_core.vehicle.underwater import Vehicle, require_underwater
from auv_sim import rng
from auv_sim.physics.world import Simulator, World, check_plant
from auv_sim.port.protocol import load_port_protocol
from auv_sim.port.world import PortWorld
from auv_sim.protocol import MAX_DELAY, load_protocol
from auv_sim.tasks.episodes import Ending

_NOISES = ("position_noise", "motion_noise", "action_noise")
_BODY = ("mass", "added_mass", "drag", "buoyancy")
_UNDERWATER = ("simulator", "start", "current", *_BODY, "noise", "delay", "dropout", "thruster_health")
_HULL = ("vessel_mass", "turn_rate", "vessel_drag")


class Conditions(Settings):
    plant: str = setting("", "The simulated vehicle, if it is not the controllers' one.", live=False)
    simulator: Simulator = setting("builtin", "The physics.", live=False)
    seed: int = setting(0, "Of the noise, or of a vessel's port.", live=False, ge=0)
    start: list[float] = setting([], "x, y, z at the start; empty for the protocol's.", "m", live=False)
    protocol: str = setting("", "Draw the conditions from this protocol, in place of those below.", live=False)
    episode: int = setting(0, "Which of the protocol's episodes.", live=False, ge=0)
    current: list[float] = setting([], "East, north, up; empty for 0.15 of the top speed, to the north-east.", "m/s")
    mass: float = setting(1.0, "Scales mass, inertia and volume together.", ge=0.5, le=5)
    added_mass: float = setting(1.0, "Scales the added mass.", ge=0.2, le=5)
    drag: float = setting(1.0, "Scales the damping.", ge=0, le=3)
    buoyancy: float = setting(0.0, "Extra buoyancy, as a share of the weight.", ge=-0.5, le=0.5)
    noise: float = setting(1.0, "Scales the paper's sensor and action noise.", ge=0, le=5)
    delay: float = setting(0.0, "From command to thruster.", "s", ge=0, le=MAX_DELAY)
    dropout: float = setting(0.0, "The share of odometry that is lost.", ge=0, le=1)
    thruster_health: list[float] = setting([], "The share of its thrust that each gives; empty for all of it.")
    vessel_mass: float = setting(0.0, "A vessel's mass; 0 for its own.", "kg", ge=0, le=1e9)
    turn_rate: float = setting(0.0, "A vessel's turn rate; 0 for its own.", "mrad/s^2", ge=0, le=1e5)
    vessel_drag: float = setting(0.0, "A vessel's drag at 1 m/s; 0 for the protocol's.", "N", ge=0, le=1e7)

    def keys(self) -> rng.Keys:
        return rng.episode_keys(self.seed, np.array([self.episode]))

    def refuse(self, names: tuple[str, ...], why: str) -> None:
        for name in names:
            if getattr(self, name) != Conditions.model_fields[name].default:
                raise InputError(f"{name}: {why}")


class Underwater:
    problem = ""

    def __init__(self, vehicle: Vehicle, plant: Vehicle, settings: Conditions) -> None:
        if len(settings.start) not in (0, 3):
            raise InputError("start: should be x, y and z")
        self._vehicle, self._protocol = vehicle, load_protocol(settings.protocol or "paper").fitted(vehicle)
        self.world = World(plant, self._protocol, 1, vehicle.odometry_period, settings.simulator)
        start = np.array(settings.start) if settings.start else None
        self.world.reset(self.world.everyone, settings.keys(), start, None if settings.protocol else 0.0)

    @property
    def measured(self) -> Array:
        return self.world.sensors.measured

    def step(self, command: Array) -> None:
        self.world.step(command)

    def prepare(self, candidate: Conditions, changed: set[str]) -> Callable[[], None]:
        candidate.refuse(_HULL, f"is for a vessel, and {self._vehicle.name} is not one")
        count, world = self._vehicle.thrusters, self.world
        health = candidate.thruster_health or [1.0] * count
        if len(health) != count or not all(-2 <= share <= 2 for share in health):
            raise InputError(f"thruster_health: should be {count} numbers from -2 to 2")
        current = candidate.current or [0.12 * self._vehicle.speed_scale, 0.09 * self._vehicle.speed_scale, 0.0]
        if len(current) != 3 or math.hypot(*current) > 2 * self._vehicle.speed_scale:
            raise InputError(f"current: should be east, north and up, at most {2 * self._vehicle.speed_scale:g} m/s")
        noise = {name: [candidate.noise * sigma for sigma in getattr(self._protocol, name)] for name in _NOISES}
        protocol = self._protocol.changed(
            current_speed=math.hypot(*current), current_azimuth=math.atan2(current[1], current[0]),
            current_elevation=math.atan2(current[2], math.hypot(*current[:2])), **noise,
        )  # fmt: skip

        def apply() -> None:
            if candidate.protocol:
                return
            world.protocol = protocol
            world.actuators.health[0], world.actuators.delay[0] = health, candidate.delay
            world.sensors.dropout[0] = candidate.dropout
            if changed & set(_BODY):
                world.plant.vary(world.everyone, *(np.array([getattr(candidate, name)]) for name in _BODY))

        return apply


class Port:
    """The vessel sails on past its goal and its time limit. Only a collision stops it."""

    def __init__(self, plant: Vessel, settings: Conditions) -> None:
        self.problem = ""
        self.world = PortWorld(plant, load_port_protocol(settings.protocol or "paper"), 1)
        self.world.reset(self.world.everyone, settings.keys())
        self.measured, self._own = self.world.state, self.world.hull[0].tolist()

    def step(self, command: Array) -> None:
        if not self.problem:
            self.world.step(command, rows=self.world.everyone)
        if self.world.ending[0] == Ending.COLLISION:
            self.problem, self.world.state[0, [VELOCITY, RATE + 2]] = "the vessel has collided", 0.0

    def prepare(self, candidate: Conditions, changed: set[str]) -> Callable[[], None]:
        candidate.refuse(_UNDERWATER, f"is for an underwater vehicle; a vessel has {', '.join(_HULL)}")

        def apply() -> None:
            self.world.hull[0] = [getattr(candidate, name) or own for name, own in zip(_HULL, self._own, strict=True)]

        return apply


def make_scene(vehicle: VehicleBase, settings: Conditions) -> Underwater | Port:
    plant = load_any_vehicle(settings.plant) if settings.plant else vehicle
    check_plant(plant, vehicle)
    if isinstance(plant, Vessel):
        return Port(plant, settings)
    return Underwater(require_underwater(vehicle), require_underwater(plant), settings)
