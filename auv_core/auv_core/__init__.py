"""The maths of the stack, with no ROS."""
