"""The time from odometry to `thruster_command` with each node a process, beside that of a bare rclpy relay."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np
import psutil
from nav_msgs.msg import Odometry
from rclpy.node import Node

from auv_bringup.bench import relay
from auv_bringup.stack.composition import Stack
from auv_bringup.stack.isolation import private_namespace, stay_on_loopback
from auv_core.controller_table import SAC
from auv_core.errors import InputError
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import RELIABLE
from auv_runtime.session import Session

_ROUNDS = 5  # the stack and the relay take turns, so that a busy spell of the machine affects both
_TICK_INTERVAL = 0.02  # s of wall time, so that the nodes are idle again before each measurement
_ANSWER_TIMEOUT = 0.1  # s; a later answer counts as none
_WARM_UP_ANSWERS = 10  # in a row, to show that the nodes have found each other and the stack is armed
_WARM_UP_TIMEOUT = 30.0  # s
_USAGE_DURATION = 5.0  # s over which the use of the CPU is averaged


class _OdometryFeeder(Node):
    """Stands in for the vehicle: it publishes odometry, and times the answer."""

    def __init__(self, session: Session, expected_source: str, **options: Any) -> None:
        super().__init__("feeder", start_parameter_services=False, **options)
        self._session = session
        self._expected_source = expected_source
        self._source = ""  # of the latest answer
        self._answered_at: float | None = None
        self._ticks = 0
        self._odometry = Odometry(child_frame_id="base_link")
        self._odometry.header.frame_id = "odom"
        self._publisher = self.create_publisher(Odometry, "odom", 10)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_answer, RELIABLE)

    def tick(self, stamp_step: float, interval: float = _TICK_INTERVAL) -> float | None:
        """Send one odometry, and return after `interval` with its latency in milliseconds; None if unanswered."""
        self._advance(stamp_step)
        self._answered_at = None
        sent_at = time.perf_counter()
        self._publisher.publish(self._odometry)
        self._session.spin(lambda: self._answered_at, timeout=_ANSWER_TIMEOUT)
        time.sleep(max(0.0, sent_at + interval - time.perf_counter()))
        if self._session.interrupted:
            raise KeyboardInterrupt
        return None if self._answered_at is None else 1e3 * (self._answered_at - sent_at)

    def warm_up(self, stamp_step: float) -> None:
        deadline = time.monotonic() + _WARM_UP_TIMEOUT
        answers = 0
        while answers < _WARM_UP_ANSWERS:
            answered = self.tick(stamp_step) is not None and self._source == self._expected_source
            answers = answers + 1 if answered else 0
            if time.monotonic() > deadline:
                raise InputError(f"the benchmark's nodes did not come up (their answer is '{self._source}')")

    def _advance(self, stamp_step: float) -> None:
        """The vehicle hovers under water with a small, arbitrary wobble, so that no two messages are the same."""
        self._ticks += 1
        wobble = 0.02 * math.sin(self._ticks)
        position, attitude = [wobble, 0.0, -20.0], [0.0, 0.0, 0.0, 1.0]
        velocity, angular_velocity = [wobble, 0.01, 0.0], [0.0, 0.0, 0.01]
        conversions.fill_state(self._odometry, [*position, *attitude, *velocity, *angular_velocity])
        header = self._odometry.header
        header.stamp = conversions.stamp_of(conversions.seconds(header.stamp) + stamp_step)

    def _on_answer(self, command: ThrusterCommand) -> None:
        if command.header.stamp == self._odometry.header.stamp:
            self._answered_at = time.perf_counter()
            self._source = command.source


def measure(vehicle: str, ticks: int) -> dict[str, Any]:
    stay_on_loopback()
    stack_namespace = f"/{private_namespace()}/stack"
    relay_namespace = f"/{private_namespace()}/relay"
    with ExitStack() as cleanup:
        state_folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="auv"))
        # The feeder does not move as it is told, for which the policy would be handed over.
        settings = {"arm": True, "state_folder": state_folder, "simulated": True, "watch_conduct": False}
        stack = Stack(vehicle, SAC.name, "none", settings)
        arguments = stack.arguments(_namespace_arguments(stack_namespace))
        nodes = {name: cleanup.enter_context(_process("auv_bringup", "node", name, *arguments)) for name in stack.nodes}
        for hop in relay.HOPS:
            cleanup.enter_context(_process(relay.__name__, hop, *_namespace_arguments(relay_namespace)))
        session = cleanup.enter_context(Session())
        feeders = {
            "stack": session.add(partial(_OdometryFeeder, session, SAC.role, namespace=stack_namespace)),
            "relay": session.add(partial(_OdometryFeeder, session, "", namespace=relay_namespace)),
        }
        # The stamps are one policy period apart, so that the policy decides on every odometry.
        latency = _measure_latency(feeders, stack.vehicle.policy_period, ticks)
        feeders["stack"].warm_up(stack.vehicle.policy_period)
        usage = _measure_usage(feeders["stack"], nodes, stack.vehicle.odometry_period)
    return latency | {"median_ratio": latency["stack"]["median_ms"] / latency["relay"]["median_ms"], "nodes": usage}


def _measure_latency(feeders: dict[str, _OdometryFeeder], stamp_step: float, ticks: int) -> dict[str, Any]:
    samples: dict[str, list[float]] = {name: [] for name in feeders}
    for _ in range(_ROUNDS):
        for name, feeder in feeders.items():
            feeder.warm_up(stamp_step)
            latencies = [feeder.tick(stamp_step) for _ in range(ticks // _ROUNDS)]
            samples[name] += [latency for latency in latencies if latency is not None]
    return {
        name: {"median_ms": float(np.median(values)), "p99_ms": float(np.percentile(values, 99)), "ticks": len(values)}
        for name, values in samples.items()
    }


def _measure_usage(feeder: _OdometryFeeder, nodes: dict[str, psutil.Process], period: float) -> dict[str, Any]:
    """Each node's CPU and memory, with odometry at its real rate."""
    for process in nodes.values():
        process.cpu_percent()  # each call gives the average since the one before
    for _ in range(round(_USAGE_DURATION / period)):
        feeder.tick(period, interval=period)
    return {
        name: {"cpu_percent": process.cpu_percent(), "memory_mb": process.memory_info().rss / 1e6}
        for name, process in nodes.items()
    }


def _namespace_arguments(namespace: str) -> list[str]:
    return ["--ros-args", "-r", f"__ns:={namespace}"]


@contextmanager
def _process(module: str, *arguments: str) -> Iterator[psutil.Process]:
    with subprocess.Popen([sys.executable, "-m", module, *arguments], stderr=subprocess.DEVNULL) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()
