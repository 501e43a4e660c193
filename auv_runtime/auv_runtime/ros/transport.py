"""Keeps Fast DDS off its shared-memory transport, through which one process can hold up all the others.

`publish` opens and locks a queue in each reader's memory. Opening one runs a health check that sleeps for a third of a
second, which happens when any process joins the domain. Locking one waits a second for a reader that was killed or
frozen while it held the lock. Either is past a controller's deadline. A UDP socket never waits for its reader.

A user who sets FASTDDS_BUILTIN_TRANSPORTS, or gives a profile of their own, keeps that choice.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
# Discovery, and a long mission, are bursts of packets that overflow Linux's default socket buffer of 208 kB.
# The kernel grants as much of this size as net.core.rmem_max allows.
_UDP = "UDPv4?sockets_size=4MB"
_PROFILE = "FASTDDS_DEFAULT_PROFILES_FILE"
_PROFILE_BEFORE_VERSION_3 = "FASTRTPS_DEFAULT_PROFILES_FILE"  # Jazzy reads only this one, and Kilted warns of it
_LOOPBACK_PROFILE = str(Path(__file__).with_name("loopback.xml"))


class _Profile(Enum):
    """Fast DDS reads its profile once in a process, when the first node is made."""

    UNKNOWN = auto()
    UNREAD = auto()
    LOOPBACK = auto()


_profile = _Profile.UNKNOWN


def declare_new_process() -> None:
    """Call at the start of a program, before any node has been made, if all its nodes are made by a `Session`."""
    global _profile
    _profile = _Profile.UNREAD


@contextmanager
def without_shared_memory() -> Iterator[None]:
    """Call `rclpy.init` inside this.

    The range LOCALHOST ignores FASTDDS_BUILTIN_TRANSPORTS and always adds shared memory, so our profile stands in for
    it. That is done only where the profile is sure to be read: otherwise the nodes would be seen on the network.
    """
    global _profile
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", _UDP)
    if _profile is _Profile.UNREAD:
        _profile = _Profile.LOOPBACK if _wants_plain_loopback() else _Profile.UNKNOWN
    if _profile is not _Profile.LOOPBACK or not _wants_plain_loopback():
        yield
        return
    os.environ[_PROFILE] = _LOOPBACK_PROFILE
    if "/libfastdds" not in Path("/proc/self/maps").read_text():  # the library's name from version 3 on
        os.environ[_PROFILE_BEFORE_VERSION_3] = _LOOPBACK_PROFILE
    os.environ[_RANGE] = "SYSTEM_DEFAULT"
    try:
        yield
    finally:
        os.environ[_RANGE] = "LOCALHOST"


def _wants_plain_loopback() -> bool:
    """Whether the environment asks Fast DDS for LOCALHOST, and for nothing that our profile would override."""
    from rclpy.utilities import get_rmw_implementation_identifier  # here, as commands with no ROS import this module

    profiles = {os.environ.get(name) or _LOOPBACK_PROFILE for name in (_PROFILE, _PROFILE_BEFORE_VERSION_3)}
    return (
        os.environ.get(_RANGE) == "LOCALHOST"
        and not os.environ.get("ROS_STATIC_PEERS")
        and os.environ["FASTDDS_BUILTIN_TRANSPORTS"] == _UDP
        and profiles == {_LOOPBACK_PROFILE}
        and not Path("DEFAULT_FASTDDS_PROFILES.xml").exists()  # Fast DDS reads these from the working folder
        and not Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()
        and os.access(_LOOPBACK_PROFILE, os.R_OK)
        and get_rmw_implementation_identifier().startswith("rmw_fastrtps")
    )
