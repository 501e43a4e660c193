import math

import numpy as np
import pytest

from auv_core import frames
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.guidance.reference import Leg, ends_of, pack_references, starts_of

LEG = Leg((0.0, 0.0, -5.0), (100.0, 0.0, -5.0), 0.8, 0.2, 3.0)


def test_the_row_that_users_features_read_keeps_its_layout():
    assert LEG._replace(depth_only=True).row().tolist()[0][:10] == [0, 0, -5, 100, 0, -5, 0.8, 0.2, 3.0, 1]


def test_a_batch_is_packed_as_a_leg_is():
    rows = pack_references(np.array([LEG.start]), np.array([LEG.end]), [0.8], 0.2, 3.0)
    np.testing.assert_array_equal(rows, LEG.row())
    assert (tuple(starts_of(rows)[0]), tuple(ends_of(rows)[0])) == (LEG.start, LEG.end)


@pytest.mark.parametrize(
    ("position", "error"), [((40, 3, -9), (0, -3, 4)), ((-2, 1, -5), (2, -1, 0)), ((103, 0, -5), (-3, 0, 0))]
)
def test_the_cross_track_error_points_to_the_nearest_point_between_the_ends(position, error):
    assert LEG.cross_track_error(position) == pytest.approx(error)


def test_the_heading_error_takes_the_short_way_and_is_nan_for_a_free_heading():
    attitude = frames.from_euler(0.0, 0.0, -3.0)
    assert LEG.heading_error(attitude) == pytest.approx(6.0 - 2 * math.pi)
    assert math.isnan(LEG._replace(heading=math.nan).heading_error(attitude))


def test_guidance_steers_back_to_the_leg_at_its_speed_and_stops_at_a_hold(rexrov):
    velocity, _, _ = line_of_sight((10.0, 1.0, -5.0), LEG.values(), rexrov.scales)
    assert frames.norm(velocity) == pytest.approx(0.8) and velocity[1] < 0 < velocity[0]
    hold = Leg.hold(LEG.end, 0.0, 0.8)
    assert line_of_sight(LEG.end, hold.values(), rexrov.scales)[0] == pytest.approx((0, 0, 0))
