"""A batch of vessels, each in a port of its own: thrust and rudder in, odometry and ranges out.

The motion is equations 1 to 3 of Lesy et al., with yaw anticlockwise from east, and drag if asked for.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.kernel import Row, Rows, kernel
from auv_core.state import ATTITUDE, RATE, STATE_SIZE, VELOCITY
from auv_core.surface.vessel import RUDDER_UNIT, Vessel
from auv_sim import rng
from auv_sim.port.layout import (
    BOXES,
    COS,
    HALF_LENGTH,
    HALF_WIDTH,
    LOOP_SIZE,
    SIN,
    X,
    Y,
    clearance,
    draw_ports,
    move_ships,
)
from auv_sim.port.protocol import MAX_SHIPS, PortProtocol
from auv_sim.tasks.episodes import Ending

# A voyage row: the yaw, the time, the distances to the goal and from the hull to anything, and the way made.
YAW, TIME, DISTANCE, ROOM, SAILED = range(5)
MASS, TURN_RATE, DRAG = range(3)


class PortWorld:
    def __init__(self, vessel: Vessel, protocol: PortProtocol, count: int) -> None:
        self.vessel, self.protocol, self.dt = vessel, protocol, vessel.odometry_period
        self.state = np.zeros((count, STATE_SIZE))  # as odometry gives it; the paper has no noise
        self.voyage = np.zeros((count, SAILED + 1))
        self.goal = np.zeros((count, 2))
        self.ranges = np.zeros((count, vessel.rays))  # from the centre; the sensor's range where there is nothing
        self.hull = np.zeros((count, 3))  # the mass, turn rate and drag, which may change at any time
        self.ending = np.zeros(count, dtype=np.int64)
        self.boxes, self.loops = np.zeros((count, BOXES, 6)), np.zeros((count, MAX_SHIPS, LOOP_SIZE))
        self.everyone = np.ones(count, dtype=bool)
        angles = np.arange(vessel.rays) * 2 * math.pi / vessel.rays
        self._rays = np.array([np.cos(angles), np.sin(angles)])

    def reset(self, rows: Mask, keys: rng.Keys) -> None:
        """Start the episodes that `keys` name in those rows, at rest."""
        protocol, shares = self.protocol, rng.uniforms(keys, rng.EPISODE, 3)
        self.boxes[rows], self.loops[rows], ends = draw_ports(protocol, keys)
        self.state[rows] = self.voyage[rows] = self.ending[rows] = 0
        self.state[rows, :2], self.voyage[rows, YAW], self.goal[rows] = ends[:, :2], ends[:, 2], ends[:, 3:]
        for column, span, own in (
            (MASS, protocol.mass, self.vessel.mass),
            (TURN_RATE, protocol.turn_rate, self.vessel.turn_rate),
        ):
            self.hull[rows, column] = span[0] * (span[1] / span[0]) ** shares[:, column] if span else own
        self.hull[rows, DRAG] = rng.between(protocol.drag, shares[:, DRAG])
        self._advance(rows, np.zeros((len(rows), 2)), 1, 0.0)

    def step(self, command: Array, ticks: int = 1, rows: Mask | None = None) -> None:
        """Advance those rows, or all that have not ended. Each stops at the tick that ends its episode."""
        rows = self.ending == Ending.FLYING if rows is None else rows
        self._advance(rows, np.ascontiguousarray(self.vessel.limit(command), dtype=float), ticks, self.dt)

    def _advance(self, rows: Mask, command: Array, ticks: int, dt: float) -> None:
        limits = np.array([self.vessel.radius, self.protocol.goal_radius, self.protocol.duration], dtype=float)
        _sail(
            self.state,
            self.voyage,
            self.ending,
            self.boxes,
            self.loops,
            self.goal,
            self.hull,
            command,
            rows,
            limits,
            ticks,
            dt,
        )
        _scan(
            self.ranges,
            self.state,
            self.voyage,
            self.boxes,
            rows,
            self._rays[0],
            self._rays[1],
            float(self.vessel.range),
        )


_SUCCESS, _COLLISION, _TIMEOUT = int(Ending.SUCCESS), int(Ending.COLLISION), int(Ending.TIMEOUT)


@kernel(outputs=4, on_board=False)
def _sail(
    states: Rows, voyages: Rows, endings: Row, ports: Rows, loops: Rows, goals: Rows, hulls: Rows,
    commands: Rows, rows: Row, limits: Row, ticks: int, dt: float,
) -> None:  # fmt: skip
    for i in range(len(states)):
        if not rows[i]:
            continue
        state, voyage, hull = states[i], voyages[i], hulls[i]
        for _ in range(ticks):
            # Drag is taken implicitly, so that no mass makes it overshoot.
            pushed = state[VELOCITY] + dt * commands[i, 0] / hull[MASS]
            state[VELOCITY] = speed = pushed / (1.0 + dt * hull[DRAG] * abs(state[VELOCITY]) / hull[MASS])
            state[RATE + 2] += dt * commands[i, 1] * hull[TURN_RATE] * RUDDER_UNIT
            state[0] += dt * speed * math.cos(voyage[YAW])
            state[1] += dt * speed * math.sin(voyage[YAW])
            voyage[YAW] += dt * state[RATE + 2]
            voyage[TIME] += dt
            voyage[SAILED] += dt * abs(speed)
            move_ships(ports[i], loops[i], voyage[TIME])
            voyage[ROOM] = clearance(ports[i], 0, BOXES, state[0], state[1]) - limits[0]
            voyage[DISTANCE] = math.hypot(goals[i, 0] - state[0], goals[i, 1] - state[1])
            outside = abs(state[0]) > ports[i, 1, X] or abs(state[1]) > ports[i, 2, Y]  # through a wall in one tick
            if voyage[ROOM] <= 0.0 or outside:
                endings[i] = _COLLISION
            elif voyage[DISTANCE] < limits[1]:
                endings[i] = _SUCCESS
            else:
                endings[i] = _TIMEOUT if voyage[TIME] > limits[2] - 1e-6 else 0
            if endings[i]:
                break
        state[ATTITUDE + 2], state[ATTITUDE + 3] = math.sin(voyage[YAW] / 2), math.cos(voyage[YAW] / 2)


@kernel(outputs=1, on_board=False)
def _scan(
    ranges: Rows, states: Rows, voyages: Rows, ports: Rows, rows: Row, ahead: Row, left: Row, reach: float
) -> None:
    """Each ray against each box by the slab method, in the box's frame."""
    for i in range(len(ranges)):
        if not rows[i]:
            continue
        out, bow_x, bow_y = ranges[i], math.cos(voyages[i, YAW]), math.sin(voyages[i, YAW])
        for ray in range(len(out)):
            out[ray] = reach
        for k in range(BOXES):
            box = ports[i, k]
            dx, dy, length, width = states[i, 0] - box[X], states[i, 1] - box[Y], box[HALF_LENGTH], box[HALF_WIDTH]
            x, y = dx * box[COS] + dy * box[SIN], dy * box[COS] - dx * box[SIN]
            if length == 0.0 or abs(x) - length > reach or abs(y) - width > reach:
                continue
            cos, sin = bow_x * box[COS] + bow_y * box[SIN], bow_y * box[COS] - bow_x * box[SIN]
            for ray in range(len(out)):
                u, v = (
                    1.0 / (ahead[ray] * cos - left[ray] * sin + 1e-30),
                    1.0 / (ahead[ray] * sin + left[ray] * cos + 1e-30),
                )
                enter = max(max(-x * u - length * abs(u), -y * v - width * abs(v)), 0.0)
                leave = min(-x * u + length * abs(u), -y * v + width * abs(v))
                out[ray] = min(out[ray], enter if enter <= leave else reach)
