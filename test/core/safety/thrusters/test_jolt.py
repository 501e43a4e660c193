import numpy as np

from auv_core.estimation.actuation.thrust_response import ThrustResponse, twist_units
from auv_core.safety.thrusters.jolt import JoltTracer
from auv_core.vehicle.loading import load_vehicle

VEHICLE = load_vehicle("bluerov2-heavy")
SIGNATURES = ThrustResponse(VEHICLE, 1).signatures / twist_units(VEHICLE)
JOLTS = 0.2 * VEHICLE.time_scale * VEHICLE.max_thrust[:, None] * SIGNATURES  # a row for each thruster


def culprits_of(residuals):
    tracer = JoltTracer(VEHICLE, SIGNATURES, len(residuals))
    for _ in range(3):
        tracer.add(residuals, 0.2)
    return tracer.culprits()


def test_a_jolt_of_either_sign_is_traced_to_its_own_thruster():
    np.testing.assert_array_equal(culprits_of(JOLTS), np.eye(8))
    np.testing.assert_array_equal(culprits_of(-JOLTS), np.eye(8))


def test_a_slight_one_and_a_jump_of_the_current_are_traced_to_none():
    assert not culprits_of(0.05 * JOLTS).any()
    assert not culprits_of(0.5 * np.eye(6)[:3]).any()
