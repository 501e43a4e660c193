"""Benchmarks, for `auv bench`."""
