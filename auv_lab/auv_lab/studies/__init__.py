"""Reruns of the two papers, for `auv reproduce`."""
