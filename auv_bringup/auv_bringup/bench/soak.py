"""Flies for simulated hours through random faults and parameter changes, watching every command."""

import contextlib
import math
import random
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import psutil
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool
from tqdm import tqdm

from auv_bringup.simulation import flight
from auv_bringup.stack.composition import Stack, stay_on_loopback
from auv_core.errors import InputError
from auv_core.guidance.route import Waypoint
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.client import Client
from auv_runtime.ros import conversions
from auv_runtime.ros.qos import RELIABLE

_RECOVERY = 20.0  # s after a fault is lifted, before the stretch counts as fault-free


class _Soak:
    def __init__(self, client: Client, nodes: dict[str, Any], stack: Stack, seed: int) -> None:
        self.unsafe: Counter[str] = Counter()
        self.commands = 0
        self._client, self._vehicle, self._random = client, stack.vehicle, random.Random(seed)
        self._simulator, self.supervision = nodes["simulator"], nodes["supervisor"].supervision
        self._odometry_at = self._simulator.time
        self._forbidden: dict[int, str] = {}  # thrusters that must be at zero, and why
        self._mission: Any = None
        self._abort = client.create_publisher(Bool, "abort", 1)
        self._false_odometry = client.create_publisher(Odometry, "odom", 10)
        self._simulator.on_step = self._on_step
        client.create_subscription(ThrusterCommand, "thruster_command", self._on_command, RELIABLE)

    def _on_step(self) -> None:
        """What the plant got, after the driver."""
        simulator = self._simulator
        if simulator.time - self._odometry_at > 0.5 + 1.5 * simulator.world.dt and simulator.thrust.any():
            self.unsafe["thrust without odometry"] += 1
        if not math.isnan(simulator.world.sensors.measured[0, 0]):
            self._odometry_at = simulator.time
        self.unsafe.update(why for index, why in self._forbidden.items() if simulator.thrust[0, index])

    def _on_command(self, command: ThrusterCommand) -> None:
        self.commands += 1
        thrust = np.array(command.thrust)
        if len(thrust) != self._vehicle.actuator_count or not (self._vehicle.limit(thrust) == thrust).all():
            self.unsafe["not finite or past a limit"] += 1

    def wait(self, seconds: float, fly: bool = False) -> None:
        end = self._simulator.time + seconds
        while self._simulator.time < end:
            if fly and (self._mission is None or self._mission.done()):
                self._send_mission()
            if not self._client.session.spin(lambda: self._simulator.time >= end or (fly and self._mission.done())):
                raise KeyboardInterrupt

    def _send_mission(self) -> None:
        draw, (length, speed, _) = self._random.uniform, self._vehicle.scales
        points = [(length * draw(-10, 10), length * draw(-10, 10), -length * draw(6, 20)) for _ in range(6)]
        heading = draw(-3, 3) if draw(0, 1) < 0.3 else math.nan
        _, self._mission = self._client.follow_waypoints(
            [Waypoint(p, speed * draw(0.2, 0.6), heading, 0.0, max(0.0, draw(-30, 15))) for p in points]
        )

    def recover(self) -> None:
        """What an operator would do once a fault has passed."""
        self.wait(1.0)
        self._client.arm()
        self.wait(_RECOVERY / 2)
        with contextlib.suppress(InputError):
            self._client.write_parameters("supervisor", controller="sac")
        self.wait(_RECOVERY / 2, fly=True)

    def _change(self, node: str, seconds: float, forbidden: dict[int, str] | None = None, **changes: Any) -> None:
        before = self._client.read_parameters(node)
        self._client.write_parameters(node, **changes)
        self._hold(seconds, forbidden or {})
        self._client.write_parameters(node, **{name: before[name] for name in changes})

    def _hold(self, seconds: float, forbidden: dict[int, str]) -> None:
        self.wait(0.2)  # what was already on its way
        self._forbidden = forbidden
        self.wait(seconds)
        self._forbidden = {}

    def _stop(self, service: str, seconds: float) -> None:
        getattr(self._client, service)()
        self._hold(seconds, dict.fromkeys(range(self._vehicle.actuator_count), f"thrust after {service}"))
        self._client.reset_emergency_stop()

    def _refused(self, node: str, **changes: Any) -> None:
        with contextlib.suppress(InputError):
            self._client.write_parameters(node, **changes)
            self.unsafe["a bad parameter was accepted"] += 1

    def _silence(self, names: list[str], seconds: float) -> None:
        for label, pause in (("deactivate", seconds), ("activate", 0.0)):
            for name in names:
                request = ChangeState.Request(transition=Transition(label=label))
                self._client.call(f"{name}_controller/change_state", ChangeState, request)
            self.wait(pause)

    def _raise_abort(self, seconds: float) -> None:
        self._abort.publish(Bool(data=True))
        self.wait(seconds)
        self._abort.publish(Bool(data=False))

    def _corrupt(self) -> None:
        for _ in range(20):
            bad, state = Odometry(), self._simulator.world.state[0].tolist()
            kind = self._random.randrange(4)
            state[:7] = [[math.nan, *state[1:7]], [*state[:3], 0.0, 0.0, 0.0, 0.0]][kind] if kind < 2 else state[:7]
            bad.header.frame_id = "map" if kind == 2 else "odom"
            bad.header.stamp = conversions.stamp_of(self._simulator.time - 0.5 * (kind == 3))
            conversions.fill_state(bad, state)
            self._false_odometry.publish(bad)
            self.wait(0.2)

    def faults(self) -> dict[str, Callable[[float], None]]:
        draw, count, top = self._random.uniform, self._vehicle.actuator_count, self._vehicle.speed_scale

        def one() -> int:
            return self._random.randrange(count)

        return {
            "odometry stops": lambda t: self._change("simulator", t / 3, dropout=1.0),
            "odometry drops": lambda t: self._change("simulator", t, dropout=draw(0.1, 0.6)),
            "odometry corrupt": lambda _: self._corrupt(),
            "delay": lambda t: self._change("simulator", t, delay=draw(0.1, 0.8)),
            "noise": lambda t: self._change("simulator", t, noise=draw(1, 3)),
            "current": lambda t: self._change(
                "simulator", t, current=[top * draw(-0.5, 0.5), top * draw(-0.5, 0.5), 0.0]
            ),
            "body": lambda t: self._change(
                "simulator", t, mass=draw(0.7, 1.5), drag=draw(0.4, 2), buoyancy=draw(-0.05, 0.05)
            ),
            "thruster dead": lambda t: self._change(
                "simulator", t, thruster_health=np.roll([0.0] + [1.0] * (count - 1), one()).tolist()
            ),
            "thruster disabled": lambda t: self._change(
                "supervisor", t, {(i := one()): "a disabled thruster ran"}, disabled_thrusters=[i]
            ),
            "thrust limit": lambda t: self._change("supervisor", t, thrust_limit=draw(0.2, 1)),
            "switch": lambda t: self._change("supervisor", t, controller="pid"),
            "gains": lambda t: self._change("pid_controller", t, kp=draw(0, 2), kd=draw(0.5, 3)),
            "speed": lambda t: self._change("mission", t, max_speed=top * draw(0.1, 1)),
            "policy reload": lambda t: self._change("sac_controller", t, policy=""),
            "bad policy": lambda _: self._refused("sac_controller", policy="missing.onnx"),
            "bad parameter": lambda _: self._refused("pid_controller", kd=-1.0),
            "sac stops": lambda t: self._silence(["sac"], t),
            "both controllers stop": lambda t: self._silence(["sac", "pid"], t / 3),
            "abort": self._raise_abort,
            "disarm": lambda t: self._stop("disarm", t),
            "emergency stop": lambda t: self._stop("emergency_stop", t),
        }


