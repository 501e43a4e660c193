"""A batch of vessels, each in a port of its own: thrust and rudder in, odometry and ranges out.

The motion is equations 1 to 3 of Lesy et al., with yaw anticlockwise from east, and drag if asked for:

    speed' = (thrust - drag speed |speed|) / mass        yaw'' = rudder turn_rate        there is no sway
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.frames import set_quat
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_core.state import ATTITUDE, POSITION, STATE_SIZE, VELOCITY, YAW_RATE
from auv_core.surface.vessel import PROPELLER, RUDDER, RUDDER_UNIT, Vessel
from auv_sim import rng
from auv_sim.port.generator import draw_ports
from auv_sim.port.layout import BOX_COUNT, BOX_SIZE, EAST_WALL, LOOP_SIZE, NORTH_WALL, X, Y, clearance, move_ships
from auv_sim.port.protocol import MAX_SHIPS, PortProtocol
from auv_sim.port.range_sensor import RangeSensor
from auv_sim.tasks.episodes import Ending

# The entries of a state row that a vessel moves by.
SURGE = VELOCITY

# A row of `PortWorld.voyage`: how one episode stands.
YAW = 0  # rad, not wrapped
TIME = 1  # s
DISTANCE = 2  # m to the goal
CLEARANCE = 3  # m of clearance between the hull and the nearest solid thing
PATH_LENGTH = 4  # m
_VOYAGE_SIZE = 5

# A row of `PortWorld.hull`, in the units of `PortProtocol`.
MASS, TURN_RATE, DRAG = range(3)

_TIME_ROUNDING = 1e-6  # s; the time is a sum of steps, whose rounding must not make an episode one step too long

# Kernels take the endings as plain integers.
_RUNNING = int(Ending.RUNNING)
_SUCCESS = int(Ending.SUCCESS)
_COLLISION = int(Ending.COLLISION)
_TIMEOUT = int(Ending.TIMEOUT)


class PortWorld:
    def __init__(self, vessel: Vessel, protocol: PortProtocol, count: int) -> None:
        self.vessel = vessel
        self.protocol = protocol
        self.dt = vessel.odometry_period
        self.state = np.zeros((count, STATE_SIZE))  # it is the odometry too, as the paper has no noise
        self.progress = np.zeros((count, _VOYAGE_SIZE))
        self.goal = np.zeros((count, 2))
        self.hull = np.zeros((count, 3))  # it may be changed at any time
        self.ending = np.zeros(count, dtype=np.int64)
        self.boxes = np.zeros((count, BOX_COUNT, BOX_SIZE))
        self.loops = np.zeros((count, MAX_SHIPS, LOOP_SIZE))
        self.all_rows = np.ones(count, dtype=bool)
        self._sensor = RangeSensor(vessel, count)

    @property
    def ranges(self) -> Array:
        return self._sensor.ranges

    def reset(self, rows: Mask, keys: rng.Keys) -> None:
        """Start the episodes that `keys` name in those rows, at rest."""
        ports = draw_ports(self.protocol, keys)
        self.boxes[rows] = ports.boxes
        self.loops[rows] = ports.loops
        self.goal[rows] = ports.goals
        self.state[rows] = 0.0
        self.state[rows, POSITION : POSITION + 2] = ports.starts
        self.progress[rows] = 0.0
        self.progress[rows, YAW] = ports.start_yaws
        self.ending[rows] = Ending.RUNNING

        sampler = rng.Sampler(keys, rng.EPISODE)
        self.hull[rows, MASS] = _log_uniform(sampler, self.protocol.mass, self.vessel.mass)
        self.hull[rows, TURN_RATE] = _log_uniform(sampler, self.protocol.turn_rate, self.vessel.turn_rate)
        self.hull[rows, DRAG] = sampler.between(self.protocol.drag)

        # A step of no length fills in the attitude, the distances and the ranges.
        self._advance(rows, np.zeros((len(rows), self.vessel.actuator_count)), ticks=1, dt=0.0)

    def step(self, command: Array, ticks: int = 1, rows: Mask | None = None) -> None:
        """Advance those rows, or all that have not ended. Each stops at the tick that ends its episode."""
        if rows is None:
            rows = self.ending == Ending.RUNNING
        self._advance(rows, np.ascontiguousarray(self.vessel.limit(command), dtype=float), ticks, self.dt)

    def _advance(self, rows: Mask, command: Array, ticks: int, dt: float) -> None:
        _simulate(
            self.state,
            self.progress,
            self.ending,
            self.boxes,
            self.loops,
            self.goal,
            self.hull,
            command,
            rows,
            float(self.vessel.radius),
            float(self.protocol.goal_radius),
            float(self.protocol.duration),
            ticks,
            dt,
        )
        self._sensor.read(rows, self.state, self.progress[:, YAW], self.boxes)


def _log_uniform(sampler: rng.Sampler, span: tuple[float, float] | None, default: float) -> Array | float:
    exponent = sampler.unit()  # it is taken even if unused, so that the later samples do not depend on `span`
    if span is None:
        return default
    low, high = span
    return low * (high / low) ** exponent


@jitable
def _move_vessel(state: Row, progress: Row, hull: Row, command: Row, dt: float) -> None:
    # Drag is taken implicitly, so that no mass makes it overshoot.
    speed_without_drag = state[SURGE] + dt * command[PROPELLER] / hull[MASS]
    speed = speed_without_drag / (1.0 + dt * hull[DRAG] * abs(state[SURGE]) / hull[MASS])
    state[SURGE] = speed
    state[YAW_RATE] += dt * command[RUDDER] * hull[TURN_RATE] * RUDDER_UNIT
    state[POSITION] += dt * speed * math.cos(progress[YAW])
    state[POSITION + 1] += dt * speed * math.sin(progress[YAW])
    progress[YAW] += dt * state[YAW_RATE]
    progress[TIME] += dt
    progress[PATH_LENGTH] += dt * abs(speed)


@kernel(outputs=4, on_board=False)
def _simulate(
    states: Rows,
    voyages: Rows,
    endings: Row,
    ports: Rows,
    loops: Rows,
    goals: Rows,
    hulls: Rows,
    commands: Rows,
    rows: Row,
    hull_radius: float,
    goal_radius: float,
    duration: float,
    ticks: int,
    dt: float,
) -> None:
    for i in range(len(states)):
        if not rows[i]:
            continue
        state, progress, boxes = states[i], voyages[i], ports[i]
        for _ in range(ticks):
            _move_vessel(state, progress, hulls[i], commands[i], dt)
            move_ships(boxes, loops[i], progress[TIME])
            x, y = state[POSITION], state[POSITION + 1]
            progress[CLEARANCE] = clearance(boxes, 0, BOX_COUNT, x, y) - hull_radius
            progress[DISTANCE] = math.hypot(goals[i, 0] - x, goals[i, 1] - y)

            # A very light vessel can pass through a wall within one tick.
            beyond_walls = abs(x) > boxes[EAST_WALL, X] or abs(y) > boxes[NORTH_WALL, Y]
            if progress[CLEARANCE] <= 0.0 or beyond_walls:
                endings[i] = _COLLISION
            elif progress[DISTANCE] < goal_radius:
                endings[i] = _SUCCESS
            elif progress[TIME] > duration - _TIME_ROUNDING:
                endings[i] = _TIMEOUT
            else:
                endings[i] = _RUNNING
            if endings[i] != _RUNNING:
                break
        set_quat(state, ATTITUDE, (0.0, 0.0, math.sin(progress[YAW] / 2), math.cos(progress[YAW] / 2)))
