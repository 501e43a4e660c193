"""Runs the on-board control path on this machine, with no ROS: is it right, and is it quick?"""

import math
import platform
import time
from typing import Any

import numpy as np

from auv_core import frames
from auv_core.control.loop import ControlLoop
from auv_core.controller import Controller
from auv_core.guidance.reference import Leg
from auv_core.vehicle.underwater import Vehicle
from auv_pid_baseline.pid import Pid
from auv_sac_controller.controller import PolicyLaw
from auv_sac_controller.policy import Policy

TOLERANCE = 1e-3  # of full thrust


def selfcheck(vehicle: Vehicle, policy: Policy, provider: str) -> dict[str, Any]:
    """`thrust` is each law's answer to a fixed manoeuvre, to compare between machines."""
    law, metadata = PolicyLaw(vehicle, policy), policy.metadata
    difference = None
    if metadata.probes:
        found = policy(np.array(metadata.probes, dtype=np.float32))
        difference = float(np.abs(vehicle.fraction(found - np.array(metadata.answers))).max())
    runs = {"sac": _run(vehicle, law), "pid": _run(vehicle, Pid(vehicle))}
    latency = {
        name: dict(zip(("median", "p99"), np.percentile(run[1], [50, 99]).tolist(), strict=True))
        for name, run in runs.items()
    }
    quick = max(each["p99"] for each in latency.values()) < 250 * vehicle.odometry_period
    return {
        "machine": platform.machine(),
        "provider": provider,
        "policy_difference": difference,
        "latency_ms": latency,
        "thrust": {name: run[0][::50] for name, run in runs.items()},
        "passed": bool(difference is not None and difference < TOLERANCE and quick),
    }


def _run(vehicle: Vehicle, law: Controller) -> tuple[list[list[float]], list[float]]:
    length, speed, scale = vehicle.scales
    loop, applied = ControlLoop(vehicle, law), np.zeros((1, vehicle.thrusters))
    reference = Leg((0.0, 0.0, -20.0), (100 * length, 0.0, -20.0), 0.4 * speed).row()
    dt, thrusts, times = law.period or vehicle.odometry_period, [], []
    for step in range(500):
        t = step * dt / scale
        attitude = frames.from_euler(0.1 * math.sin(t), 0.1 * math.cos(0.7 * t), 0.5 * math.sin(0.2 * t))
        position = (0.3 * speed * scale * t, 0.1 * length * math.sin(0.3 * t), -20.0)
        measured = np.array([[*position, *attitude, 0.3 * speed, 0.05 * speed * math.cos(t), 0.01, 0.02, -0.02, 0.03]])
        began = time.perf_counter()
        loop.observe(measured, applied, dt if step else 0.0)
        thrusts.append(loop.act(reference, applied)[0].tolist())
        times.append(1e3 * (time.perf_counter() - began))
    return thrusts, times
