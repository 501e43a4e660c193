"""The real nodes as processes of their own, on the wall clock, with the test playing the vehicle."""

import random
import signal
import subprocess
import time
import uuid
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Float64

from auv_bringup.stack.composition import Stack
from auv_core.guidance.route import Waypoint
from auv_core.topics import thruster_topic
from auv_interfaces.msg import Reference, ThrusterCommand
from auv_runtime.client import Client
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import LATCHED
from auv_runtime.session import Session
from support.closed_loop import world_of
from support.files import AUV

TICK = 0.005


class Apart:
    def __init__(self, session, namespace, log):
        self.session, self.namespace = session, namespace
        self.folder = Path(log.name).parent
        self.stack = Stack("rexrov2", "sac", "none", {"state_folder": str(self.folder)})
        self.client = node = session.add(partial(Client, session))
        self.change = node.write_parameters
        self.processes, self.commands, self.driven, self._log = {}, [], [], log
        self.thrust, self._heard = np.zeros((1, 6)), 0.0
        self.world = world_of(self.stack.vehicle, dt=TICK, current_speed=0.2, position_noise=0.02, motion_noise=0.02)
        self.world.step(self.thrust)
        self.period, self.jitter, self.tamper = 0.1, 0.0, lambda odometry: [(0.0, odometry)]
        self._time, self._next, self._queue, self._random = time.monotonic(), 0.0, [], random.Random(0)
        self._out = node.create_publisher(Odometry, "odom", qos_profile_sensor_data)
        node.create_subscription(ThrusterCommand, "thruster_command", self.commands.append, 200)
        self._reference = Reference()
        node.create_subscription(Reference, "reference", partial(setattr, self, "_reference"), LATCHED)
        for index in range(6):
            node.create_subscription(Float64, thruster_topic(index), partial(self._on_thrust, index), 50)
        node.create_timer(TICK, self._tick)
        for name in self.stack.nodes:
            self.start(name)

    def start(self, name, key=None):
        arguments = self.stack.arguments(["--ros-args", "-r", f"__ns:=/{self.namespace}"])
        self.processes[key or name] = subprocess.Popen([*AUV, "node", name, *arguments], stderr=self._log)

    def auv(self, *words):
        """Run the command while the odometry goes on. Returns its exit code and its output."""
        command = [*AUV, *words, "--namespace", self.namespace]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            self.wait(60, lambda: process.poll() is not None)
            return process.wait(1), process.stdout.read()

    def signal(self, name, number):
        self.processes[name].send_signal(number)
        if number == signal.SIGKILL:
            self.processes[name].wait()
        return time.monotonic()

    def close(self):
        for process in self.processes.values():
            process.terminate()
            process.send_signal(signal.SIGCONT)
        for process in self.processes.values():
            process.wait(20)

    @property
    def status(self):
        return self.client.status

    def wait(self, seconds, until=lambda: False):
        return self.session.spin(until, seconds)

    def ready(self):
        """Disarmed, on SAC, with clean odometry and every node answering."""
        self.period, self.jitter, self.tamper = 0.1, 0.0, lambda odometry: [(0.0, odometry)]
        for name, process in list(self.processes.items()):
            process.send_signal(signal.SIGCONT)
            if process.poll() is not None:
                self.start(name)
        self._queue.clear()
        self.wait(0.1)
        self.client.status = None  # a request sent before a new supervisor is heard could go to the old one
        assert self.wait(30, lambda: self.status)
        self.thrust[:] = 1e-9  # until each of the driver's topics has been heard
        self.client.reset_emergency_stop()
        self.client.disarm()
        assert self.wait(30, lambda: not self.thrust.any())
        self.change("supervisor", controller="pid")
        assert self.wait(20, lambda: self.status and self.status.controller == "pid" and not self.status.not_ready)
        self.change("supervisor", controller="sac")
        assert self.wait(20, lambda: self.status.controller == "sac" and not self.status.not_ready)
        self.world.state[0] = [0, 0, -20, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0]
        self.wait(0.3)
        self.fallbacks = self.status.fallbacks
        return self

    def full_thrust(self, feedback=lambda _: None):
        """Arm, and go flat out. Returns the future of the mission's result."""
        self.client.arm()
        # After a restart, each node discovers the new supervisor in its own time.
        assert self.wait(20, lambda: self.status.armed and self._reference.arming == self.status.arming)
        self.handle, result = self.client.follow_waypoints([Waypoint((300.0, 0.0, -20.0), 5.0)], feedback)
        assert self.wait(15, lambda: np.abs(self.thrust).max() > 1300)
        self.wait(0.03)  # into the quiet between two commands
        self.commands.clear()
        return result

    def zero_after(self, since, within=2.0):
        """Seconds from `since` until the driver's outputs were all zero."""
        assert self.wait(within, lambda: not self.thrust.any())
        return min(when for when, moving in self.driven if when > since and not moving) - since

    def _on_thrust(self, index, thrust):
        self.thrust[0, index], self._heard = thrust.data, time.monotonic()
        self.driven.append((self._heard, self.thrust.any()))

    def _tick(self):
        now = time.monotonic()
        while self._time + TICK <= now:
            self._time += TICK
            self.world.step(self.thrust * (now - self._heard < 0.5))
        if now >= self._next:
            self._next = now + self.period * (1 + self.jitter * self._random.uniform(-1, 1)) - TICK / 2
            odometry = Odometry(child_frame_id="base_link")
            odometry.header.frame_id, odometry.header.stamp = "odom", conversions.stamp_of(now)
            conversions.fill_state(odometry, self.world.sensors.measured[0].tolist())
            self._queue += [(now + delay, each) for delay, each in self.tamper(odometry)]
        due, self._queue = [e for e in self._queue if e[0] <= now], [e for e in self._queue if e[0] > now]
        for _, odometry in due:
            self._out.publish(odometry)


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    folder, namespace = tmp_path_factory.mktemp("apart"), f"t{uuid.uuid4().hex[:8]}"
    with (
        (folder / "nodes.log").open("w") as log,
        Session(namespace=namespace, use_events_executor=True) as session,
    ):
        rig = Apart(session, namespace, log)
        try:
            yield rig
        finally:
            rig.close()
    assert "Traceback" not in (folder / "nodes.log").read_text()


@pytest.fixture
def apart(processes):
    return processes.ready()
