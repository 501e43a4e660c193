import pytest

from auv_core.guidance.geofence import Geofence, OutOfBounds
from auv_core.guidance.route import Waypoint


@pytest.mark.parametrize(
    ("point", "why"),
    [
        ((5, 5, 12), "above the surface"),
        ((5, 5, 9.9), "shallower than the vehicle floats"),
        ((5, 5, -995), "deeper than the limit of 1000 m"),
        ((30, 30, -5), "outside the fence"),
        ((5, 35, -5), "leg that crosses the fence"),
    ],
)
def test_a_waypoint_out_of_bounds_is_named(rexrov, point, why):
    corner = [0, 0, 40, 0, 40, 10, 10, 10, 10, 40, 0, 40]
    with pytest.raises(OutOfBounds, match=f"waypoint 2 .*{why}"):
        Geofence(rexrov, surface_z=10, fence=corner).check([Waypoint((35, 5, -5)), Waypoint(point)], (5, 5, -5))
