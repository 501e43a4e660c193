"""The time from odometry to `thruster_command` with each node a process, beside that of a bare rclpy relay."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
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
from auv_core.estimation.state_filter import StateFilter
from auv_core.frames import ZERO, from_euler
from auv_core.state import STATE_SIZE
from auv_core.vehicle.underwater import Vehicle, require_underwater
from auv_interfaces.msg import Status, ThrusterCommand
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import LATCHED, RELIABLE
from auv_runtime.session import Session

_ANSWER_TIMEOUT = 0.1  # s; a later answer counts as none
_WARM_UP_ANSWERS = 10  # in a row, to show that the nodes have found each other and the stack is armed
_WARM_UP_TIMEOUT = 30.0  # s
_USAGE_DURATION = 5.0  # s over which the use of the CPU is averaged
_START = (0.0, 0.0, -5.0)  # m; under water, and within any depth rating


class _OdometryFeeder(Node):
    """Stands in for the vehicle: it publishes odometry, and times the answer.

    The vehicle must move as it is told, or the stack would find its thrusters dead. A state filter that gets no
    measurements runs the model for that, and needs no simulator on board.
    """

    def __init__(self, session: Session, vehicle: Vehicle, expected_source: str, **options: Any) -> None:
        super().__init__("feeder", start_parameter_services=False, **options)
        self._session = session
        self._expected_source = expected_source
        self._status = Status()
        self._answer = ThrusterCommand()
        self._answered_at: float | None = None
        self._sent_at = time.perf_counter()
        self._thrust = np.zeros((1, vehicle.thrusters))
        self._model = StateFilter(vehicle)
        self._model.restart(np.ones(1, dtype=bool), np.array([[*_START, *from_euler(0, 0, 0), *ZERO, *ZERO]]))
        self._odometry = Odometry(child_frame_id="base_link")
        self._odometry.header.frame_id = "odom"
        self._publisher = self.create_publisher(Odometry, "odom", 10)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_answer, RELIABLE)
        self.create_subscription(Status, "status", self._on_status, LATCHED)

    @property
    def problem(self) -> str:
        return self._status.not_ready or self._status.last_fault or "its nodes do not answer"

    def tick(self, interval: float) -> float | None:
        """Send one odometry, and return after `interval` with its latency in milliseconds.

        That is None if it was not answered, or not by the expected source.
        """
        self._advance()
        self._answered_at = None
        self._sent_at = time.perf_counter()
        self._publisher.publish(self._odometry)
        self._session.spin(lambda: self._answered_at, timeout=_ANSWER_TIMEOUT)
        self._session.spin(timeout=self._sent_at + interval - time.perf_counter())
        if self._session.interrupted:
            raise KeyboardInterrupt
        if self._answered_at is None or self._answer.source != self._expected_source:
            return None
        return 1e3 * (self._answered_at - self._sent_at)

    def _advance(self) -> None:
        elapsed = np.array([time.perf_counter() - self._sent_at])
        state = self._model.update(np.full((1, STATE_SIZE), np.nan), self._thrust, elapsed)
        conversions.fill_state(self._odometry, state[0, :STATE_SIZE].tolist())
        self._odometry.header.stamp = self.get_clock().now().to_msg()

    def _on_status(self, status: Status) -> None:
        self._status = status

    def _on_answer(self, command: ThrusterCommand) -> None:
        if command.header.stamp == self._odometry.header.stamp:
            self._answered_at = time.perf_counter()
            self._answer = command
        if command.source:  # the relay's has none
            self._thrust[0] = command.thrust


def measure(vehicle_name: str, ticks: int) -> dict[str, Any]:
    stay_on_loopback()
    stack_namespace = f"/{private_namespace()}/stack"
    relay_namespace = f"/{private_namespace()}/relay"
    with ExitStack() as cleanup:
        state_folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="auv"))
        stack = Stack(vehicle_name, SAC.name, "none", {"arm": True, "state_folder": state_folder, "simulated": True})
        vehicle = require_underwater(stack.vehicle)
        arguments = stack.arguments(_namespace_arguments(stack_namespace))
        nodes = {name: cleanup.enter_context(_process("auv_bringup", "node", name, *arguments)) for name in stack.nodes}
        for hop in relay.HOPS:
            cleanup.enter_context(_process(relay.__name__, hop, *_namespace_arguments(relay_namespace)))
        session = cleanup.enter_context(Session())
        feeders = {
            "stack": session.add(partial(_OdometryFeeder, session, vehicle, SAC.role, namespace=stack_namespace)),
            "relay": session.add(partial(_OdometryFeeder, session, vehicle, "", namespace=relay_namespace)),
        }
        latency = _measure_latency(feeders, vehicle.policy_period, ticks)
        usage = _measure_usage(feeders["stack"], nodes, vehicle.odometry_period)
    return latency | {"median_ratio": latency["stack"]["median_ms"] / latency["relay"]["median_ms"], "nodes": usage}


def _measure_latency(feeders: dict[str, _OdometryFeeder], policy_period: float, ticks: int) -> dict[str, Any]:
    """Each gets one odometry in a policy period, so that the policy decides on every one.

    They take turns, so that a busy spell of the machine affects both.
    """

    def take_turns() -> dict[str, float | None]:
        return {name: feeder.tick(policy_period / len(feeders)) for name, feeder in feeders.items()}

    deadline, answers = time.monotonic() + _WARM_UP_TIMEOUT, 0
    while answers < _WARM_UP_ANSWERS and time.monotonic() < deadline:
        answers = 0 if None in take_turns().values() else answers + 1
    turns = [take_turns() for _ in range(ticks)] if answers == _WARM_UP_ANSWERS else []
    figures = {name: summarise([turn[name] for turn in turns]) for name in feeders}
    if any(each["median_ms"] is None for each in figures.values()):
        raise InputError(f"the benchmark's stack is not flying on the policy: {feeders['stack'].problem}")
    return figures


def summarise(latencies: Sequence[float | None]) -> dict[str, Any]:
    """An unanswered tick, None, ranks as the slowest. A percentile that falls on one is None too."""
    answered = sorted(latency for latency in latencies if latency is not None)

    def percentile(percent: int) -> float | None:
        rank = math.ceil(percent * len(latencies) / 100)
        return answered[rank - 1] if 0 < rank <= len(answered) else None

    return {
        "median_ms": percentile(50),
        "p99_ms": percentile(99),
        "ticks": len(answered),
        "unanswered": len(latencies) - len(answered),
    }


def _measure_usage(feeder: _OdometryFeeder, nodes: dict[str, psutil.Process], period: float) -> dict[str, Any]:
    """Each node's CPU and memory, with odometry at its real rate."""
    for process in nodes.values():
        process.cpu_percent()  # each call gives the average since the one before
    for _ in range(round(_USAGE_DURATION / period)):
        feeder.tick(period)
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
