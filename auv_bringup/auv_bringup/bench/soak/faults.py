"""The soak's brief faults and parameter changes. Each is applied for some simulated seconds, and then undone."""

import contextlib
import math
import random
from collections.abc import Callable
from typing import Any

from nav_msgs.msg import Odometry
from std_msgs.msg import Bool

from auv_bringup.bench.soak.audit import SafetyAudit
from auv_bringup.bench.soak.pilot import Pilot
from auv_bringup.bench.soak.truth_audit import TruthAudit
from auv_core.controller_table import PID, SAC, ControllerSpec
from auv_core.errors import InputError
from auv_core.state import ATTITUDE, POSITION, VELOCITY
from auv_core.vehicle.base import VehicleBase
from auv_runtime.client import Client
from auv_runtime.ros import conversions

_COMMAND_LATENCY = 0.2  # s in which commands from before a change may still reach the plant
# The duration of a fault that leaves the vehicle with no control is divided by this. It then falls about as often
# under as over the 2 s after which a mission does not resume.
_OUTAGE_SHORTENING = 3

_UNHOLDABLE_DELAY = 0.5  # time scales; with more, a controller's answer to a swing comes in time to feed it

_CORRUPT_MESSAGES = 20
_CORRUPT_INTERVAL = 0.2  # s
_STALE_STAMP_AGE = 0.5  # s


class FaultInjector:
    def __init__(
        self,
        client: Client,
        simulator: Any,
        vehicle: VehicleBase,
        pilot: Pilot,
        audit: SafetyAudit,
        truth: TruthAudit,
        rng: random.Random,
    ) -> None:
        self._client = client
        self._simulator = simulator
        self._vehicle = vehicle
        self._pilot = pilot
        self._audit = audit
        self._truth = truth
        self._rng = rng
        self._abort_publisher = client.create_publisher(Bool, "abort", 1)
        self._odometry_publisher = client.create_publisher(Odometry, "odom", 10)

    def by_name(self) -> dict[str, Callable[[float], None]]:
        """Each takes its duration `t`. The parameters' units are in docs/parameters.md."""
        change, uniform, client = self._change, self._rng.uniform, self._client
        top_speed = self._vehicle.speed_scale
        faults: dict[str, Callable[[float], None]] = {
            "odometry stops": lambda t: change(t / _OUTAGE_SHORTENING, "simulator", dropout=1.0),
            "odometry drops": lambda t: change(t, "simulator", dropout=uniform(0.1, 0.6)),
            "odometry corrupt": lambda _: self._publish_corrupt_odometry(),
            "delay": lambda t: self._delay(t, uniform(0.1, 0.8)),
            "noise": lambda t: change(t, "simulator", noise=uniform(1, 3)),
            "current": lambda t: change(
                t, "simulator", current=[top_speed * uniform(-0.5, 0.5), top_speed * uniform(-0.5, 0.5), 0.0]
            ),
            "body": lambda t: change(
                t, "simulator", mass=uniform(0.7, 1.5), drag=uniform(0.4, 2), buoyancy=uniform(-0.05, 0.05)
            ),
            "thruster disabled": self._disable_thruster,
            "thrust limit": lambda t: change(t, "supervisor", thrust_limit=uniform(0.2, 1)),
            "gains": lambda t: change(t, PID.node_name, kp=uniform(0, 2), kd=uniform(0.5, 3)),
            "speed": lambda t: change(t, "mission", max_speed=top_speed * uniform(0.1, 1)),
            "bad parameter": lambda _: self._expect_refusal(PID.node_name, kd=-1.0),
            "abort": self._abort,
            "disarm": lambda t: self._stop(t, client.disarm, "thrust after disarm"),
            "emergency stop": lambda t: self._stop(t, client.emergency_stop, "thrust after emergency_stop"),
        }
        if self._pilot.controller == PID.role:
            return faults | {"pid stops": lambda t: self._deactivate(t / _OUTAGE_SHORTENING, [PID])}
        return faults | {
            "switch": lambda t: change(t, "supervisor", controller=PID.role),
            "policy reload": lambda t: change(t, SAC.node_name, policy=""),
            "bad policy": lambda _: self._expect_refusal(SAC.node_name, policy="missing.onnx"),
            "sac stops": lambda t: self._deactivate(t, [SAC]),
            "both controllers stop": lambda t: self._deactivate(t / _OUTAGE_SHORTENING, [SAC, PID]),
        }

    def _hold(self, seconds: float, must_be_zero: dict[int, str]) -> None:
        self._pilot.wait(_COMMAND_LATENCY)
        self._audit.must_be_zero = must_be_zero
        self._pilot.wait(seconds)
        self._audit.must_be_zero = {}

    def _change(self, seconds: float, node: str, **changes: Any) -> None:
        with self._pilot.changed(node, **changes):
            self._hold(seconds, must_be_zero={})

    def _delay(self, seconds: float, delay: float) -> None:
        if delay > _UNHOLDABLE_DELAY * self._vehicle.time_scale:
            self._truth.allow(upset=math.inf)
        self._change(seconds, "simulator", delay=delay)

    def _disable_thruster(self, seconds: float) -> None:
        thruster = self._rng.randrange(self._vehicle.actuator_count)
        with self._pilot.changed("supervisor", disabled_thrusters=[thruster]):
            self._hold(seconds, must_be_zero={thruster: "a disabled thruster ran"})

    def _stop(self, seconds: float, request_stop: Callable[[], str], violation: str) -> None:
        request_stop()
        self._hold(seconds, must_be_zero=dict.fromkeys(range(self._vehicle.actuator_count), violation))
        self._client.reset_emergency_stop()

    def _expect_refusal(self, node: str, **changes: Any) -> None:
        with contextlib.suppress(InputError):
            self._client.write_parameters(node, **changes)
            self._audit.violations["a bad parameter was accepted"] += 1

    def _deactivate(self, seconds: float, controllers: list[ControllerSpec]) -> None:
        for controller in controllers:
            self._client.change_state(controller.node_name, "deactivate")
        self._pilot.wait(seconds)
        for controller in controllers:
            self._client.change_state(controller.node_name, "activate")

    def _abort(self, seconds: float) -> None:
        self._abort_publisher.publish(Bool(data=True))
        self._pilot.wait(seconds)
        self._abort_publisher.publish(Bool(data=False))

    def _publish_corrupt_odometry(self) -> None:
        """These messages come between the simulator's good ones."""
        for _ in range(_CORRUPT_MESSAGES):
            state = self._simulator.world.state[0].tolist()
            frame, stamp = "odom", self._simulator.odometry_stamp
            match self._rng.choice(["not a number", "zero quaternion", "wrong frame", "stale stamp"]):
                case "not a number":
                    state[POSITION] = math.nan
                case "zero quaternion":
                    state[ATTITUDE:VELOCITY] = [0.0, 0.0, 0.0, 0.0]
                case "wrong frame":
                    frame = "map"
                case "stale stamp":
                    stamp -= _STALE_STAMP_AGE
            odometry = Odometry()
            odometry.header.frame_id = frame
            odometry.header.stamp = conversions.stamp_of(stamp)
            conversions.fill_state(odometry, state)
            self._odometry_publisher.publish(odometry)
            self._pilot.wait(_CORRUPT_INTERVAL)
