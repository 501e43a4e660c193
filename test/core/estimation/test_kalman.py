import math

import numpy as np
import pytest

from auv_core.estimation import kalman


@pytest.mark.parametrize("velocity_measured", [True, False])
def test_it_equals_the_textbook_filter_in_matrix_form(velocity_measured):
    dt = 0.1
    noise = kalman.noise_densities(position=0.2, velocity=0.1, acceleration=0.05, jerk=0.3, period=dt, bandwidth=1.0)
    r_p, r_v, q_a, q_j = noise
    measurements = 2 if velocity_measured else 1
    F = np.array([[1, dt, 0], [0, 1, dt], [0, 0, 1]])
    Q = np.diag([0, q_a, q_j]) * dt
    H = np.eye(3)[:measurements]
    R = np.diag([r_p, r_v][:measurements]) / dt

    memory = [0.0] * kalman.COVARIANCE_SIZE
    kalman.initialize(memory, 0, noise, velocity_measured, 2.0)
    upper_triangle = np.triu_indices(3)
    P = np.zeros((3, 3))
    P[upper_triangle] = memory  # it starts diagonal

    for innovations in np.random.default_rng(0).normal(size=(20, 2, 3)):
        P = F @ P @ F.T + Q
        K = P @ H.T @ np.linalg.inv(H @ P @ H.T + R)
        P = P - K @ H @ P

        position_innovation, velocity_innovation = innovations
        if not velocity_measured:
            velocity_innovation = (math.nan, math.nan, math.nan)
        changes = kalman.correct(memory, 0, noise, dt, position_innovation, velocity_innovation)
        np.testing.assert_allclose(changes, K @ innovations[:measurements], atol=1e-12)
        np.testing.assert_allclose(memory, P[upper_triangle], atol=1e-12)
