"""`auv selfcheck`: runs the on-board control path on this machine, with no ROS, to see that it is right and quick."""

import math
import platform
import time
from typing import Any

import numpy as np

from auv_core import frames
from auv_core.arrays import Array
from auv_core.control.loop import ControlLoop
from auv_core.controller import Controller
from auv_core.controller_table import PID, SAC
from auv_core.guidance.reference import Leg
from auv_core.vehicle.underwater import Vehicle
from auv_pid_baseline.pid import Pid
from auv_sac_controller.controller import PolicyLaw
from auv_sac_controller.policy import Policy

_THRUST_TOLERANCE = 1e-3  # of full thrust; execution providers round differently
_LATENCY_BUDGET = 0.25  # of the odometry period, which leaves the rest for ROS and the other nodes
_STEPS = 500  # enough to estimate a 99th percentile
_THRUST_SAMPLING = 50  # steps between the thrusts that are reported
_Z = -20.0  # m; well under the surface


def selfcheck(vehicle: Vehicle, policy: Policy, provider: str) -> dict[str, Any]:
    """The result's `thrust` is each law's answer to a fixed manoeuvre, to compare between machines."""
    laws: dict[str, Controller] = {SAC.name: PolicyLaw(vehicle, policy), PID.name: Pid(vehicle)}
    difference = policy.probe_error
    latency, thrust = {}, {}
    for name, law in laws.items():
        thrusts, milliseconds = _run_manoeuvre(vehicle, law)
        median, p99 = np.percentile(milliseconds, [50, 99]).tolist()
        latency[name] = {"median": median, "p99": p99}
        thrust[name] = thrusts[::_THRUST_SAMPLING]
    budget_ms = 1e3 * _LATENCY_BUDGET * vehicle.odometry_period
    is_quick = all(figures["p99"] < budget_ms for figures in latency.values())
    is_right = difference is not None and difference < _THRUST_TOLERANCE
    return {
        "machine": platform.machine(),
        "provider": provider,
        "policy_difference": difference,
        "latency_ms": latency,
        "thrust": thrust,
        "passed": is_right and is_quick,
    }


def _run_manoeuvre(vehicle: Vehicle, law: Controller) -> tuple[list[list[float]], list[float]]:
    """The thrust at each step, and the milliseconds that it took. The loop is open, so differences do not grow."""
    loop = ControlLoop(vehicle, law)
    applied = np.zeros((1, vehicle.thrusters))
    reference = _reference(vehicle)
    dt = law.period or vehicle.odometry_period
    thrusts, milliseconds = [], []
    for step in range(_STEPS):
        measured = _measured_state(vehicle, step * dt)
        start = time.perf_counter()
        loop.observe(measured, applied, dt if step else 0.0)
        thrusts.append(loop.act(reference, applied)[0].tolist())
        milliseconds.append(1e3 * (time.perf_counter() - start))
    return thrusts, milliseconds


# The manoeuvre is a weaving run along a straight leg. Its figures are arbitrary and only have to move every axis.
# Changing one changes the thrust that is compared between machines.


def _reference(vehicle: Vehicle) -> Array:
    return Leg((0.0, 0.0, _Z), (100 * vehicle.length_scale, 0.0, _Z), speed=0.4 * vehicle.speed_scale).row()


def _measured_state(vehicle: Vehicle, seconds: float) -> Array:
    length_scale, speed_scale, time_scale = vehicle.scales
    t = seconds / time_scale
    position = (0.3 * speed_scale * time_scale * t, 0.1 * length_scale * math.sin(0.3 * t), _Z)
    attitude = frames.from_euler(0.1 * math.sin(t), 0.1 * math.cos(0.7 * t), 0.5 * math.sin(0.2 * t))
    velocity = (0.3 * speed_scale, 0.05 * speed_scale * math.cos(t), 0.01)
    angular_velocity = (0.02, -0.02, 0.03)
    return np.array([[*position, *attitude, *velocity, *angular_velocity]])
