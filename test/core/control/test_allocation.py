import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

from auv_core.control.allocation import Allocator
from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.underwater import AXES
from support.files import HOVER

FULLY_ACTUATED = [load_vehicle("rexrov2"), load_vehicle("bluerov2-heavy")]
VEHICLES = [*FULLY_ACTUATED, load_vehicle(HOVER)]
SURGE, YAW = AXES.index("surge"), AXES.index("yaw")


@pytest.mark.parametrize("vehicle", FULLY_ACTUATED)
def test_a_possible_wrench_is_met_exactly(vehicle):
    wrench = np.random.default_rng(0).uniform(-0.07, 0.07, (50, 6)) * vehicle.authority
    thrust = Allocator(vehicle).allocate(wrench)
    np.testing.assert_allclose(thrust @ vehicle.allocation.T, wrench, atol=1e-4 * vehicle.authority.max())


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_it_agrees_with_an_independent_bounded_solver(vehicle):
    allocator = Allocator(vehicle)
    wrenches = np.random.default_rng(1).uniform(-1, 1, (60, 6)) * vehicle.authority
    weights = np.sqrt(allocator._squared_weights)
    limits = (-vehicle.max_reverse, vehicle.max_thrust)
    for wrench, thrust in zip(wrenches, allocator.allocate(wrenches), strict=True):
        optimum = lsq_linear(vehicle.allocation * weights[:, None], wrench * weights, limits, "bvls")
        residual = np.linalg.norm((vehicle.allocation @ thrust - wrench) * weights)
        assert residual == pytest.approx(np.sqrt(2 * optimum.cost), abs=1e-4 * vehicle.authority.max())


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_asked_for_three_times_the_surge_it_keeps_the_yaw_and_reports_the_shortfall(vehicle):
    allocator = Allocator(vehicle)
    wrench = vehicle.authority[None] * [3, 0, 0, 0, 0, 0.25]
    thrust = allocator.allocate(wrench, track=np.array([[1.0, 0, 0]]))
    shortfall = allocator.shortfall(wrench, thrust)[0]
    assert abs(shortfall[YAW]) < 0.08 * wrench[0, YAW]
    assert 0.6 < shortfall[SURGE] / wrench[0, SURGE] < 0.9


@given(st.sampled_from(VEHICLES), st.lists(st.floats(-1e9, 1e9), min_size=6, max_size=6), st.sets(st.integers(0, 4)))
def test_thrust_is_finite_and_within_limits_at_any_rank(vehicle, wrench, disabled):
    thrust = Allocator(vehicle, disabled, limit=0.7).allocate(np.array([wrench]))[0]
    assert np.abs(vehicle.fraction(thrust)).max() <= 0.7 + 1e-12
    assert not thrust[list(disabled)].any()
