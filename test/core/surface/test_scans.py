import math

import numpy as np
import pytest

from auv_core.errors import InputError
from auv_core.surface.scans import scan_to_rays


def test_a_fine_clockwise_scan_gives_the_nearest_reading_about_each_ray():
    angles = np.linspace(math.pi, -math.pi, 1440, endpoint=False)
    readings = np.where(np.abs(angles - math.radians(80)) < 0.01, 12.0, math.inf)
    readings[::7], readings[3::7] = math.nan, 0.0
    expected = np.where(np.arange(45) == 10, 12.0, 150.0)
    assert scan_to_rays(readings, angles[0], angles[1] - angles[0], (0.5, 200.0), 45, 150.0) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("count", "step", "reach", "cause"),
    [
        (180, 1, 200.0, "readings for 23 of the 45"),
        (360, 1, 30.0, "reaches 30 m"),
        (0, 1, 200.0, "0 of the 45"),
        (360, 0, 200.0, "angles"),
    ],
)
def test_a_scan_that_does_not_see_enough_is_refused(count, step, reach, cause):
    with pytest.raises(InputError, match=cause):
        scan_to_rays([20.0] * count, 0.0, math.radians(step), (0.5, reach), 45, 150.0)
