"""Each part of the PID by itself, with length, speed and time scales of 1 unless a test says otherwise."""

import math

import pytest

from auv_core.frames import UP, ZERO, from_euler, norm, to_body
from auv_core.guidance.reference import Leg
from auv_core.vehicle import dynamics
from auv_pid_baseline import attitude, feed_forward, heading, translation
from auv_pid_baseline.gains import Gains, pack_gains, unpack_gains
from auv_pid_baseline.inverse_dynamics import model_based_wrench

GAINS = unpack_gains(pack_gains(Gains()), 1.0)
FACING_EAST = from_euler(0, 0, 0)
FACING_NORTH = from_euler(0, 0, math.pi / 2)
EAST, NORTH = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)


@pytest.fixture
def model(rexrov):
    return dynamics.pack_models(rexrov)[0]


def test_every_gain_reaches_the_loops_under_its_own_name_and_in_its_declared_unit():
    time_scale = 3.0
    divisors = {"": 1.0, "1/T": time_scale, "1/T^2": time_scale**2, "1/T^3": time_scale**3}
    values = {name: 0.01 * number for number, name in enumerate(Gains.model_fields, start=1)}
    expected = {
        name: values[name] / divisors[field.json_schema_extra["unit"]] for name, field in Gains.model_fields.items()
    }
    assert unpack_gains(pack_gains(Gains(**values)), time_scale)._asdict() == pytest.approx(expected)


def test_the_integral_is_kept_in_the_world_frame_and_is_bounded():
    memory = list(ZERO)
    ahead = (0.1, 0.0, 0.0)
    translation.update_integral(memory, ahead, FACING_NORTH, ZERO, ZERO, 1.0, GAINS, 1.0, 1.0)
    assert memory == pytest.approx([0, 0.1 * GAINS.ki, 0])
    translation.update_integral(memory, ahead, FACING_NORTH, ZERO, ZERO, 1000.0, GAINS, 1.0, 1.0)
    assert memory == pytest.approx([0, 0.05, 0])


def test_near_top_speed_only_the_error_across_the_track_is_integrated():
    top_speed = (1.0, 0.0, 0.0)
    error = (0.1, 0.1, 0.0)
    integral = translation.update_integral(list(ZERO), error, FACING_EAST, top_speed, EAST, 1.0, GAINS, 1.0, 1.0)
    assert integral == pytest.approx([0, 0.1 * GAINS.ki, 0])


def test_a_part_of_a_new_load_is_cancelled_at_once_and_all_of_a_steady_one(model):
    load = (500.0, 0.0, 0.0)
    memory = list(ZERO)

    def force_after(dt):
        low_passed = feed_forward.low_pass_load(memory, load, dt, model, 1.0, 1.0)
        return feed_forward.feed_forward_force(load, low_passed, FACING_EAST, GAINS)

    assert force_after(0.0) == pytest.approx([500 * GAINS.feed_forward, 0, 0])
    assert force_after(1e9) == pytest.approx(load)


def test_a_load_that_vanishes_is_dropped_at_once(model):
    low_passed = feed_forward.low_pass_load([5000.0, 0.0, 0.0], ZERO, 0.01, model, 1.0, 1.0)
    assert norm(low_passed) == pytest.approx(0.04 * model[dynamics.SURGE_MASS])


@pytest.mark.parametrize(
    ("given", "tangent", "expected"),
    [(-0.3, NORTH, -0.3), (math.nan, (0.8, 0.6, 0.0), math.atan2(0.6, 0.8)), (math.nan, UP, 0.0), (3.0, EAST, 1.0)],
    ids=["given", "along the leg", "vertical leg", "limited"],
)
def test_the_heading_error_follows_the_reference_or_else_the_leg(given, tangent, expected):
    reference = Leg(ZERO, tangent, heading=given).values()
    assert heading.reference_error(FACING_EAST, reference, tangent, 1.0, ZERO, 1.0) == pytest.approx(expected)


@pytest.mark.parametrize(("across", "sideslip"), [(0.2, 0.2), (1.0, 0.3), (-1.0, -0.3)])
def test_with_a_free_heading_it_turns_into_a_cross_current_only_as_far_as_it_must(across, sideslip):
    water_velocity = (0.5, across, 0.0)
    turn = heading.reference_error(FACING_EAST, Leg(ZERO, EAST).values(), EAST, 1.0, water_velocity, sway_speed=0.5)
    assert to_body(from_euler(0, 0, turn), water_velocity)[1] == pytest.approx(sideslip)


@pytest.mark.parametrize(("roll", "error"), [(0.3, math.sin(0.3)), (3.0, 1.0), (-3.0, -1.0)])
def test_the_attitude_loop_rights_the_vehicle_and_does_not_weaken_when_it_is_inverted(roll, error):
    up = to_body(from_euler(roll, 0, 0), UP)
    proportional, _ = attitude.feedback(0.0, 0.0, up, ZERO, 0.0, GAINS)
    assert proportional == pytest.approx([-GAINS.level_kp * error, 0, 0])


def test_the_wrench_gives_the_model_the_desired_acceleration(model):
    """Level and not rotating, so that the torques that the wrench leaves alone are zero."""
    v, w = (0.4, -0.2, 0.1), ZERO
    v_dot, w_dot = (0.1, 0.2, -0.3), (0.03, -0.02, 0.01)
    drag = dynamics.damping(model, dynamics.TRANSLATION, v)
    force, torque = model_based_wrench(
        model, FACING_NORTH, v, w, v_dot, w_dot, drag, ZERO, GAINS._replace(torque_feed_forward=1.0), 0.0
    )
    linear, angular = dynamics.acceleration(model, FACING_NORTH, v, w, force, torque, dynamics.FULLY_SUBMERGED)
    assert linear == pytest.approx(v_dot)
    assert angular == pytest.approx(w_dot)


@pytest.mark.parametrize(("tilt_deg", "share"), [(0, 0.5), (20, 0.5), (30, 0.75), (60, 1.0)])
def test_more_of_a_disturbing_torque_is_cancelled_as_the_tilt_grows(model, tilt_deg, share):
    gains = GAINS._replace(torque_feed_forward=0.5)
    _, torque = model_based_wrench(
        model, FACING_NORTH, ZERO, ZERO, ZERO, ZERO, ZERO, (8.0, 0.0, 0.0), gains, math.radians(tilt_deg)
    )
    assert torque == pytest.approx((-8.0 * share, 0.0, 0.0))
