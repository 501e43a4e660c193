"""The ROS 2 nodes that every vehicle runs, and what they share."""
