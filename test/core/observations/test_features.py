"""Stored policies depend on each term's definition, so the expected values here are written out in full."""

import math

import numpy as np
import pytest

import auv_sim.jit  # noqa: F401 - compiles the kernels for a batch
from auv_core import frames
from auv_core.errors import InputError
from auv_core.guidance.reference import Leg
from auv_core.observations import sola
from auv_core.observations.builder import DEFAULT_FEATURES, NOISE, Features

SCALES = np.array([2.0, 1.0, 4.0])  # L, V and T

# The vehicle faces north, 0.3 m to the right of a long leg that runs north. The leg's heading is 0.6 rad to its left.
LEG = Leg((0.0, 0.0, -20.0), (0.0, 100.0, -20.0), speed=0.08, heading=math.pi / 2 + 0.6)
# The look-ahead is 0.4 m, so guidance asks for 0.08 m/s along (0.8, 0.6, 0) in the body frame.
DIRECTION = np.array([0.8, 0.6, 0.0])


def estimate(pitch=0.0):
    position, attitude = (0.3, 10.0, -20.0), frames.from_euler(0.0, pitch, math.pi / 2)
    velocity, rate = (0.064, 0.0, 0.0), (0.0, 0.0, 0.15)
    linear_disturbance, angular_disturbance = (0.0, 0.0, -0.03), (0.06, 0.0, 0.0)
    return np.array([[*position, *attitude, *velocity, *rate, *linear_disturbance, *angular_disturbance]])


def observe(vehicle, names, leg=LEG, pitch=0.0, count=1):
    thrust = vehicle.from_fraction(np.linspace(-1, 1, vehicle.thrusters))[None]
    inputs = [row.repeat(count, 0) for row in (estimate(pitch), leg.row(), thrust)]
    return Features(vehicle, count, names, SCALES)(*inputs)[0]


def saturated(value, unit):
    return value / (unit + abs(value) / 3)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wanted_velocity", 1.5 * 0.08 * DIRECTION),
        ("wanted_direction", 1.5 * 0.08 / (0.08 + 0.05) * DIRECTION),
        ("velocity_error", [0, saturated(0.048, 0.08), 0]),
        ("track_error", [0, saturated(0.3, 0.08 * 2), 0]),
        ("heading_error", [saturated(0.6, 0.2), 1 - math.cos(0.6), 1]),
        ("velocity", [2 * 0.064, 0, 0]),
        ("rate", [0, 0, saturated(0.15, 0.3 / 4)]),
        ("disturbance", [0, 0, saturated(-0.03, 0.15 / 4), saturated(0.06, 0.6 / 4**2), 0, 0]),
        ("last_thrust", np.linspace(-2, 2, 8)),
    ],
)
def test_each_standard_term_keeps_its_definition(bluerov, name, expected):
    assert observe(bluerov, [name]) == pytest.approx(expected, abs=1e-6)


def test_tilt_is_the_up_direction_in_the_body_frame(bluerov):
    assert observe(bluerov, ["tilt"], pitch=0.2) == pytest.approx([-4 * math.sin(0.2), 0], abs=1e-6)


def test_a_free_heading_is_flagged_and_has_no_error(bluerov):
    assert observe(bluerov, ["heading_error"], LEG._replace(heading=math.nan)).tolist() == [0, 0, -1]


def test_the_goal_ahead_is_a_direction_that_turns_with_the_vehicle_and_a_bounded_distance(bluerov):
    leg = Leg(LEG.start, end=(0.3 - 3, 10.0 + 4, -20.0 - 12))  # 4 m ahead, 3 m to the left and 12 m down: 13 m away
    direction = 2 * np.array([4, 3, -12]) / (13 + 0.3 * 2)
    distance = 3 * 13 / (13 + 2 * 2) - 1.5
    assert observe(bluerov, ["paper_goal_ahead"], leg) == pytest.approx([*direction, distance], abs=1e-6)


@pytest.mark.parametrize("names", [DEFAULT_FEATURES, ("rate", "paper_position", "tilt")])
def test_features_come_in_the_order_of_their_names(bluerov, names):
    one_by_one = np.concatenate([observe(bluerov, [name]) for name in names])
    np.testing.assert_array_equal(observe(bluerov, names), one_by_one)
    assert Features(bluerov, 1, names).width == len(one_by_one)


def test_python_on_board_equals_the_compiled_batch(bluerov):
    names = [*DEFAULT_FEATURES, *sola.LAYOUT.names]
    on_board = observe(bluerov, names, pitch=0.2, count=1)
    compiled = observe(bluerov, names, pitch=0.2, count=2)
    np.testing.assert_allclose(on_board, compiled, atol=1e-6)


def test_the_noise_has_one_value_for_each_thruster(bluerov):
    assert Features(bluerov, 1, [NOISE]).width == bluerov.thrusters


def test_an_unknown_feature_is_refused(bluerov):
    with pytest.raises(InputError, match="'sonar' is neither built in nor an installed"):
        Features(bluerov, 1, ["tilt", "sonar"])
