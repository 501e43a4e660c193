"""Judges a learned controller while it flies."""

import math

from auv_core import frames
from auv_core.arrays import Array
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.reference import Leg
from auv_core.state import ATTITUDE, POSITION, RATE, VELOCITY
from auv_core.vehicle.underwater import Vehicle


class EnvelopeMonitor:
    """Says when a learned controller is outside what it was trained for, shakes, or gets nowhere."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle
        self._scales = vehicle.scales.tolist()
        self.reset()

    def reset(self) -> None:
        self._target: frames.Vec | None = None
        self._closest = self._least_miss = math.inf
        self._stalled = self._reversals = self._rocking = self._last_rate = 0.0
        self._sides = [0.0] * self._vehicle.thrusters

    def envelope(self, estimate: list[float]) -> str:
        _, speed, time = self._scales
        tilt = math.acos(min(1.0, max(-1.0, frames.to_body(frames.quat_at(estimate, ATTITUDE), frames.UP)[2])))
        if tilt > math.radians(65):
            return f"left its envelope: tilted {math.degrees(tilt):.0f} degrees"
        if (moving := frames.norm(frames.vec_at(estimate, VELOCITY))) > 1.2 * speed + max(1.0, 0.6 * speed):
            return f"left its envelope: moving at {moving:.1f} m/s"
        if (turning := frames.norm(frames.vec_at(estimate, RATE))) > 4.0 / time:
            return f"left its envelope: turning at {turning:.1f} rad/s"
        return ""

    def conduct(self, estimate: list[float], leg: Leg, thrust: Array, dt: float) -> str:
        """Call only while this controller is the one flying."""
        return self._oscillation(estimate, thrust, dt) or self._progress(frames.vec_at(estimate, POSITION), leg, dt)

    def _oscillation(self, estimate: list[float], thrust: Array, dt: float) -> str:
        time = self._scales[2]
        flips = 0
        for index, share in enumerate(self._vehicle.fraction(thrust).tolist()):
            if abs(share) > 0.4:
                flips = max(flips, int(share * self._sides[index] < 0))
                self._sides[index] = share
        fade = math.exp(-dt / (5 * time))
        self._reversals = self._reversals * fade + flips
        rate = frames.norm(frames.vec_at(estimate, RATE)) * time
        self._rocking = self._rocking * fade + (1 - fade) * rate
        if self._reversals > 10:
            return "oscillates: strong thrust keeps reversing"
        return "oscillates: the vehicle keeps rocking or spinning" if self._rocking > 0.9 else ""

    def _progress(self, position: frames.Vec, leg: Leg, dt: float) -> str:
        length, speed, time = self._scales
        distance = math.dist(position, leg.end)
        miss = frames.norm(line_of_sight(position, [*leg.start, *leg.end, leg.speed, leg.end_speed], self._scales)[1])
        if leg.end != self._target:
            self._target, self._closest, self._least_miss, self._stalled = leg.end, distance, miss, 0.0
        self._least_miss = min(self._least_miss, miss)
        if miss > self._least_miss + 2.5 * length:
            return f"left its envelope: {miss:.1f} m off the leg"
        arrived = distance < (0.4 * length if leg.start == leg.end else 0.6 * self._vehicle.waypoint_radius)
        if arrived or distance < self._closest - 1.5 * time * min(leg.speed, 0.2 * speed):
            self._closest, self._stalled = distance, 0.0
        self._stalled += dt
        if self._stalled > max(15 * time, 12.0):
            return f"makes no progress: still {distance:.1f} m from its goal"
        return ""
