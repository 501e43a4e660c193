"""Topic names that the nodes and the Gazebo bridge must agree on."""


def thruster_topic(channel: int, quantity: str = "thrust") -> str:
    """The channel follows `id_` because no part of a ROS 2 name may begin with a digit."""
    return f"thrusters/id_{channel}/{quantity}"


def output_topic(topic: str, simulated: bool) -> str:
    """Where the driver publishes for an actuator. A simulation's topics are not those that hardware listens to."""
    return f"simulated/{topic}" if simulated else topic
