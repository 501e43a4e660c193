"""Benchmarks that need no ROS."""
