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
    body_rates: Vec  # rad/s about each of the body's axes

    @classmethod
    def of(cls, estimate: list[float], ignore_turning: bool = False) -> "Motion":
        attitude = frames.quat_at(estimate, ATTITUDE)
        body_rates = frames.vec_at(estimate, RATE)
        east, north, turning = frames.to_world(attitude, body_rates)
        return cls(
            position=frames.vec_at(estimate, POSITION),
            velocity=frames.to_world(attitude, frames.vec_at(estimate, VELOCITY)),
            rate=math.hypot(east, north, 0.0 if ignore_turning else turning),
            tilt=frames.tilt_of(attitude),
            body_rates=body_rates,
        )

    def speed_towards(self, point: Vec) -> float:
        offset = frames.sub(point, self.position)
        distance = frames.norm(offset)
        return frames.dot(self.velocity, offset) / distance if distance else 0.0
