"""Keeps a simulation apart from real vehicles, and from other simulations."""

import os
import uuid

LOOPBACK_ENVIRONMENT = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}


def stay_on_loopback() -> None:
    """A simulation's thrust must not reach a vehicle on the network."""
    os.environ |= LOOPBACK_ENVIRONMENT


def private_namespace() -> str:
    """A namespace that no other stack on this machine has, and that no earlier flight has left messages in."""
    return f"flight_{uuid.uuid4().hex[:12]}"
