"""What the monitors read from an estimate."""

import math
from typing import NamedTuple

from auv_core import frames
from auv_core.frames import Vec
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY


class Motion(NamedTuple):
    position: Vec
    velocity: Vec  # m/s over the ground, in the world frame
    rate: float  # rad/s about any axis
    tilt: float  # rad from upright

    @classmethod
    def of(cls, estimate: list[float]) -> "Motion":
        attitude = frames.quat_at(estimate, ATTITUDE)
        _, _, upright = frames.to_body(attitude, frames.UP)
        return cls(
            position=frames.vec_at(estimate, POSITION),
            velocity=frames.to_world(attitude, frames.vec_at(estimate, VELOCITY)),
            rate=frames.norm(frames.vec_at(estimate, RATE)),
            tilt=math.acos(frames.clamp(upright, 1.0)),
        )

    def speed_towards(self, point: Vec) -> float:
        offset = frames.sub(point, self.position)
        distance = frames.norm(offset)
        return frames.dot(self.velocity, offset) / distance if distance else 0.0
