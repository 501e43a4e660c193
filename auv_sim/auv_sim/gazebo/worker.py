"""Steps a headless Gazebo for `GazeboPlant`: one JSON request in, one JSON reply out, line by line.

It runs under Gazebo's own Python, so it imports nothing of ours. A process apart also keeps
Gazebo's libraries away from those of ROS.
"""

import json
import os
import sys
import threading
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

_ODOMETRY_TIMEOUT = 10  # s of wall time; long enough that only a broken Gazebo exceeds it
_ERRORS_ONLY = 1  # Gazebo's verbosity level


class _Release(NamedTuple):
    """The major versions of a Gazebo release's libraries, which are part of their Python modules' names."""

    sim: int
    common: int
    transport: int
    msgs: int


_IONIC = _Release(sim=9, common=6, transport=14, msgs=11)
_HARMONIC = _Release(sim=8, common=5, transport=13, msgs=10)


def _installed_release() -> _Release:
    for release in (_IONIC, _HARMONIC):
        if find_spec("gz") and find_spec(f"gz.sim{release.sim}"):
            return release
    raise ImportError("no Python bindings of Gazebo Harmonic or Ionic")


class Gazebo:
    """A request names one of the public methods, and the reply is the list that it returns."""

    def __init__(self) -> None:
        release = _installed_release()
        import_module(f"gz.common{release.common}").set_verbosity(_ERRORS_ONLY)
        self._sim = import_module(f"gz.sim{release.sim}")
        self._transport = import_module(f"gz.transport{release.transport}")
        self._double_type = import_module(f"gz.msgs{release.msgs}.double_pb2").Double
        self._vector_type = import_module(f"gz.msgs{release.msgs}.vector3d_pb2").Vector3d
        self._odometry_type = import_module(f"gz.msgs{release.msgs}.odometry_pb2").Odometry
        self._odometry_arrived = threading.Condition()
        self._raw_odometry: bytes | None = None
        self._server: Any = None

    def load(
        self, world: str, physics_step: float, odometry_topic: str, current_topic: str, thrust_topics: list[str]
    ) -> list[float]:
        # The old world goes first, as the new one has the same topics.
        self._server = self._fixture = self._node = None
        self._node = self._transport.Node()
        self._thrust_out = [self._node.advertise(topic, self._double_type) for topic in thrust_topics]
        self._current_out = self._node.advertise(current_topic, self._vector_type)
        options = self._transport.SubscribeOptions()
        self._node.subscribe_raw(odometry_topic, self._on_odometry, "gz.msgs.Odometry", options)
        self._fixture = self._sim.TestFixture(world)
        self._fixture.finalize()
        self._server = self._fixture.server()
        self._physics_step = physics_step
        self._steps_run = 0
        self._raw_odometry = None
        return []

    def step(self, thrust: list[list[float]], current: list[float], steps: int) -> list[float]:
        """Run `steps` under each row of `thrust` in turn, and return the odometry at the end as a state row."""
        east, north, up = current
        self._current_out.publish(self._vector_type(x=east, y=north, z=up))
        blocking, paused = True, False
        for row in thrust:
            for publisher, force in zip(self._thrust_out, row, strict=True):
                publisher.publish(self._double_type(data=force))
            self._server.run(blocking, steps, paused)
            self._steps_run += steps
        with self._odometry_arrived:
            odometry = self._odometry_arrived.wait_for(self._odometry_of_last_step, timeout=_ODOMETRY_TIMEOUT)
        if odometry is None:
            raise TimeoutError("Gazebo published no odometry")
        pose, twist = odometry.pose, odometry.twist
        attitude = [*_xyz(pose.orientation), pose.orientation.w]
        return [*_xyz(pose.position), *attitude, *_xyz(twist.linear), *_xyz(twist.angular)]

    def _odometry_of_last_step(self) -> Any:
        """None until it has arrived."""
        if self._raw_odometry is None:
            return None
        odometry = self._odometry_type.FromString(self._raw_odometry)
        time = odometry.header.stamp.sec + 1e-9 * odometry.header.stamp.nsec
        return odometry if time > (self._steps_run - 0.5) * self._physics_step else None

    def _on_odometry(self, data: bytes, _: Any) -> None:
        with self._odometry_arrived:
            self._raw_odometry = data
            self._odometry_arrived.notify()


def _xyz(vector: Any) -> list[float]:
    return [vector.x, vector.y, vector.z]


def main() -> None:
    """The first reply, an empty list, says that Gazebo is ready. A reply that is a string is an error."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Gazebo's own output must not get among the replies
    try:
        gazebo = Gazebo()
        print("[]", file=replies)
        for line in sys.stdin:
            method, arguments = json.loads(line)
            print(json.dumps(getattr(gazebo, method)(**arguments)), file=replies)
    except (ImportError, TimeoutError) as error:
        print(json.dumps(str(error)), file=replies)
    os._exit(0)  # Gazebo's threads would outlast the interpreter's teardown


if __name__ == "__main__":
    main()