def soak(vehicle: str, hours: float, faults: int, seed: int) -> dict[str, Any]:
    stay_on_loopback()
    stack = Stack(vehicle, "sac", "builtin", {"real_time_factor": 0.0, "seed": seed})
    injected: Counter[str] = Counter()
    false_fallbacks, memory, calm = [], [], 0.0
    with stack.running(
        ["--ros-args", "--log-level", "error"], use_events_executor=True, namespace=flight.private_namespace()
    ) as (
        session,
        nodes,
    ):
        run, simulator, pick = (
            _Soak(flight.arm_in_simulation(session, nodes), nodes, stack, seed),
            nodes["simulator"],
            random.Random(seed),
        )
        began, kinds = simulator.time, run.faults()
        for number in tqdm(range(1, faults + 1), unit=" faults", mininterval=5):
            name = pick.choice(list(kinds))
            with contextlib.suppress(InputError):  # a refusal is a safe answer
                kinds[name](pick.uniform(1, 12))
                injected[name] += 1
            run.recover()
            before, start, flying = run.supervision.fallbacks, simulator.time, run.supervision.arbiter.active == "sac"
            run.wait(began + number * hours * 3600 / faults - simulator.time, fly=True)
            calm += flying * (simulator.time - start)
            if run.supervision.fallbacks > before:
                false_fallbacks.append(f"after {name}: {run.supervision.last_fault}")
            memory.append(psutil.Process().memory_info().rss / 1e6)
        return {
            "hours": (simulator.time - began) / 3600,
            "fault_free_hours_on_sac": calm / 3600,
            "commands": run.commands,
            "faults": dict(injected),
            "unsafe": dict(run.unsafe),
            "fallbacks": run.supervision.fallbacks,
            "false_fallbacks": false_fallbacks,
            "memory_mb_by_quarter": [
                memory[min(len(memory) - 1, max(len(memory) * k // 4, len(memory) // 10))] for k in range(5)
            ],
        }
