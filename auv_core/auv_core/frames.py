"""Vectors, quaternions and frames: ENU world, forward-left-up body, quaternions as x, y, z, w."""

import math

from auv_core.kernel import Row, jitable

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]

ZERO: Vec = (0.0, 0.0, 0.0)
UP: Vec = (0.0, 0.0, 1.0)


@jitable
def vec_at(row: Row, at: int) -> Vec:
    return (row[at], row[at + 1], row[at + 2])


@jitable
def quat_at(row: Row, at: int) -> Quat:
    return (row[at], row[at + 1], row[at + 2], row[at + 3])


@jitable
def set_vec(row: Row, at: int, v: Vec) -> None:
    row[at], row[at + 1], row[at + 2] = v


@jitable
def set_quat(row: Row, at: int, q: Quat) -> None:
    row[at], row[at + 1], row[at + 2], row[at + 3] = q


@jitable
def add(a: Vec, b: Vec) -> Vec:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@jitable
def add_scaled(a: Vec, b: Vec, weight: float) -> Vec:
    """a + weight * b."""
    return (a[0] + weight * b[0], a[1] + weight * b[1], a[2] + weight * b[2])


@jitable
def sub(a: Vec, b: Vec) -> Vec:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@jitable
def scale(a: Vec, factor: float) -> Vec:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


@jitable
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@jitable
def cross(a: Vec, b: Vec) -> Vec:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@jitable
def norm(a: Vec) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


@jitable
def limit_norm(a: Vec, most: float) -> Vec:
    """`a`, shortened to at most `most`."""
    length = norm(a)
    return scale(a, most / length) if length > most else a


@jitable
def to_world(q: Quat, v: Vec) -> Vec:
    x, y, z, w = q
    a, b, c = v
    tx, ty, tz = 2.0 * (y * c - z * b), 2.0 * (z * a - x * c), 2.0 * (x * b - y * a)
    return (a + w * tx + y * tz - z * ty, b + w * ty + z * tx - x * tz, c + w * tz + x * ty - y * tx)


@jitable
def to_body(q: Quat, v: Vec) -> Vec:
    return to_world((q[0], q[1], q[2], -q[3]), v)


@jitable
def quat_multiply(p: Quat, q: Quat) -> Quat:
    return (
        p[3] * q[0] + p[0] * q[3] + p[1] * q[2] - p[2] * q[1],
        p[3] * q[1] - p[0] * q[2] + p[1] * q[3] + p[2] * q[0],
        p[3] * q[2] + p[0] * q[1] - p[1] * q[0] + p[2] * q[3],
        p[3] * q[3] - p[0] * q[0] - p[1] * q[1] - p[2] * q[2],
    )


@jitable
def normalize(q: Quat) -> Quat:
    factor = 1.0 / math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    return (q[0] * factor, q[1] * factor, q[2] * factor, q[3] * factor)


@jitable
def rotate_by(q: Quat, angle: Vec) -> Quat:
    """`q` after a small rotation about its own axes, in radians."""
    half = 0.5 + dot(angle, angle) / 24.0  # tan(a / 2) / a, to third order
    return normalize(quat_multiply(q, (angle[0] * half, angle[1] * half, angle[2] * half, 1.0)))


@jitable
def rotation_between(p: Quat, q: Quat) -> Vec:
    """The shortest rotation from `p` to `q`, about the axes of `p`, in radians."""
    x, y, z, w = quat_multiply((p[0], p[1], p[2], -p[3]), q)
    sine = math.sqrt(x * x + y * y + z * z)
    factor = 2.0 * math.atan2(sine, abs(w)) / sine if sine > 1e-12 else 2.0
    return scale((x, y, z), factor if w >= 0.0 else -factor)


@jitable
def from_euler(roll: float, pitch: float, yaw: float) -> Quat:
    about_z = (0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))
    about_y = (0.0, math.sin(pitch / 2), 0.0, math.cos(pitch / 2))
    return quat_multiply(quat_multiply(about_z, about_y), (math.sin(roll / 2), 0.0, 0.0, math.cos(roll / 2)))


@jitable
def yaw_of(q: Quat) -> float:
    x, y, z, w = q
    return math.atan2(2.0 * (w * z + x * y), 1.0 - 2.0 * (y * y + z * z))


@jitable
def to_euler(q: Quat) -> Vec:
    up = to_body(q, UP)
    return (math.atan2(up[1], up[2]), math.asin(min(1.0, max(-1.0, -up[0]))), yaw_of(q))


@jitable
def wrap_angle(angle: float) -> float:
    """The same angle in [-pi, pi)."""
    return (angle + math.pi) % (2.0 * math.pi) - math.pi


def ned_to_enu(point: Vec) -> Vec:
    return (point[1], point[0], 0.0 - point[2])


def compass_to_enu(heading: float) -> float:
    """A heading clockwise from north as a yaw anticlockwise from east, in radians."""
    return wrap_angle(math.pi / 2 - heading)
