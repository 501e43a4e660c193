"""A batch of simulated vehicles under a protocol: thrust in, odometry out."""

import math
from typing import Literal

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.errors import InputError
from auv_core.frames import set_vec
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import POSITION
from auv_core.vehicle.base import VehicleBase
from auv_core.vehicle.underwater import Vehicle
from auv_core.vehicle.wiring import Wiring, miswiring
from auv_sim import rng
from auv_sim.physics.actuators import Actuators
from auv_sim.physics.plant import BuiltinPlant, Plant, Pull, level_states
from auv_sim.physics.sensors import Sensors
from auv_sim.protocol import Protocol

Simulator = Literal["builtin", "gazebo"]

_ROUNDING = 1e-9  # keeps rounding from putting off a jump of the current by one step


def check_plant(plant: VehicleBase, vehicle: VehicleBase) -> None:
    """Refuse a simulated vehicle that cannot take the commands meant for `vehicle`."""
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
        self,
        vehicle: Vehicle,
        protocol: Protocol,
        count: int,
        dt: float,
        simulator: Simulator = "builtin",
        assumed_wiring: Wiring | None = None,
    ) -> None:
        """`assumed_wiring` is that of the controllers' vehicle, if this is another."""
        assumed_wiring = assumed_wiring or vehicle.wiring
        self._miswiring = None if assumed_wiring == vehicle.wiring else miswiring(assumed_wiring, vehicle.wiring)
        self.protocol = protocol
        self.dt = dt
        self.plant = make_plant(simulator, vehicle, count)
        self.actuators = Actuators(vehicle, count, dt)
        self.sensors = Sensors(vehicle, count, dt)
        self.keys = np.zeros(count, dtype=np.uint64)  # of each vehicle's episode
        self.ticks = np.zeros(count, dtype=np.int64)  # steps since that episode began
        self.current = np.zeros((count, 3))  # m/s in the world frame
        # Like `actuators.stuck` and `sensors.depth_offset`, these are no part of a protocol, and a reset keeps them.
        self.pull = np.zeros((count, 3))  # N in the world frame
        self.pull_point = np.zeros((count, 3))  # m in the body frame, where the pull acts
        self.variation = np.zeros((count, 4))  # the mass, added mass, drag and buoyancy that `Plant.vary` was given
        self.all_rows = np.ones(count, dtype=bool)

    @property
    def state(self) -> Array:
        """The true state rows."""
        return self.plant.state

    @property
    def time(self) -> Array:
        """Seconds since each episode began."""
        return np.asarray(self.ticks * self.dt, dtype=float)

    def reset(self, rows: Mask, keys: rng.Keys, position: Array | None = None, yaw: float | None = None) -> None:
        """Start the episodes that `keys` name in those rows, level and at rest.

        The position is the protocol's and the yaw is random, unless they are given.
        """
        self.keys[rows] = keys
        self.ticks[rows] = 0
        sampler = rng.Sampler(keys, rng.EPISODE)
        self._randomise(rows, sampler)

        start = level_states(len(keys), sampler.between((-math.pi, math.pi)) if yaw is None else yaw)
        start[:, POSITION : POSITION + 3] = (0.0, 0.0, self.protocol.start_z) if position is None else position
        self.plant.place(rows, start)
        self.actuators.reset(rows)
        self._update_current()
        self.sensors.read(self.state, self.keys, self.ticks, self.protocol, rows)

    def step(self, command: Array) -> Array:
        """Advance one odometry period under `command`, and return the measurements."""
        if self._miswiring is not None:
            command = command @ self._miswiring
        thrust = self.actuators.step(command, self.keys, self.ticks, self.protocol.action_noise)
        self.plant.step(thrust, self.current, self.dt, Pull(self.pull, self.pull_point))
        self.ticks += 1
        self._update_current()
        return self.sensors.read(self.state, self.keys, self.ticks, self.protocol, self.all_rows)

    def _randomise(self, rows: Mask, sampler: rng.Sampler) -> None:
        """Draw how the body, the thrusters and the sensors of those vehicles differ from their file."""
        protocol = self.protocol
        varied = ~sampler.chance(protocol.nominal)

        def sample(span: tuple[float, float], nominal: float) -> Array:
            return np.where(varied, sampler.between(span), nominal)

        mass = sample(protocol.mass, nominal=1.0)
        added_mass = sample(protocol.added_mass, nominal=1.0)
        drag = sample(protocol.drag, nominal=1.0)
        buoyancy = sample(protocol.buoyancy, nominal=0.0)
        self.variation[rows] = np.column_stack([mass, added_mass, drag, buoyancy])
        self.plant.vary(rows, mass, added_mass, drag, buoyancy)

        thrusters = self.actuators.health.shape[1]
        has_dead_thruster = varied & sampler.chance(protocol.dead_thruster)
        dead_index = np.floor(sampler.unit() * thrusters)
        dead = has_dead_thruster[:, None] & (np.arange(thrusters) == dead_index[:, None])
        efficiency = sample(protocol.thrust, nominal=1.0)
        self.actuators.health[rows] = np.where(dead, 0.0, efficiency[:, None])
        self.actuators.delay[rows] = sample(protocol.delay, nominal=0.0)

        self.sensors.dropout[rows] = sample(protocol.dropout, nominal=0.0)
        has_navigation_filter = varied & sampler.chance(protocol.navigation)
        self.sensors.reset(rows, has_navigation_filter, sampler)

    def _update_current(self) -> None:
        protocol = self.protocol
        spans = np.array([protocol.current_speed, protocol.current_azimuth, protocol.current_elevation], dtype=float)
        _sample_currents(self.current, self.keys, self.ticks, *spans, self.dt / protocol.current_period)


@kernel(outputs=1, on_board=False)
def _sample_currents(
    currents: Rows, keys: Row, ticks: Row, speeds: Row, azimuths: Row, elevations: Row, jumps_per_tick: float
) -> None:
    """The current is steady between its jumps, because its stream is addressed by the number of jumps so far."""
    for i in range(len(currents)):
        jumps = int(ticks[i] * jumps_per_tick + _ROUNDING)
        stream = rng.substream(keys[i], rng.CURRENT, jumps)
        speed = rng.uniform(stream, 0, speeds[0], speeds[1])
        azimuth = rng.uniform(stream, 1, azimuths[0], azimuths[1])
        elevation = rng.uniform(stream, 2, elevations[0], elevations[1])
        horizontal = speed * math.cos(elevation)
        current = (horizontal * math.cos(azimuth), horizontal * math.sin(azimuth), speed * math.sin(elevation))
        set_vec(currents[i], 0, current)
