"""Random ports. Everything solid is a box; ships go round fixed loops and give way to nobody."""

import math

import numpy as np

from auv_core.arrays import Array
from auv_core.kernel import Row, Rows, jitable, kernel
from auv_sim import rng
from auv_sim.port.protocol import MAX_OBSTACLES, MAX_QUAYS, MAX_SHIPS, PortProtocol

# A box row: its centre, the direction of its length, and its half length and half width. An unused one is zeros.
X, Y, COS, SIN, HALF_LENGTH, HALF_WIDTH = range(6)
QUAYS = 4  # the basin's walls come first
OBSTACLES = QUAYS + MAX_QUAYS
SHIPS = OBSTACLES + MAX_OBSTACLES
BOXES = SHIPS + MAX_SHIPS

# A loop row is an ellipse, as the box round it, and then its rate and phase.
_RATE, _PHASE = 6, 7
LOOP_SIZE = 8

_GAP = 30.0  # m of water between fixed things, so that every goal can be reached
_BERTH = 20.0  # m from the start and the goal to anything fixed
_VOYAGE = 150.0  # m; the least straight distance between them
_SHIP = (10.0, 4.0)
_TRIES = 40


def draw_ports(protocol: PortProtocol, keys: rng.Keys) -> tuple[Array, Array, Array]:
    """For each key the boxes, the ships' loops, and x, y and yaw of the start followed by x and y of the goal."""
    count, p = len(keys), protocol
    boxes, loops, ends = np.zeros((count, BOXES, 6)), np.zeros((count, MAX_SHIPS, LOOP_SIZE)), np.zeros((count, 5))
    _draw(boxes, loops, ends, keys, np.array([p.side, p.quays, p.obstacles, p.ships, p.ship_speed], dtype=float))
    return boxes, loops, ends


@jitable
def clearance(boxes: Rows, first: int, end: int, x: float, y: float) -> float:
    """From a point to the nearest of those boxes; 0 inside one."""
    least = 1e18
    for k in range(first, end):
        if boxes[k, HALF_LENGTH] > 0.0:
            dx, dy, cos, sin = x - boxes[k, X], y - boxes[k, Y], boxes[k, COS], boxes[k, SIN]
            along = max(abs(dx * cos + dy * sin) - boxes[k, HALF_LENGTH], 0.0)
            across = max(abs(dy * cos - dx * sin) - boxes[k, HALF_WIDTH], 0.0)
            least = min(least, along * along + across * across)
    return math.sqrt(least)


@jitable
def move_ships(boxes: Rows, loops: Rows, time: float) -> None:
    for k in range(len(loops)):
        if loops[k, HALF_LENGTH] > 0.0:
            x, y, dx, dy = _on_loop(loops[k], loops[k, _PHASE] + loops[k, _RATE] * time)
            step = math.hypot(dx, dy)
            _put(boxes[SHIPS + k], x, y, dx / step, dy / step, _SHIP[0], _SHIP[1])


@jitable
def _on_loop(loop: Row, angle: float) -> tuple[float, float, float, float]:
    """The point at that angle, and its derivative."""
    a, b, cos, sin, c, s = loop[HALF_LENGTH], loop[HALF_WIDTH], loop[COS], loop[SIN], math.cos(angle), math.sin(angle)
    return (
        loop[X] + a * c * cos - b * s * sin, loop[Y] + a * c * sin + b * s * cos,
        -a * s * cos - b * c * sin, b * c * cos - a * s * sin,
    )  # fmt: skip


@jitable
def _put(box: Row, x: float, y: float, cos: float, sin: float, half_length: float, half_width: float) -> None:
    box[X], box[Y], box[COS], box[SIN], box[HALF_LENGTH], box[HALF_WIDTH] = x, y, cos, sin, half_length, half_width


@jitable
def _count(source: np.uint64, index: int, span: Row) -> int:
    return int(rng.uniform(source, index, span[0], span[1] + 0.999999))


@jitable
def _spot(source: np.uint64, east: float, north: float) -> tuple[float, float, float]:
    """A point in the basin, and an angle."""
    x, y = rng.uniform(source, 0, -east, east), rng.uniform(source, 1, -north, north)
    return x, y, rng.uniform(source, 2, -math.pi, math.pi)


