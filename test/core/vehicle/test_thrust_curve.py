import numpy as np

from auv_core.vehicle.thrust_curve import ThrustCurve


def test_pwm_skips_the_dead_band_and_stops_at_neutral(bluerov):
    widths = ThrustCurve(bluerov.curve).pwm(np.array([-1e3, -1e-3, -0.0, 1e-3, 1e3]))
    np.testing.assert_allclose(widths, [1100, 1472, 1500, 1528, 1900], atol=0.1)
