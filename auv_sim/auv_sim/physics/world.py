"""A batch of simulated vehicles under a protocol: thrust in, odometry out."""

import math
from typing import Literal

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.errors import InputError
from auv_core.frames import set_vec
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ATTITUDE, STATE_SIZE
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle
from auv_sim import rng
from auv_sim.physics.actuators import Actuators
from auv_sim.physics.plant import BuiltinPlant, Plant
from auv_sim.physics.sensors import Sensors
from auv_sim.protocol import Protocol

Simulator = Literal["builtin", "gazebo"]


def check_plant(plant: VehicleBase, vehicle: VehicleBase) -> None:
    if type(plant) is not type(vehicle):
        raise InputError(f"the plant {plant.name} and {vehicle.name} should both be vessels, or neither")
    if plant.actuator_count != vehicle.actuator_count:
        raise InputError(
            f"the plant {plant.name} has {plant.actuator_count} thrusters, "
            f"and {vehicle.name} has {vehicle.actuator_count}"
        )


def make_plant(simulator: Simulator, vehicle: Vehicle, count: int) -> Plant:
    if simulator == "builtin":
        return BuiltinPlant(vehicle, count)
    from auv_sim.gazebo.plant import GazeboPlant

    return GazeboPlant(vehicle, count)


class World:
    def __init__(
        self, vehicle: Vehicle, protocol: Protocol, count: int, dt: float, simulator: Simulator = "builtin"
    ) -> None:
        self.protocol, self.dt = protocol, dt
        self.plant = make_plant(simulator, vehicle, count)
        self.actuators = Actuators(vehicle, count, dt)
        self.sensors = Sensors(vehicle, count, dt)
        self.keys = np.zeros(count, dtype=np.uint64)
        self.ticks = np.zeros(count, dtype=np.int64)
        self.current = np.zeros((count, 3))
        self.variation = np.zeros((count, 4))  # mass, added mass, drag and buoyancy
        self.everyone = np.ones(count, dtype=bool)

    @property
    def state(self) -> Array:
        return self.plant.state

    @property
    def time(self) -> Array:
        """Of each episode, in seconds."""
        return np.asarray(self.ticks * self.dt, dtype=float)

    def reset(self, rows: Mask, keys: rng.Keys, position: Array | None = None, yaw: float | None = None) -> None:
        """Start the episodes that `keys` name in those rows: at rest, level, at any yaw unless told."""
        protocol = self.protocol
        self.keys[rows], self.ticks[rows] = keys, 0
        shares = rng.uniforms(keys, rng.EPISODE, 17)
        varied = shares[:, 0] >= protocol.nominal

        def draw(span: tuple[float, float], column: int, nominal: float) -> Array:
            return np.where(varied, rng.between(span, shares[:, column]), nominal)

        variation = (
            draw(protocol.mass, 1, 1.0),
            draw(protocol.added_mass, 2, 1.0),
            draw(protocol.drag, 3, 1.0),
            draw(protocol.buoyancy, 4, 0.0),
        )
        self.variation[rows] = np.column_stack(variation)
        self.plant.vary(rows, *variation)
        thrusters = self.actuators.health.shape[1]
        dead = np.where(varied & (shares[:, 5] < protocol.dead_thruster), shares[:, 6] * thrusters // 1, -1)
        self.actuators.health[rows] = draw(protocol.thrust, 7, 1.0)[:, None] * (np.arange(thrusters) != dead[:, None])
        self.actuators.delay[rows] = draw(protocol.delay, 8, 0.0)
        self.actuators.reset(rows)
        self.sensors.dropout[rows] = draw(protocol.dropout, 9, 0.0)
        self.sensors.reset(rows, varied & (shares[:, 10] < protocol.navigation), shares[:, 11:16])

        start = np.zeros((len(keys), STATE_SIZE))
        start[:, :3] = (0.0, 0.0, protocol.start_z) if position is None else position
        half = (rng.between((-math.pi, math.pi), shares[:, 16]) if yaw is None else yaw) / 2
        start[:, ATTITUDE + 2], start[:, ATTITUDE + 3] = np.sin(half), np.cos(half)
        self.plant.place(rows, start)
        self._sense(rows)

    def step(self, command: Array) -> Array:
        """Advance one odometry period under `command`, and return the measurements."""
        thrust = self.actuators.step(command, self.keys, self.ticks, self.protocol.action_noise)
        self.plant.step(thrust, self.current, self.dt)
        self.ticks += 1
        return self._sense(self.everyone)

    def _sense(self, rows: Mask) -> Array:
        p = self.protocol
        spans = np.array([*p.current_speed, *p.current_azimuth, *p.current_elevation], dtype=float)
        _flow(self.current, self.keys, self.ticks, spans, self.dt / p.current_period)
        return self.sensors.read(self.state, self.keys, self.ticks, p, rows)


@kernel(outputs=1, on_board=False)
def _flow(current: Rows, keys: Row, ticks: Row, spans: Row, jumps_per_tick: float) -> None:
    for i in range(len(current)):
        source = rng.stream(keys[i], rng.CURRENT, int(ticks[i] * jumps_per_tick + 1e-9))
        speed = rng.uniform(source, 0, spans[0], spans[1])
        azimuth = rng.uniform(source, 1, spans[2], spans[3])
        elevation = rng.uniform(source, 2, spans[4], spans[5])
        level = speed * math.cos(elevation)
        set_vec(current[i], 0, (level * math.cos(azimuth), level * math.sin(azimuth), speed * math.sin(elevation)))