@jitable
def _add_quay(boxes: Rows, k: int, source: np.uint64, east: float, north: float) -> bool:
    """Square to a wall, from which it juts."""
    wall = int(rng.uniform(source, 0, 0.0, 4.0))
    cos, sin = -boxes[wall, SIN], boxes[wall, COS]
    depth, breadth = (north, east) if wall % 2 == 0 else (east, north)
    length, half_width = depth * rng.uniform(source, 1, 0.3, 0.7), rng.uniform(source, 2, 6.0, 14.0)
    along = rng.uniform(source, 3, -1.0, 1.0) * (breadth - half_width - _GAP)
    x, y = along * sin - depth * cos, -along * cos - depth * sin
    for part in range(9):
        if clearance(boxes, QUAYS, k, x + cos * length * part / 8, y + sin * length * part / 8) < half_width + _GAP:
            return False
    _put(boxes[k], x + cos * length / 2, y + sin * length / 2, cos, sin, length / 2, half_width)
    return True


@jitable
def _add_obstacle(boxes: Rows, k: int, source: np.uint64, east: float, north: float) -> bool:
    x, y, angle = _spot(source, east, north)
    half_length, half_width = rng.uniform(source, 3, 5.0, 20.0), rng.uniform(source, 4, 4.0, 8.0)
    if clearance(boxes, 0, k, x, y) < math.hypot(half_length, half_width) + _GAP:
        return False
    _put(boxes[k], x, y, math.cos(angle), math.sin(angle), half_length, half_width)
    return True


@jitable
def _add_loop(boxes: Rows, loop: Row, source: np.uint64, east: float, north: float, speeds: Row) -> bool:
    x, y, angle = _spot(source, east, north)
    _put(loop, x, y, math.cos(angle), math.sin(angle), rng.uniform(source, 3, 40.0, 110.0), 12.0)
    for part in range(32):
        x, y, _, _ = _on_loop(loop, part * math.pi / 16)
        if abs(x) > east or abs(y) > north or clearance(boxes, 0, SHIPS, x, y) < _SHIP[0]:
            loop[HALF_LENGTH] = 0.0
            return False
    loop[_RATE] = rng.uniform(source, 4, speeds[0], speeds[1]) / loop[HALF_LENGTH]
    loop[_PHASE] = rng.uniform(source, 5, -math.pi, math.pi)
    return True


@kernel(outputs=3, on_board=False)
def _draw(ports: Rows, loops: Rows, ends: Rows, keys: Row, spans: Rows) -> None:
    for i in range(len(ports)):
        boxes, end, source = ports[i], ends[i], rng.stream(keys[i], rng.PORT, 0)
        east, north = (
            rng.uniform(source, 0, spans[0, 0], spans[0, 1]) / 2,
            rng.uniform(source, 1, spans[0, 0], spans[0, 1]) / 2,
        )
        _put(boxes[0], 0.0, -north - 10.0, 1.0, 0.0, east + 20.0, 10.0)
        _put(boxes[1], east + 10.0, 0.0, 0.0, 1.0, north + 20.0, 10.0)
        _put(boxes[2], 0.0, north + 10.0, -1.0, 0.0, east + 20.0, 10.0)
        _put(boxes[3], -east - 10.0, 0.0, 0.0, -1.0, north + 20.0, 10.0)
        quays, obstacles, ships = _count(source, 2, spans[1]), _count(source, 3, spans[2]), _count(source, 4, spans[3])
        for k in range(QUAYS, QUAYS + quays):
            for _ in range(_TRIES):
                source = rng.stream(source, rng.PORT, 1)
                if _add_quay(boxes, k, source, east, north):
                    break
        for k in range(OBSTACLES, OBSTACLES + obstacles):
            for _ in range(_TRIES):
                source = rng.stream(source, rng.PORT, 1)
                if _add_obstacle(boxes, k, source, east, north):
                    break
        for k in range(ships):
            for _ in range(5 * _TRIES):
                source = rng.stream(source, rng.PORT, 1)
                if _add_loop(boxes, loops[i, k], source, east, north, spans[4]):
                    break
        move_ships(boxes, loops[i], 0.0)
        for attempt in range(100_000):
            source = rng.stream(source, rng.PORT, 1)
            end[0], end[1], end[2] = _spot(source, east, north)
            end[3], end[4], _ = _spot(rng.stream(source, rng.PORT, 2), east, north)
            eased = 1.0 / (1 + attempt // 2000)  # only a crowded protocol of one's own comes to this
            if (
                math.hypot(end[3] - end[0], end[4] - end[1]) > eased * _VOYAGE
                and clearance(boxes, 0, SHIPS, end[0], end[1]) > eased * _BERTH
                and clearance(boxes, 0, SHIPS, end[3], end[4]) > eased * _BERTH
                and clearance(boxes, SHIPS, BOXES, end[0], end[1]) > eased * 2 * _BERTH
            ):
                break
