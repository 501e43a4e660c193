"""Topic names that the nodes and the Gazebo bridge must agree on."""


def thruster_topic(index: int, quantity: str = "thrust") -> str:
    """ROS 2 forbids a part of a name to begin with a digit, hence `id_`."""
    return f"thrusters/id_{index}/{quantity}"
