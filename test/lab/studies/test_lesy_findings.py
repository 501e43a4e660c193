import pytest

from auv_lab.studies.lesy_findings import robust_range


def test_the_robust_range_ends_where_success_first_falls_below_nine_tenths():
    curve = {0.01: 1.0, 0.1: 0.8, 1: 1.0, 10: 0.95}
    rows = [{"value": 70 * factor, "controller": "a", "success": (rate, 0, 1)} for factor, rate in curve.items()]
    assert robust_range(rows, "a", 70) == pytest.approx((10**-0.5, 10))
