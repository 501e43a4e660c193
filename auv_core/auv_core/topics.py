"""Topic names that the nodes and the Gazebo bridge must agree on."""


def thruster_topic(index: int, quantity: str = "thrust") -> str:
    """The index follows `id_` because no part of a ROS 2 name may begin with a digit."""
    return f"thrusters/id_{index}/{quantity}"
