"""Draws random ports by rejection sampling: each thing is tried in random places until it finds room.

The basin is centred on the origin, and reaches `east` and `north` metres from it either way. The paper gives no sizes,
so those here are chosen to suit its vessel. The integer given to `rng.uniform` numbers the samples of one attempt.
"""

import math
from typing import NamedTuple

import numpy as np

from auv_core.arrays import Array
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_sim import rng
from auv_sim.port.layout import (
    BOX_COUNT,
    BOX_SIZE,
    COS,
    EAST_WALL,
    HALF_LENGTH,
    LOOP_PHASE,
    LOOP_RATE,
    LOOP_SIZE,
    NORTH_WALL,
    OBSTACLES,
    QUAYS,
    SHIP_HALF_LENGTH,
    SHIPS,
    SIN,
    SOUTH_WALL,
    WEST_WALL,
    clearance,
    move_ships,
    point_on_loop,
    set_box,
)
from auv_sim.port.protocol import MAX_SHIPS, PortProtocol

_WALL_HALF_WIDTH = 10.0  # m
_QUAY_LENGTHS = (0.3, 0.7)  # of the way from its wall to the middle, so that quays block many straight routes
_QUAY_HALF_WIDTHS = (6.0, 14.0)  # m
_OBSTACLE_HALF_LENGTHS = (5.0, 20.0)  # m
_OBSTACLE_HALF_WIDTHS = (4.0, 8.0)  # m
_LOOP_HALF_LENGTHS = (40.0, 110.0)  # m
_LOOP_HALF_WIDTH = 12.0  # m; narrow, so that a ship goes up and down a lane

_GAP = 30.0  # m of water between fixed things, so that every goal can be reached
_MIN_TRIP = 150.0  # m in a straight line from the start to the goal
_FIXED_CLEARANCE = 20.0  # m from the start and from the goal to anything fixed
_SHIP_CLEARANCE = 40.0  # m from the start to any ship, as a vessel at rest needs time to get out of the way

_QUAY_SEGMENTS = 8  # a quay's clearance is checked at the ends of this many pieces of its centre line
_LOOP_POINTS = 32  # and a loop's at this many points round it
_BOX_ATTEMPTS = 40  # after these, a quay or an obstacle is left out
_LOOP_ATTEMPTS = 200  # a loop needs a long stretch of clear water, so it gets more
_TRIP_ATTEMPTS = 100_000
_ATTEMPTS_BEFORE_RELAXING = 2000  # a trip's distances shrink after each so many; only a crowded protocol needs that

# The counters of an episode's substreams.
_BASIN, _NEXT_ATTEMPT, _GOAL = range(3)


class Ports(NamedTuple):
    """Each array has an entry for each port."""

    boxes: Array
    loops: Array
    starts: Array  # x and y
    start_yaws: Array
    goals: Array  # x and y


def draw_ports(protocol: PortProtocol, keys: rng.Keys) -> Ports:
    count = len(keys)
    ports = Ports(
        boxes=np.zeros((count, BOX_COUNT, BOX_SIZE)),
        loops=np.zeros((count, MAX_SHIPS, LOOP_SIZE)),
        starts=np.zeros((count, 2)),
        start_yaws=np.zeros(count),
        goals=np.zeros((count, 2)),
    )
    spans = [protocol.side, protocol.quays, protocol.obstacles, protocol.ships, protocol.ship_speed]
    _draw_ports(*ports, keys, *np.array(spans, dtype=float))
    return ports


@jitable
def _between(stream: np.uint64, index: int, span: Row) -> float:
    return rng.uniform(stream, index, span[0], span[1])


@jitable
def _integer_between(stream: np.uint64, index: int, span: Row) -> int:
    """Both ends are included."""
    almost_one = 0.999999
    return int(rng.uniform(stream, index, span[0], span[1] + almost_one))


@jitable
def _next_attempt(stream: np.uint64) -> np.uint64:
    return rng.substream(stream, rng.PORT, _NEXT_ATTEMPT)


@jitable
def _random_pose(stream: np.uint64, east: float, north: float) -> tuple[float, float, float]:
    """A point in the basin and an angle, from samples 0 to 2."""
    x = rng.uniform(stream, 0, -east, east)
    y = rng.uniform(stream, 1, -north, north)
    angle = rng.uniform(stream, 2, -math.pi, math.pi)
    return x, y, angle


@jitable
def _add_walls(boxes: Rows, east: float, north: float) -> None:
    """They run anticlockwise, so the basin is on the left of each, and they overlap at the corners."""
    half_width = _WALL_HALF_WIDTH
    overlap = 2 * half_width
    set_box(boxes[SOUTH_WALL], 0.0, -north - half_width, 1.0, 0.0, east + overlap, half_width)
    set_box(boxes[EAST_WALL], east + half_width, 0.0, 0.0, 1.0, north + overlap, half_width)
    set_box(boxes[NORTH_WALL], 0.0, north + half_width, -1.0, 0.0, east + overlap, half_width)
    set_box(boxes[WEST_WALL], -east - half_width, 0.0, 0.0, -1.0, north + overlap, half_width)


