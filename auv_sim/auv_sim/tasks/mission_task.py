"""The task that the shipped policies are trained on."""

import math

import numpy as np

from auv_core.arrays import Array, Mask
from auv_core.guidance.line_of_sight import FLAT_OUT
from auv_core.guidance.reference import END, HEADING, START
from auv_sim import rng
from auv_sim.tasks import episodes
from auv_sim.tasks.episodes import Ending
from auv_sim.tasks.waypoint_task import WaypointTask


class MissionTask(WaypointTask):
    """Everything that a mission asks for: legs at any speed, corners, stops, headings and holds.

    An episode is one leg. The next begins where and as the last ended, until the protocol's
    duration is up or the vehicle is lost.
    """

    def reset(self, seed: int) -> None:
        self._leg_ends = np.zeros(len(self.reference))
        self._spent = np.ones(len(self.reference), dtype=bool)
        super().reset(seed)

    def _score(self) -> None:
        # A policy is judged by where navigation says it is, as it cannot know better.
        believed = self.world.state.copy()
        believed[:, :3] += self.world.sensors.position_error
        reference = self.reference.copy()
        reference[:, HEADING] -= self.world.sensors.heading_bias
        episodes.score(self.scores, believed, reference, self.world.current, self.vehicle.scales)

    def _endings(self) -> Array:
        time, length = self.world.time, self.vehicle.length_scale
        lost = (self.scores[:, episodes.CROSS_TRACK_ERROR] > 3 * length) | (self.scores[:, episodes.TILT] > 1.5)
        self._spent = lost | (time >= self.world.protocol.duration)
        is_leg = self.reference[:, START] != self.reference[:, END]
        arrived = is_leg & (self.scores[:, episodes.DISTANCE] < 0.12 * length)
        return np.where(arrived, Ending.SUCCESS, (lost | (time >= self._leg_ends)) * Ending.TIMEOUT)

    def _begin(self, rows: Mask) -> None:
        length, top, time = self.vehicle.scales
        if (fresh := rows & self._spent).any():
            self._launch(fresh, self._keys.take(fresh), np.array([0.0, 0.0, -200.0 * length]))
        u = rng.uniforms(self._keys.take(rows), rng.LEG, 14).T
        hold, flat_out = u[0] < 0.25, u[1] < 0.3
        azimuth, rise = 2 * math.pi * u[2], (2 * u[3] - 1) * np.where(u[4] < 0.3, 0.2, 1.0)
        level = np.sqrt(1 - rise * rise)
        direction = np.column_stack([level * np.cos(azimuth), level * np.sin(azimuth), rise])
        speed = top * np.where(flat_out & ~hold, FLAT_OUT, 0.08 + 0.67 * u[5])
        extent = np.where(hold, 0.0, 0.3 * length + 12 * time * np.minimum(speed, top) * u[6])
        state = self.world.state[rows]
        start = state[:, :3] + self.world.sensors.position_error[rows]
        start += (u[7:10].T - 0.5) * (length * u[10] ** 3)[:, None]
        turned = episodes.headings(state) + math.pi * (2 * u[11] - 1) ** 3
        heading = np.where(hold | (u[12] < 0.15), turned, np.where(u[12] < 0.3, azimuth, math.nan))
        end_speed = np.where(hold, 0.0, speed * np.clip(3 * u[13] - 0.9, 0.0, 1.0))
        end = start + extent[:, None] * direction
        self.reference[rows] = np.column_stack([start, end, speed, end_speed, heading, np.zeros_like(speed)])
        self._leg_ends[rows] = self.world.time[rows] + 11 * time
