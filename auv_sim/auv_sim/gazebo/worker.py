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
from typing import Any

_RELEASES = ((9, 14, 11), (8, 13, 10))  # gz-sim, gz-transport and gz-msgs of Ionic and Harmonic


class Gazebo:
    def __init__(self) -> None:
        found = [each for each in _RELEASES if find_spec("gz") and find_spec(f"gz.sim{each[0]}")]
        if not found:
            raise ImportError("no Python bindings of Gazebo Harmonic or Ionic")
        sim, transport, messages = found[0]
        import_module(f"gz.common{sim - 3}").set_verbosity(1)
        self._sim, self._transport = import_module(f"gz.sim{sim}"), import_module(f"gz.transport{transport}")
        self._number, self._vector, self._odometry = (
            getattr(import_module(f"gz.msgs{messages}.{name.lower()}_pb2"), name)
            for name in ("Double", "Vector3d", "Odometry")
        )
        self._heard = threading.Condition()
        self._latest: Any = None
        self._server: Any = None

    def load(self, world: str, step: float, odometry: str, current: str, thrusters: list[str]) -> list[float]:
        self._server = self._fixture = self._node = None
        self._node = self._transport.Node()
        self._thrust_out = [self._node.advertise(topic, self._number) for topic in thrusters]
        self._current_out = self._node.advertise(current, self._vector)
        options = self._transport.SubscribeOptions()
        self._node.subscribe_raw(odometry, self._on_odometry, "gz.msgs.Odometry", options)
        self._fixture = self._sim.TestFixture(world)
        self._fixture.finalize()
        self._server, self._step, self._steps, self._latest = self._fixture.server(), step, 0, None
        return []

    def step(self, thrust: list[list[float]], current: list[float], steps: int) -> list[float]:
        """Run `steps` under each row of `thrust` in turn, and return the odometry at the end."""
        self._current_out.publish(self._vector(x=current[0], y=current[1], z=current[2]))
        for row in thrust:
            for publisher, force in zip(self._thrust_out, row, strict=True):
                publisher.publish(self._number(data=force))
            self._server.run(True, steps, False)
            self._steps += steps
        with self._heard:
            if not self._heard.wait_for(self._caught_up, timeout=10):
                raise TimeoutError("Gazebo published no odometry")
            pose, twist = self._parsed.pose, self._parsed.twist
        parts = (pose.position, pose.orientation, twist.linear, twist.angular)
        return [getattr(part, axis) for part in parts for axis in ("xyzw" if part is parts[1] else "xyz")]

    def _caught_up(self) -> bool:
        if self._latest is None:
            return False
        self._parsed = self._odometry.FromString(self._latest)
        stamp = self._parsed.header.stamp
        return bool(stamp.sec + 1e-9 * stamp.nsec > (self._steps - 0.5) * self._step)

    def _on_odometry(self, data: bytes, _: Any) -> None:
        with self._heard:
            self._latest = data
            self._heard.notify()


def main() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Gazebo's own output must not get among the replies
    try:
        gazebo = Gazebo()
        print("[]", file=replies)
        for line in sys.stdin:
            name, arguments = json.loads(line)
            print(json.dumps(getattr(gazebo, name)(**arguments)), file=replies)
    except (ImportError, TimeoutError) as error:
        print(json.dumps(str(error)), file=replies)
    os._exit(0)  # Gazebo's threads would outlast the interpreter's teardown


if __name__ == "__main__":
    main()
