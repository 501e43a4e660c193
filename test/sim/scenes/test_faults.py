import numpy as np
import pytest

from auv_core import frames
from auv_core.errors import InputError
from auv_core.vehicle import load_vehicle
from auv_sim.scenes.factory import make_scene
from auv_sim.scenes.odometry_clock import OdometryClock
from auv_sim.scenes.settings import SceneSettings

BLUEROV = load_vehicle("bluerov2-heavy")


def change(scene, **changes):
    settings = {"noise": 0.0, "current": [0.0, 0.0, 0.0]} | changes
    scene.prepare(SceneSettings(**settings), set(settings))()


def drift(seconds, thrust=0.0, **changes):
    scene = make_scene(BLUEROV, SceneSettings())
    change(scene, **changes)
    for _ in range(round(seconds / scene.world.dt)):
        scene.step(np.zeros((1, 8)) + thrust)
    return scene


@pytest.mark.parametrize(("fraction", "newtons"), [(0.5, 25.7), (-1.0, -39.9)])
def test_a_stuck_thruster_ignores_its_command(fraction, newtons):
    alone = np.eye(8)[1]
    stuck = drift(1, -10 * alone, stuck_thruster=1, stuck_thrust=fraction)
    assert stuck.world.state == pytest.approx(drift(1, newtons * alone).world.state)


def test_a_pull_tows_the_vehicle_by_its_stern_at_the_speed_that_drag_allows():
    state = drift(30, pull=[0.0, 20.0, 0.0], added_mass=0.2).world.state[0]
    assert frames.yaw_of(state[3:7]) == pytest.approx(-np.pi / 2, abs=0.05)
    assert state[7] == pytest.approx(-BLUEROV.terminal_speed(np.full(6, 20.0))[0], rel=0.05)


def test_the_depth_offset_reads_too_deep():
    scene = drift(0.1, depth_offset=0.3)
    assert (scene.measured - scene.world.state)[0, :3] == pytest.approx([0, 0, -0.3])


@pytest.mark.parametrize(
    ("mode", "drifting", "growing"),
    [
        ("healthy", [], []),
        ("dead_reckoning", [], [0, 1]),
        ("dvl_lost", [0, 1, 7, 8], [0, 1, 6, 7]),
        ("depth_lost", [2], [2]),
        ("attitude_lost", [3, 4, 5, 6], [3, 4, 5]),
    ],
)
def test_a_lost_sensor_makes_its_own_values_drift_and_their_variance_grow_until_a_fix(mode, drifting, growing):
    scene = drift(20, navigation=mode)
    assert np.flatnonzero(np.abs(scene.measured - scene.world.state) > 1e-3).tolist() == drifting
    assert np.flatnonzero(scene.variances() > 0.1).tolist() == growing
    change(scene)
    assert scene.measured == pytest.approx(scene.world.state)
    assert 0 < scene.variances().min() <= scene.variances().max() < 0.1


def test_the_position_variance_grows_linearly_on_a_dvl_and_as_a_cube_without():
    assert drift(20, navigation="dead_reckoning").variances()[0] == pytest.approx(1, rel=1e-3)
    early, late = (drift(seconds, navigation="dvl_lost").variances() for seconds in (20, 40))
    assert (late / early)[[0, 6]] == pytest.approx([8, 2], rel=0.02)
    assert not drift(1, navigation="no_covariance").variances().any()


def test_the_covariance_is_that_of_the_noise():
    scene = drift(0.1, noise=1.0)
    errors = []
    for _ in range(2000):
        scene.step(np.zeros((1, 8)))
        errors.append((scene.measured - scene.world.state)[0, [0, 2, 7, 12]])
    assert np.var(errors, axis=0) == pytest.approx(scene.variances()[[0, 2, 6, 11]], rel=0.15)


def test_the_odometry_clock_drifts_and_keeps_its_rate():
    clock = OdometryClock()
    assert sum(clock.advance(0.05, drift=-0.02, rate=3) for _ in range(200)) == 30
    assert clock.offset == pytest.approx(-0.2)
    assert all(clock.advance(0.05, drift=0, rate=rate) for rate in (0, 20, 200))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"stuck_thruster": 8}, "from 0 to 7"),
        ({"pull": [1.0]}, "pull: should be east"),
        ({"pull": [1e4, 0.0, 0.0]}, "at most"),
        ({"pull_point": [5.0, 0.0, 0.0]}, "within 0.58 m"),
        ({"pull": [1.0, 0.0, 0.0], "simulator": "gazebo"}, "Gazebo does not"),
    ],
)
def test_an_impossible_fault_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        drift(0, **changes)
