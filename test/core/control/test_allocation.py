import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

from auv_core.control.allocation import Allocator
from auv_core.vehicle.loading import load_vehicle
from support.files import HOVER

VEHICLES = [load_vehicle(name) for name in ("rexrov2", "bluerov2-heavy", HOVER)]


@pytest.mark.parametrize("vehicle", VEHICLES[:2])
def test_a_possible_wrench_is_met_exactly(vehicle):
    wrench = np.random.default_rng(0).uniform(-0.07, 0.07, (50, 6)) * vehicle.authority
    thrust = Allocator(vehicle).allocate(wrench)
    np.testing.assert_allclose(thrust @ vehicle.allocation.T, wrench, atol=1e-4 * vehicle.authority.max())


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_it_agrees_with_an_independent_bounded_solver(vehicle):
    allocator, wrench = Allocator(vehicle), np.random.default_rng(1).uniform(-1, 1, (60, 6)) * vehicle.authority
    weights = np.sqrt(allocator._weights)
    for wanted, thrust in zip(wrench, allocator.allocate(wrench), strict=True):
        limits = (-vehicle.max_reverse, vehicle.max_thrust)
        best = lsq_linear(vehicle.allocation * weights[:, None], wanted * weights, limits, "bvls")
        ours = np.linalg.norm((vehicle.allocation @ thrust - wanted) * weights)
        assert ours == pytest.approx(np.sqrt(2 * best.cost), abs=1e-4 * vehicle.authority.max())


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_asked_for_three_times_the_surge_it_keeps_the_yaw_and_reports_the_shortfall(vehicle):
    allocator, wrench = Allocator(vehicle), vehicle.authority[None] * [3, 0, 0, 0, 0, 0.25]
    short = allocator.shortfall(wrench, allocator.allocate(wrench, np.array([[1.0, 0, 0]])))[0]
    assert abs(short[5]) < 0.08 * wrench[0, 5]
    assert 0.6 < short[0] / wrench[0, 0] < 0.9


@given(st.sampled_from(VEHICLES), st.lists(st.floats(-1e9, 1e9), min_size=6, max_size=6), st.sets(st.integers(0, 4)))
def test_thrust_is_finite_and_within_limits_at_any_rank(vehicle, wrench, disabled):
    thrust = Allocator(vehicle, disabled, 0.7).allocate(np.array([wrench]))[0]
    assert np.abs(vehicle.fraction(thrust)).max() <= 0.7 + 1e-12
    assert not thrust[list(disabled)].any()
