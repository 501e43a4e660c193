"""Simulated flights through the ROS nodes."""
