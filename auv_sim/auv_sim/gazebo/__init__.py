"""Gazebo as the plant."""
