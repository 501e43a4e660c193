"""The monitors by which the supervisor judges the odometry. See docs/navigation.md."""
