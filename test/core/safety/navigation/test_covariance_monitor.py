import math
import random

import numpy as np
import pytest

from auv_core.errors import InputError
from auv_core.faults import Fault, Response
from auv_core.safety.navigation.covariance_monitor import CovarianceLimits, CovarianceMonitor, Variances
from support.supervision import HEALTHY, Rig


def lost_at(position, seconds, dt=0.1):
    """The times at which navigation is lost, when `position` gives the variance at each time."""
    monitor, limits, times = CovarianceMonitor(submerges=True), CovarianceLimits(), []
    for step in range(round(seconds / dt)):
        monitor.update(HEALTHY._replace(position=position(step * dt)), 0.5, dt if step else 0.0, limits)
        if monitor.faults:
            times.append(step * dt)
    return times


@pytest.mark.parametrize("growth", [0.001, 0.05, 0.45])
def test_dead_reckoning_goes_on_for_hours(growth):
    assert not lost_at(lambda t: growth * t, 4 * 3600, dt=1 / 3)


def test_so_does_dead_reckoning_on_a_gyro_alone():
    """The covariance of x, y and yaw, propagated as an extended Kalman filter does along a lawnmower track."""
    monitor, covariance, speed, dt = CovarianceMonitor(submerges=True), np.zeros((3, 3)), 0.8, 0.1
    for step in range(18000):
        yaw = 0.3 + math.pi * (step // 3000)
        jacobian = np.array([[1, 0, -speed * dt * math.sin(yaw)], [0, 1, speed * dt * math.cos(yaw)], [0, 0, 1]])
        covariance = jacobian @ covariance @ jacobian.T + dt * np.diag([0.05, 0.05, 0.06])
        x, y, heading = np.diag(covariance)
        monitor.update(HEALTHY._replace(position=max(x, y), heading=heading), speed, dt, CovarianceLimits())
        assert not monitor.faults
    assert y > 1e5


def test_a_variance_that_rises_in_steps_or_falls_at_each_fix_is_not_lost():
    assert not lost_at(lambda t: 0.5 * (t // 5), 1000) and not lost_at(lambda t: 0.1 * (t % 300), 1000)


@pytest.mark.parametrize("dt", [1 / 3, 0.005])
def test_a_filter_that_has_run_for_hours_is_trusted_within_seconds(dt):
    assert 0 < max(lost_at(lambda t: 900 + 0.05 * t, 30, dt)) < 4.5


def test_a_jump_is_a_loss_until_the_growth_is_steady_again():
    times = lost_at(lambda t: 0.05 * t + 50 * (t > 500), 600)
    assert min(times) == pytest.approx(500.1) and max(times) < 504.5


@pytest.mark.parametrize("noise", [0.0, 0.02])
def test_a_huge_constant_variance_is_never_trusted(noise):
    draw = random.Random(0)
    assert len(lost_at(lambda _: 100 + draw.gauss(0, noise), 3600)) == 36000


@pytest.mark.parametrize("position", [lambda t: 2 * t, lambda t: 0.025 * t**3 / 3, lambda t: math.inf])
def test_quick_growth_is_lost_for_good(position):
    times = lost_at(position, 100)
    assert min(times) < 12 and len(times) == round((100 - min(times)) / 0.1)


def test_unknown_is_told_from_nan():
    def variances(*diagonal):
        return Variances.from_covariances(np.diag(diagonal).ravel(), np.zeros(36))

    assert variances(1, 2, 3, 4, 5, 1e9) == (2, 0, 3, 5, 1e9)
    assert variances(-1, 0, 0, 0, 0, 0) == Variances() and variances(1, math.nan, 0, 0, 0, 0).position == math.inf
    monitor = CovarianceMonitor(submerges=True)
    monitor.update(variances(1, 1, -1, 0, 0, 0), 0.5, 0.1, CovarianceLimits())
    assert monitor.unknown == ["depth", "attitude"] and not monitor.faults


def test_a_vessel_needs_neither_depth_nor_tilt():
    rig = Rig("port-vessel")
    assert rig.run(20, variances=HEALTHY._replace(depth=1e6, tilt=1e6)).source == "sac" and not rig.log


def test_a_lost_depth_surfaces_and_refuses_arming_but_a_blip_does_neither():
    rig, lost = Rig(), HEALTHY._replace(depth=4.0)
    rig.run(0.8, variances=lost)
    rig.run(5)
    assert not rig.log
    assert rig.run(1.2, variances=lost).source == "pid"
    assert rig.supervision.depth_lost and rig.supervision.response_code is Fault.DEPTH_LOST
    with pytest.raises(InputError, match="depth is lost"):
        rig.supervision.arm(rig.now)
    rig.tick()
    assert not rig.supervision.depth_lost and rig.supervision.surfacing


def test_a_lost_attitude_stops_thrust_and_it_surfaces_when_it_can():
    rig, lost = Rig(), HEALTHY._replace(tilt=0.3)
    rig.tick(variances=lost)
    rig.reports = {"sac": Fault.NO_PROGRESS}  # which is not its fault
    outputs = [rig.tick(variances=lost) for _ in range(150)]
    assert {(output.source, any(output.thrust)) for output in outputs} == {("no_attitude", False)}
    assert rig.codes == [Fault.ATTITUDE_LOST, Fault.NAVIGATION_TIMEOUT] and rig.tick().source == "pid"


@pytest.mark.parametrize("response", ["surface", "hold", "disarm"])
def test_lost_navigation_that_lasts_leads_to_the_chosen_response(response):
    rig = Rig(**({} if response == "surface" else {"on_navigation_timeout": response}))
    lost, supervision = HEALTHY._replace(velocity=1.0), rig.supervision
    rig.run(9.8, variances=lost)
    assert supervision.depth_only and supervision.response_code is Fault.NONE
    rig.run(0.4, variances=lost)
    assert supervision.response_code is Fault.NAVIGATION_TIMEOUT
    assert (supervision.response or Response.DISARM).value == response and supervision.armed is (response != "disarm")
