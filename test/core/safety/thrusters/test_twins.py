import math

import numpy as np
import pytest

from auv_core.estimation.actuation.thrust_response import ThrustResponse, twist_units
from auv_core.safety.thrusters.twins import Twins


def help_from(vehicle, tested, thrusts, tilt_deg):
    thrust = np.zeros((1, vehicle.thrusters))
    thrust[0, list(thrusts)] = list(thrusts.values())
    twins = Twins(vehicle, ThrustResponse(vehicle, 1).signatures / twist_units(vehicle))
    return twins.help_from(np.array([tested]), thrust, np.array([math.radians(tilt_deg)]))[0]


def test_it_gives_a_part_of_the_torque_that_the_opposite_corner_is_asked_for(bluerov):
    assert help_from(bluerov, 4, {7: 51.4}, 40) == pytest.approx(-0.6 * 51.4)


@pytest.mark.parametrize(
    ("tested", "thrusts", "tilt_deg"),
    [(4, {7: 51.4}, 10), (4, {7: 30.0}, 40), (4, {5: 51.4}, 40), (0, {3: 51.4}, 40)],
    ids=["level", "the twin has more to give", "not its twin", "it cannot right the vehicle"],
)
def test_otherwise_it_gives_nothing(bluerov, tested, thrusts, tilt_deg):
    assert help_from(bluerov, tested, thrusts, tilt_deg) == 0
