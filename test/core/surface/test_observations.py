"""Stored policies depend on each term's definition, so the expected values here are written out in full."""

import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.errors import InputError
from auv_core.surface.observations import FEATURES, RESPONSE, VesselObservations
from auv_core.surface.vessel import RUDDER_UNIT
from auv_core.vehicle.loading import load_any_vehicle

VESSEL = load_any_vehicle("port-vessel")
MAX_RANGE = 140.0
GOAL = np.array([[-30.0, 40.0]])  # 40 m ahead and 30 m to the left


def facing_north(speed=0.0, yaw_rate=0.0):
    return np.array([[*frames.ZERO, *frames.from_euler(0, 0, math.pi / 2), speed, 0, 0, 0, 0, yaw_rate]])


def test_each_term_keeps_its_definition():
    ranges = np.full((1, VESSEL.rays), math.inf)
    ranges[0, :2] = (0.0, 60.0)
    observation = VesselObservations(VESSEL, 1, FEATURES, MAX_RANGE)(facing_north(7.5, -0.375), GOAL, ranges)[0]
    goal_ahead = [2 * 0.8, 2 * 0.6, 50 / 100 - 2, 4 * math.exp(-50 / 40)]
    motion = [3.6, -3.6]  # both are 4.5 before saturation
    nearness = [3.0, 0.0, *np.full(VESSEL.rays - 2, -0.5)]
    assert observation == pytest.approx([*goal_ahead, *motion, *nearness], abs=1e-6)


def test_the_response_is_the_measured_acceleration_over_the_files_until_it_is_reset():
    observations = VesselObservations(VESSEL, 1, (*FEATURES, RESPONSE), MAX_RANGE)
    state = facing_north(speed=2 * VESSEL.max_thrust / VESSEL.mass, yaw_rate=0.5 * VESSEL.turn_rate * RUDDER_UNIT)

    def response():
        return np.exp(observations(state, GOAL, np.ones((1, VESSEL.rays)))[0, -2:])

    observations.update_response(state, VESSEL.forward_limit[None], 1.0)
    assert response() == pytest.approx([2.0, 0.5], rel=1e-3)
    observations.reset(np.array([True]))
    assert response() == pytest.approx([1.0, 1.0])


def test_other_features_are_refused():
    with pytest.raises(InputError, match="a vessel's are goal_ahead, way, nearness"):
        VesselObservations(VESSEL, 1, ["nearness"], MAX_RANGE)
