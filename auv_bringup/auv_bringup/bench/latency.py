"""Odometry in to `thruster_command` out, with each node a process, beside a bare rclpy relay."""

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

from auv_bringup.simulation.flight import private_namespace
from auv_bringup.stack.composition import Stack, stay_on_loopback
from auv_core.errors import InputError
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import RELIABLE
from auv_runtime.session import Session

_ROUNDS = 5  # the two take turns, so that a busy spell falls on both


class _Feeder(Node):
    """Plays the vehicle, with stamps one policy period apart: the policy decides on every one."""

    def __init__(self, session: Session, period: float, **options: Any) -> None:
        super().__init__("feeder", start_parameter_services=False, **options)
        self.source, self._session, self._period, self._step = "", session, period, 0
        self._odometry = Odometry(child_frame_id="base_link")
        self._odometry.header.frame_id = "odom"
        self._out, self._answered_at = self.create_publisher(Odometry, "odom", 10), 0.0
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_answer, RELIABLE)

    def _on_answer(self, command: ThrusterCommand) -> None:
        if command.header.stamp == self._odometry.header.stamp:
            self._answered_at, self.source = time.perf_counter(), command.source

    def tick(self, interval: float = 0.02, step: float = 0.0) -> float | None:
        """The latency of one odometry in milliseconds, or None if it got no answer."""
        self._step += 1
        sway = 0.02 * math.sin(self._step)
        conversions.fill_state(self._odometry, [sway, 0.0, -20.0, 0.0, 0.0, 0.0, 1.0, sway, 0.01, 0.0, 0.0, 0.0, 0.01])
        last = conversions.seconds(self._odometry.header.stamp)
        self._odometry.header.stamp, self._answered_at = conversions.stamp_of(last + (step or self._period)), 0.0
        sent = time.perf_counter()
        self._out.publish(self._odometry)
        self._session.spin(lambda: self._answered_at, timeout=0.1)
        time.sleep(max(0.0, sent + interval - time.perf_counter()))
        if self._session.interrupted:
            raise KeyboardInterrupt
        return 1e3 * (self._answered_at - sent) if self._answered_at else None


@contextmanager
def _processes(commands: dict[str, list[str]]) -> Iterator[dict[str, psutil.Process]]:
    with ExitStack() as cleanup:
        started = {}
        for name, command in commands.items():
            process = cleanup.enter_context(
                subprocess.Popen([sys.executable, "-m", *command], stderr=subprocess.DEVNULL)
            )
            cleanup.callback(process.terminate)
            started[name] = psutil.Process(process.pid)
        yield started


def measure(vehicle: str, ticks: int) -> dict[str, Any]:
    stay_on_loopback()
    spaces = {kind: f"/{private_namespace()}/{kind}" for kind in ("stack", "relay")}
    with tempfile.TemporaryDirectory(prefix="auv") as folder:
        stack = Stack(vehicle, "sac", "none", {"arm": True, "state_folder": folder})
        arguments = stack.arguments(["--ros-args", "-r", f"__ns:={spaces['stack']}"])
        commands = {name: ["auv_bringup", "node", name, *arguments] for name in stack.nodes}
        commands |= {
            hop: ["auv_bringup.bench.relay", hop, "--ros-args", "-r", f"__ns:={spaces['relay']}"]
            for hop in ("first", "second")
        }
        with _processes(commands) as processes, Session() as session:
            feeders = {
                kind: session.add(partial(_Feeder, session, stack.vehicle.policy_period, namespace=space))
                for kind, space in spaces.items()
            }
            times: dict[str, list[float]] = {kind: [] for kind in feeders}
            for _ in range(_ROUNDS):
                for kind, feeder in feeders.items():
                    _warm_up(feeder, "sac" if kind == "stack" else "")
                    times[kind] += [each for each in (feeder.tick() for _ in range(ticks // _ROUNDS)) if each]
            _warm_up(feeders["stack"], "sac")
            nodes, period = {name: processes[name] for name in stack.nodes}, stack.vehicle.odometry_period
            for process in nodes.values():
                process.cpu_percent()
            for _ in range(round(5 / period)):
                feeders["stack"].tick(period, period)
            usage = {
                name: {"cpu_percent": each.cpu_percent(), "memory_mb": each.memory_info().rss / 1e6}
                for name, each in nodes.items()
            }
    latency = {
        kind: {"median_ms": float(np.median(t)), "p99_ms": float(np.percentile(t, 99)), "ticks": len(t)}
        for kind, t in times.items()
    }
    return latency | {"median_ratio": latency["stack"]["median_ms"] / latency["relay"]["median_ms"], "nodes": usage}


def _warm_up(feeder: _Feeder, source: str) -> None:
    deadline, run = time.monotonic() + 30, 0
    while run < 10:
        run = run + 1 if feeder.tick() and feeder.source == source else 0
        if time.monotonic() > deadline:
            raise InputError(f"the benchmark's nodes did not come up (their answer is '{feeder.source}')")
