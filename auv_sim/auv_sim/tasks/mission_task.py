"""The task that the shipped policies are trained on.

L, V and T are the vehicle's length, speed and time scales. The probabilities below were tuned: each trades practice at
one kind of leg against the others.
"""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.guidance.line_of_sight import FLAT_OUT
from auv_core.guidance.reference import HEADING, ends_of, pack_references, starts_of
from auv_core.state import POSITION
from auv_core.vehicle.underwater import Vehicle
from auv_sim import rng
from auv_sim.tasks import episodes
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.waypoint_task import WaypointTask

_START_DEPTH = 200.0  # L; so deep that no run of legs comes to the surface
_ARRIVAL_RADIUS = 0.12  # L; tight, so that a policy learns to go all the way in
_LEG_TIMEOUT = 11  # T; the next leg begins then, wherever the vehicle is, as when a mission is changed
_LOST_DISTANCE = 3  # L off the leg; there is little to learn further out, so the vehicle is reset
_LOST_TILT = 1.5  # rad; and so is one that lies on its side

_HOLD_PROBABILITY = 0.25
_FLAT_OUT_PROBABILITY = 0.3  # of the other legs
_SHALLOW_PROBABILITY = 0.3  # of a nearly level leg, as most real legs are; the others point anywhere
_SHALLOW_RISE = 0.2  # the most that a nearly level leg rises or falls, for each metre of its length
_LOWEST_SPEED = 0.08  # V
_SPEED_RANGE = 0.67  # V; a leg that is not flat out is thus at up to 0.75 V, which leaves thrust for a current
_SHORTEST_LEG = 0.3  # L; more than the arrival radius
_LONGEST_LEG = 12  # T at the leg's speed; a little more than the timeout, so that some legs are cut short
_TURN_PROBABILITY = 0.15  # of a leg with a heading that has nothing to do with its direction; every hold has one
_HEADING_PROBABILITY = 0.3  # of a leg with any heading; the others of these face along the leg
# The end speed is the leg's speed times clip(slope u - offset, 0, 1), for u from U(0, 1). So 30% of the legs end in a
# stop, a third slow down as for a corner, and the rest are flown through.
_END_SPEED_SLOPE = 3
_END_SPEED_OFFSET = 0.9


class MissionTask(WaypointTask):
    """Everything that a mission asks for: legs at any speed, corners, stops, headings and holds.

    An episode is one leg. The next begins where and as the last ended, until the protocol's
    duration is up or the vehicle is lost.
    """

    def reset(self, seed: int) -> None:
        count = len(self.reference)
        self._leg_deadlines = np.zeros(count)  # in the world's time
        self._needs_reset = np.ones(count, dtype=bool)  # whether a vehicle's next leg begins from rest
        super().reset(seed)

    def _score(self) -> None:
        # A policy is judged by where navigation says it is, as it cannot know better.
        believed_state = self.world.state.copy()
        believed_state[:, POSITION : POSITION + 3] += self.world.sensors.position_error
        reference = self.reference.copy()
        reference[:, HEADING] -= self.world.sensors.heading_bias
        episodes.score(self.scores, believed_state, reference, self.world.current, self.vehicle.scales)

    def _endings(self) -> Array:
        time = self.world.time
        length_scale = self.vehicle.length_scale
        strayed = self.scores[:, episodes.CROSS_TRACK_ERROR] > _LOST_DISTANCE * length_scale
        lost = strayed | (self.scores[:, episodes.TILT] > _LOST_TILT)
        self._needs_reset = lost | (time >= self.world.protocol.duration)

        # A random leg never runs exactly across the x axis, so comparing x is enough to tell it from a hold.
        is_hold = starts_of(self.reference)[:, 0] == ends_of(self.reference)[:, 0]
        arrived = ~is_hold & (self.scores[:, episodes.DISTANCE] < _ARRIVAL_RADIUS * length_scale)
        ending = np.full(len(time), int(Ending.RUNNING))
        ending[lost | (time >= self._leg_deadlines)] = Ending.TIMEOUT
        ending[arrived] = Ending.SUCCESS
        return ending

    def _begin_episodes(self, rows: Mask) -> None:
        from_rest = rows & self._needs_reset
        if from_rest.any():
            start = np.array([0.0, 0.0, -_START_DEPTH * self.vehicle.length_scale])
            self._reset_vehicles(from_rest, self._keys.take(from_rest), start)

        state = self.world.state[rows]
        believed_position = state[:, POSITION : POSITION + 3] + self.world.sensors.position_error[rows]
        self.reference[rows] = draw_legs(
            self.vehicle, self._keys.take(rows), believed_position, episodes.headings(state)
        )
        self._leg_deadlines[rows] = self.world.time[rows] + _LEG_TIMEOUT * self.vehicle.time_scale


def draw_legs(vehicle: Vehicle, keys: rng.Keys, position: Array, yaw: Array) -> Array:
    """For each key, the reference row of a random leg or hold that begins near that position."""
    length_scale, speed_scale, time_scale = vehicle.scales
    sampler = rng.Sampler(keys, rng.LEG)
    is_hold = sampler.chance(_HOLD_PROBABILITY)
    is_flat_out = sampler.chance(_FLAT_OUT_PROBABILITY) & ~is_hold

    azimuth = sampler.between((0, 2 * math.pi))
    rise = sampler.between((-1, 1))  # uniform in this is uniform over the sphere
    rise[sampler.chance(_SHALLOW_PROBABILITY)] *= _SHALLOW_RISE
    run = np.sqrt(1 - rise * rise)
    direction = np.column_stack([run * np.cos(azimuth), run * np.sin(azimuth), rise])

    cruise_speed = _LOWEST_SPEED + _SPEED_RANGE * sampler.unit()
    speed = speed_scale * np.where(is_flat_out, FLAT_OUT, cruise_speed)
    length_range = _LONGEST_LEG * time_scale * np.minimum(speed, speed_scale)
    length = np.where(is_hold, 0.0, _SHORTEST_LEG * length_scale + length_range * sampler.unit())

    # Cubing makes most offsets from the leg, and most turns, small, as they are in a mission.
    offset_direction = sampler.units(3) - 0.5
    offset_size = length_scale * sampler.unit() ** 3
    start = position + offset_direction * offset_size[:, None]
    turn = math.pi * sampler.between((-1, 1)) ** 3

    heading_choice = sampler.unit()
    heading = np.where(heading_choice < _HEADING_PROBABILITY, azimuth, math.nan)
    heading = np.where(is_hold | (heading_choice < _TURN_PROBABILITY), yaw + turn, heading)

    end_fraction = np.clip(_END_SPEED_SLOPE * sampler.unit() - _END_SPEED_OFFSET, 0.0, 1.0)
    end_speed = np.where(is_hold, 0.0, speed * end_fraction)
    return pack_references(start, start + length[:, None] * direction, speed, end_speed, heading)
