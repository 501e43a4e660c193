import math
from types import SimpleNamespace

import numpy as np
import pytest

from auv_core import frames
from auv_core.faults import CommandSource
from auv_lab.reports.flight_series import Track, measure_errors, read_sent_commands


def message(time, **fields):
    return SimpleNamespace(header=SimpleNamespace(stamp=SimpleNamespace(sec=0, nanosec=time * 1e9)), **fields)


def log_of(vehicle, topic, messages):
    return SimpleNamespace(vehicle=vehicle, messages={topic: [(0.0, entry) for entry in messages]}.get)


def test_errors_are_measured_against_the_latest_leg_and_only_while_armed(rexrov):
    start, end = SimpleNamespace(x=0, y=0, z=-10), SimpleNamespace(x=20, y=0, z=-10)
    leg = {"start": start, "end": end, "speed": 1.0, "end_speed": 0.0, "heading": 0.0}
    log = log_of(rexrov, "/reference", [message(1, arming=7, **leg), message(3, arming=0, **leg)])
    attitude = frames.from_euler(0, 0, math.radians(30))
    track = Track(np.array([0.0, 2.0, 4.0]), np.tile([5.0, 3.0, -14.0], (3, 1)), np.tile(attitude, (3, 1)))
    errors = measure_errors(log, track)
    np.testing.assert_allclose(errors.cross_track, [np.nan, 5, np.nan])
    np.testing.assert_allclose(errors.heading, [np.nan, -30, np.nan])
    np.testing.assert_allclose(errors.leg_z, [np.nan, -10, np.nan])


def test_energy_ignores_the_supervisors_own_clock_and_stops_at_the_drivers_timeout(rexrov):
    one_thruster = [1540.0, 0, 0, 0, 0, 0]
    commands = [
        message(1.0, source="pid", thrust=one_thruster),
        message(1.1, source="pid", thrust=one_thruster),
        message(5.0, source="pid", thrust=[0.0] * 6),
        message(9999, source=CommandSource.NO_ODOMETRY.value, thrust=[0.0] * 6),
        message(6.0, source="pid", thrust=[1540.0]),
    ]
    sent = read_sent_commands(log_of(rexrov, "/thruster_command", commands))
    assert sent.time == pytest.approx([1.0, 1.1, 5.0, 5.0])
    assert sent.energy == pytest.approx([0.1, 0.5, 0.5, 0.5])
