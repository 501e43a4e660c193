import numpy as np
import pytest

from auv_core.safety.thrusters.lock_in import fit_wave

CYCLES = np.linspace(0.0, 3.0, 60)
PHASOR = 0.2 * np.exp(-0.6j)
WAVE = (PHASOR * np.exp(2j * np.pi * CYCLES)).real
NOISE = 0.03


def fit(z, x=0.0):
    """Each column of `z` is an axis."""
    terms = np.broadcast_to(x, z.shape)[..., None]
    return fit_wave(CYCLES, np.ones(len(CYCLES)), z, terms, np.array([1.0]), np.array([0.4]))


def noisy(signal, axes=300):
    return signal[:, None] + np.random.default_rng(0).normal(0.0, NOISE, (len(CYCLES), axes))


def test_the_wave_is_found_under_a_slow_motion_and_its_stated_error_covers_the_scatter():
    phasors, variances = fit(noisy(WAVE + 0.5 * CYCLES - 0.2 * CYCLES**2))
    assert phasors.mean() == pytest.approx(PHASOR, abs=0.002)
    assert 0.5 < phasors.real.var() / variances.mean() < 1.2


def test_a_jump_several_times_the_wave_is_not_taken_for_one():
    jump = 0.8 * np.exp(-(((CYCLES - 2.2) / 0.12) ** 2))
    phasors, _ = fit(noisy(jump))
    plain_lock_in = abs(2 * np.mean(jump * np.exp(-2j * np.pi * CYCLES)))
    assert np.abs(phasors).mean() < 0.25 * plain_lock_in


def test_other_commands_that_follow_the_wave_widen_the_error():
    _, alone = fit(noisy(WAVE))
    phasors, confounded = fit(noisy(WAVE + 2 * WAVE), 2 * WAVE[:, None])
    assert phasors.mean() == pytest.approx(PHASOR, abs=0.005)
    assert confounded.mean() > 20 * alone.mean()
