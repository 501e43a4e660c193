import numpy as np

from auv_sim import rng


def test_an_episodes_samples_depend_on_its_key_and_purpose_and_not_on_the_batch():
    keys = rng.episode_keys(0, np.arange(50))
    samples = rng.Sampler(keys, rng.LEG).units(5)
    np.testing.assert_array_equal(rng.Sampler(keys[7:8], rng.LEG).units(5), samples[7:8])
    assert len({*samples.ravel(), *rng.Sampler(keys, rng.EPISODE).units(5).ravel()}) == 500


def test_a_key_source_gives_a_seeds_episodes_in_order():
    source = rng.KeySource(3)
    taken = [*source.take(np.array([True, False, True])), *source.take(np.array([False, True, False]))]
    assert taken == list(rng.episode_keys(3, np.arange(3)))
