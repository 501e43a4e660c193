import math

import numpy as np
import pytest

from auv_core.safety.thrusters.backup import Backup

VERTICAL = np.arange(8) >= 4
# A torque about the diagonal with no heave, as the law gives it without thruster 4.
WITHOUT_FOUR = np.array([0.0, 0.0, 0.0, 0.0, 0.0, -25.7, -25.7, 51.4])


def load(vehicle, tested, thrust, tilt_deg):
    return Backup(vehicle, VERTICAL).load(np.array([tested]), thrust[None], np.array([math.radians(tilt_deg)]))[0]


def test_it_takes_back_its_share_when_another_is_at_its_limit_and_the_vehicle_tilts(bluerov):
    assert load(bluerov, 4, WITHOUT_FOUR, 40) == pytest.approx(1.4 * -25.7)


@pytest.mark.parametrize(
    ("tested", "factor", "tilt_deg"),
    [(4, 1.0, 10), (4, 0.7, 40), (0, 1.0, 40)],
    ids=["level", "the others have more to give", "it cannot right the vehicle"],
)
def test_otherwise_it_gives_nothing(bluerov, tested, factor, tilt_deg):
    assert load(bluerov, tested, factor * WITHOUT_FOUR, tilt_deg) == 0