@jitable
def _try_quay(boxes: Rows, row: int, stream: np.uint64, east: float, north: float) -> bool:
    """A quay juts into the basin, square to a wall."""
    wall = int(rng.uniform(stream, 0, 0.0, 4.0))
    cos, sin = -boxes[wall, SIN], boxes[wall, COS]
    if wall in (SOUTH_WALL, NORTH_WALL):
        to_middle, half_wall = north, east
    else:
        to_middle, half_wall = east, north
    length = to_middle * _between(stream, 1, _QUAY_LENGTHS)
    half_width = _between(stream, 2, _QUAY_HALF_WIDTHS)
    along_wall = rng.uniform(stream, 3, -1.0, 1.0) * (half_wall - half_width - _GAP)
    root_x = along_wall * sin - to_middle * cos
    root_y = -along_wall * cos - to_middle * sin

    for point in range(_QUAY_SEGMENTS + 1):
        x = root_x + cos * length * point / _QUAY_SEGMENTS
        y = root_y + sin * length * point / _QUAY_SEGMENTS
        if clearance(boxes, QUAYS, row, x, y) < half_width + _GAP:
            return False
    set_box(boxes[row], root_x + cos * length / 2, root_y + sin * length / 2, cos, sin, length / 2, half_width)
    return True


@jitable
def _try_obstacle(boxes: Rows, row: int, stream: np.uint64, east: float, north: float) -> bool:
    x, y, angle = _random_pose(stream, east, north)
    half_length = _between(stream, 3, _OBSTACLE_HALF_LENGTHS)
    half_width = _between(stream, 4, _OBSTACLE_HALF_WIDTHS)
    if clearance(boxes, 0, row, x, y) < math.hypot(half_length, half_width) + _GAP:
        return False
    set_box(boxes[row], x, y, math.cos(angle), math.sin(angle), half_length, half_width)
    return True


@jitable
def _try_loop(boxes: Rows, loop: Row, stream: np.uint64, east: float, north: float, speeds: Row) -> bool:
    x, y, angle = _random_pose(stream, east, north)
    half_length = _between(stream, 3, _LOOP_HALF_LENGTHS)
    set_box(loop, x, y, math.cos(angle), math.sin(angle), half_length, _LOOP_HALF_WIDTH)
    for point in range(_LOOP_POINTS):
        x, y, _, _ = point_on_loop(loop, point * 2 * math.pi / _LOOP_POINTS)
        if abs(x) > east or abs(y) > north or clearance(boxes, 0, SHIPS, x, y) < SHIP_HALF_LENGTH:
            loop[HALF_LENGTH] = 0.0  # which marks the row as unused
            return False
    loop[LOOP_RATE] = _between(stream, 4, speeds) / loop[HALF_LENGTH]
    loop[LOOP_PHASE] = rng.uniform(stream, 5, -math.pi, math.pi)
    return True


@jitable
def _draw_trip(boxes: Rows, start: Row, goal: Row, stream: np.uint64, east: float, north: float) -> float:
    """Fill in `start` and `goal`, and return the yaw at the start."""
    yaw = 0.0
    for attempt in range(_TRIP_ATTEMPTS):
        stream = _next_attempt(stream)
        start_x, start_y, yaw = _random_pose(stream, east, north)
        goal_x, goal_y, _ = _random_pose(rng.substream(stream, rng.PORT, _GOAL), east, north)
        start[0], start[1] = start_x, start_y
        goal[0], goal[1] = goal_x, goal_y
        strictness = 1.0 / (1 + attempt // _ATTEMPTS_BEFORE_RELAXING)
        if (
            math.hypot(goal_x - start_x, goal_y - start_y) > strictness * _MIN_TRIP
            and clearance(boxes, 0, SHIPS, start_x, start_y) > strictness * _FIXED_CLEARANCE
            and clearance(boxes, 0, SHIPS, goal_x, goal_y) > strictness * _FIXED_CLEARANCE
            and clearance(boxes, SHIPS, BOX_COUNT, start_x, start_y) > strictness * _SHIP_CLEARANCE
        ):
            break
    return yaw


@kernel(outputs=5, on_board=False)
def _draw_ports(
    ports: Rows,
    loops: Rows,
    starts: Rows,
    start_yaws: Row,
    goals: Rows,
    keys: Row,
    sides: Row,
    quay_counts: Row,
    obstacle_counts: Row,
    ship_counts: Row,
    ship_speeds: Row,
) -> None:
    for i in range(len(ports)):
        boxes = ports[i]
        stream = rng.substream(keys[i], rng.PORT, _BASIN)
        east = _between(stream, 0, sides) / 2
        north = _between(stream, 1, sides) / 2
        quays = _integer_between(stream, 2, quay_counts)
        obstacles = _integer_between(stream, 3, obstacle_counts)
        ships = _integer_between(stream, 4, ship_counts)

        _add_walls(boxes, east, north)
        for row in range(QUAYS, QUAYS + quays):
            for _ in range(_BOX_ATTEMPTS):
                stream = _next_attempt(stream)
                if _try_quay(boxes, row, stream, east, north):
                    break
        for row in range(OBSTACLES, OBSTACLES + obstacles):
            for _ in range(_BOX_ATTEMPTS):
                stream = _next_attempt(stream)
                if _try_obstacle(boxes, row, stream, east, north):
                    break
        for ship in range(ships):
            for _ in range(_LOOP_ATTEMPTS):
                stream = _next_attempt(stream)
                if _try_loop(boxes, loops[i, ship], stream, east, north, ship_speeds):
                    break
        move_ships(boxes, loops[i], 0.0)
        start_yaws[i] = _draw_trip(boxes, starts[i], goals[i], stream, east, north)
