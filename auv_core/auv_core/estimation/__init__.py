"""From odometry to an estimate of the state."""
