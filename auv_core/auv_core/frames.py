"""Vectors, quaternions and frames, on plain tuples so that kernels can use them.

The world frame is east-north-up (ENU) and the body frame is forward-left-up, as in REP 103. An attitude is a unit
quaternion x, y, z, w that rotates the body frame into the world frame. Angles are in radians.
"""

import math

from auv_core.kernel import Row, jitable

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]

ZERO: Vec = (0.0, 0.0, 0.0)
UP: Vec = (0.0, 0.0, 1.0)

_TINY_SINE = 1e-12  # below this, angle / sin(angle) is taken as 1, to avoid 0 / 0


@jitable
def vec_at(row: Row, offset: int) -> Vec:
    return (row[offset], row[offset + 1], row[offset + 2])


@jitable
def quat_at(row: Row, offset: int) -> Quat:
    return (row[offset], row[offset + 1], row[offset + 2], row[offset + 3])


@jitable
def set_vec(row: Row, offset: int, v: Vec) -> None:
    row[offset], row[offset + 1], row[offset + 2] = v


@jitable
def set_quat(row: Row, offset: int, q: Quat) -> None:
    row[offset], row[offset + 1], row[offset + 2], row[offset + 3] = q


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
def clamp(value: float, limit: float) -> float:
    """`value`, kept between -`limit` and `limit`."""
    return min(limit, max(-limit, value))


@jitable
def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, rising in a straight line to 1 at `high`."""
    return min(1.0, max(0.0, (value - low) / (high - low)))


@jitable
def limit_norm(a: Vec, limit: float) -> Vec:
    """`a`, shortened if it is longer than `limit`."""
    length = norm(a)
    return scale(a, limit / length) if length > limit else a


@jitable
def to_world(q: Quat, v: Vec) -> Vec:
    """R(q) v: a body-frame vector in the world frame."""
    # With u the vector part of q and t = 2 u x v, this is v + w t + u x t.
    x, y, z, w = q
    vx, vy, vz = v
    tx, ty, tz = 2.0 * (y * vz - z * vy), 2.0 * (z * vx - x * vz), 2.0 * (x * vy - y * vx)
    return (vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx)


@jitable
def to_body(q: Quat, v: Vec) -> Vec:
    """R(q)^T v: a world-frame vector in the body frame."""
    # Negating w gives the negative of the conjugate, which is the same rotation as the conjugate.
    return to_world((q[0], q[1], q[2], -q[3]), v)


@jitable
def quat_multiply(p: Quat, q: Quat) -> Quat:
    """The Hamilton product p q."""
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
    factor = 0.5 + dot(angle, angle) / 24.0  # the Taylor series of tan(a / 2) / a, where a is the angle's size
    return normalize(quat_multiply(q, (angle[0] * factor, angle[1] * factor, angle[2] * factor, 1.0)))


@jitable
def rotation_between(p: Quat, q: Quat) -> Vec:
    """The shortest rotation from `p` to `q`, about the axes of `p`, in radians."""
    x, y, z, w = quat_multiply((p[0], p[1], p[2], -p[3]), q)
    sine = math.sqrt(x * x + y * y + z * z)
    factor = 2.0 * math.atan2(sine, abs(w)) / sine if sine > _TINY_SINE else 2.0
    return scale((x, y, z), factor if w >= 0.0 else -factor)


@jitable
def from_euler(roll: float, pitch: float, yaw: float) -> Quat:
    """The attitude after turning by `yaw`, then `pitch`, then `roll`, each about the body's own axis."""
    about_z = (0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))
    about_y = (0.0, math.sin(pitch / 2), 0.0, math.cos(pitch / 2))
    about_x = (math.sin(roll / 2), 0.0, 0.0, math.cos(roll / 2))
    return quat_multiply(quat_multiply(about_z, about_y), about_x)


@jitable
def yaw_of(q: Quat) -> float:
    """The heading, anticlockwise from east."""
    x, y, z, w = q
    return math.atan2(2.0 * (w * z + x * y), 1.0 - 2.0 * (y * y + z * z))


@jitable
def tilt_of(q: Quat) -> float:
    """The angle between the body's vertical and the world's."""
    x, y, _, _ = q
    return math.acos(clamp(1.0 - 2.0 * (x * x + y * y), 1.0))


@jitable
def tilt_ahead(q: Quat, rate: Vec, seconds: float) -> float:
    """The tilt after `seconds` at that body-frame `rate`, or the present tilt if that is larger."""
    return max(tilt_of(q), tilt_of(rotate_by(q, scale(rate, seconds))))


@jitable
def to_euler(q: Quat) -> Vec:
    """Roll, pitch and yaw, as `from_euler` takes them. A positive pitch is nose down."""
    up = to_body(q, UP)
    roll = math.atan2(up[1], up[2])
    pitch = math.asin(clamp(-up[0], 1.0))
    return (roll, pitch, yaw_of(q))


@jitable
def wrap_angle(angle: float) -> float:
    """The same angle in [-pi, pi)."""
    return (angle + math.pi) % (2.0 * math.pi) - math.pi


def ned_to_enu(point: Vec) -> Vec:
    north, east, down = point
    return (east, north, 0.0 - down)  # a plain minus would turn a depth of 0 into -0.0


def compass_to_enu(heading: float) -> float:
    """A heading clockwise from north as a yaw anticlockwise from east, in radians."""
    return wrap_angle(math.pi / 2 - heading)
