"""How a port is stored, and its geometry. Everything solid is a box; ships go round fixed loops and never give way."""

import math

from auv_core.kernel import Row, Rows, jitable
from auv_sim.port.protocol import MAX_OBSTACLES, MAX_QUAYS, MAX_SHIPS

# A box row: its centre, the direction of its length, and its half length and half width. An unused one is zeros.
X, Y, COS, SIN, HALF_LENGTH, HALF_WIDTH = range(6)
BOX_SIZE = 6

# A port is an array of box rows. The basin's walls come first, and each other kind begins at the row of its name.
SOUTH_WALL, EAST_WALL, NORTH_WALL, WEST_WALL = range(4)
QUAYS = 4
OBSTACLES = QUAYS + MAX_QUAYS
SHIPS = OBSTACLES + MAX_OBSTACLES
BOX_COUNT = SHIPS + MAX_SHIPS

# A loop row is a ship's path: an ellipse, stored as the box round it, and then these.
LOOP_RATE = 6  # rad/s round the ellipse
LOOP_PHASE = 7  # rad at time 0
LOOP_SIZE = 8

SHIP_HALF_LENGTH = 10.0  # m
SHIP_HALF_WIDTH = 4.0  # m

_FAR_SQUARED = 1e18  # m^2; the squared clearance when there is no box at all


@jitable
def set_box(box: Row, x: float, y: float, cos: float, sin: float, half_length: float, half_width: float) -> None:
    box[X], box[Y] = x, y
    box[COS], box[SIN] = cos, sin
    box[HALF_LENGTH], box[HALF_WIDTH] = half_length, half_width


@jitable
def clearance(boxes: Rows, first: int, end: int, x: float, y: float) -> float:
    """The distance from a point to the nearest of `boxes[first:end]`; 0 inside one."""
    least_squared = _FAR_SQUARED
    for k in range(first, end):
        if boxes[k, HALF_LENGTH] > 0.0:
            dx, dy = x - boxes[k, X], y - boxes[k, Y]
            cos, sin = boxes[k, COS], boxes[k, SIN]
            along = max(abs(dx * cos + dy * sin) - boxes[k, HALF_LENGTH], 0.0)
            across = max(abs(dy * cos - dx * sin) - boxes[k, HALF_WIDTH], 0.0)
            least_squared = min(least_squared, along * along + across * across)
    return math.sqrt(least_squared)


@jitable
def point_on_loop(loop: Row, angle: float) -> tuple[float, float, float, float]:
    """x and y at that angle round the ellipse, and their derivatives by the angle."""
    a, b = loop[HALF_LENGTH], loop[HALF_WIDTH]
    axis_cos, axis_sin = loop[COS], loop[SIN]
    cos, sin = math.cos(angle), math.sin(angle)
    x = loop[X] + a * cos * axis_cos - b * sin * axis_sin
    y = loop[Y] + a * cos * axis_sin + b * sin * axis_cos
    dx = -a * sin * axis_cos - b * cos * axis_sin
    dy = b * cos * axis_cos - a * sin * axis_sin
    return x, y, dx, dy


@jitable
def move_ships(boxes: Rows, loops: Rows, time: float) -> None:
    """Put each ship's box where its loop has it at that time, heading along the loop."""
    for k in range(len(loops)):
        if loops[k, HALF_LENGTH] > 0.0:
            x, y, dx, dy = point_on_loop(loops[k], loops[k, LOOP_PHASE] + loops[k, LOOP_RATE] * time)
            norm = math.hypot(dx, dy)
            set_box(boxes[SHIPS + k], x, y, dx / norm, dy / norm, SHIP_HALF_LENGTH, SHIP_HALF_WIDTH)
