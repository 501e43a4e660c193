"""The soak's faults that last, as they do at sea. Each says what the vehicle must do while it is on."""

import math
import random
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Bool

from auv_bringup.bench.soak.pilot import Pilot
from auv_bringup.bench.soak.truth_audit import TruthAudit
from auv_core import frames
from auv_core.controller_table import PID
from auv_core.state import POSITION
from auv_core.vehicle.underwater import Vehicle
from auv_runtime.client import Client
from auv_runtime.ros import conversions

_DURATION = 30.0  # s; long enough for the stack to notice a fault and to answer it
_DEAD_RECKONING_DURATION = 200.0  # s; by then the position's sigma is past 3 m
_NOTICING_TIME = 60.0  # s in which a fault that must end the dive has to
_BRIEF_UPSET = 15.0  # s; ten for a fault to be found, and five for the vehicle to right itself

_DRAG_RANGE = (0.1, 3.0)
_PULL_RANGE = (0.2, 0.4)  # of the thrusters' force in surge
_STRONG_CURRENT_RANGE = (1.0, 1.5)  # of the top speed
_DEPTH_OFFSET = 0.3  # m
_BAD_GAINS = {"kd": 20.0, "level_kp": 50.0, "heading_kp": 50.0, "level_kd": 0.2, "heading_kd": 0.2}
_CREEP = 0.001  # m by which a creeping goal moves each second
_CREEPING_GOAL_DISTANCE = 20.0  # vehicle lengths upstream
_OUTAGES = 3
_OUTAGE_RANGE = (0.6, 1.5)  # s; each is past the odometry's timeout, and too short to end the mission
_OUTAGE_INTERVAL = 3.0  # s


class FieldFaults:
    def __init__(
        self, client: Client, simulator: Any, vehicle: Vehicle, pilot: Pilot, truth: TruthAudit, rng: random.Random
    ) -> None:
        self._client = client
        self._simulator = simulator
        self._vehicle = vehicle
        self._pilot = pilot
        self._truth = truth
        self._rng = rng
        self._abort_publisher = client.create_publisher(Bool, "abort", 1)
        self._goal_publisher = client.create_publisher(PoseStamped, "goal_pose", 1)

    def by_name(self) -> dict[str, Callable[[], None]]:
        uniform = self._rng.uniform
        return {
            "wrong drag": lambda: self._fly_on(drag=math.exp(uniform(*map(math.log, _DRAG_RANGE)))),
            "dead reckoning": partial(self._fly_on, _DEAD_RECKONING_DURATION, navigation="dead_reckoning"),
            "unknown covariance": partial(self._fly_on, navigation="no_covariance"),
            "slow stamps": partial(self._fly_on, clock_drift=-0.02),
            "slow odometry": lambda: self._endure(odometry_rate=uniform(2, 5)),
            "attitude lost": partial(self._endure, navigation="attitude_lost"),
            "dvl lost": partial(self._give_up, navigation="dvl_lost"),
            "depth lost": partial(self._give_up, navigation="depth_lost"),
            "repeated outages": self._repeated_outages,
            "stern pull": self._stern_pull,
            "thruster dead": partial(self._damage_thruster, 0.0),
            "thruster reversed": self._reverse_thruster,
            "thruster stuck": self._stick_thruster,
            "bad gains": self._bad_gains,
            "creeping goal": self._creeping_goal,
            "abort in a strong current": self._abort_in_current,
            "surface": partial(self._surface, 0.0),
            "surface with a depth offset": lambda: self._surface(self._rng.choice([-_DEPTH_OFFSET, _DEPTH_OFFSET])),
        }

    # What the vehicle must do under a change of the simulator's parameters

    def _fly_on(self, seconds: float = _DURATION, **changes: Any) -> None:
        with self._pilot.changed("simulator", **changes):
            self._pilot.fly(seconds)
            self._pilot.expect(self._pilot.is_in_command, "gave up with no need")

    def _endure(self, **changes: Any) -> None:
        """It may give up, and need come up only once the fault has passed."""
        with self._pilot.changed("simulator", **changes):
            self._pilot.fly(_DURATION, stop_early=False)

    def _give_up(self, **changes: Any) -> None:
        with self._pilot.changed("simulator", **changes):
            self._pilot.fly(_NOTICING_TIME)
            self._pilot.expect_ascent()

    # The faults that take more than that

    def _repeated_outages(self) -> None:
        faults_before = self._pilot.status.fault_count
        for _ in range(_OUTAGES):
            with self._pilot.changed("simulator", dropout=1.0):
                self._pilot.wait(self._rng.uniform(*_OUTAGE_RANGE))
            self._pilot.wait(_OUTAGE_INTERVAL)
        self._pilot.expect(self._pilot.status.fault_count >= faults_before + _OUTAGES, "an outage was not reported")

    def _stern_pull(self) -> None:
        self._truth.allow(towing=self._vehicle.speed_scale)
        self._endure(pull=self._horizontal(self._vehicle.authority[0] * self._rng.uniform(*_PULL_RANGE)))

    def _damage_thruster(self, health: float) -> None:
        healths = [1.0] * self._vehicle.thrusters
        healths[self._rng.randrange(len(healths))] = health
        self._endure(thruster_health=healths)

    def _reverse_thruster(self) -> None:
        self._truth.allow(upset=_BRIEF_UPSET)
        self._damage_thruster(-1.0)

    def _stick_thruster(self) -> None:
        """Nothing that the stack sends can stop it, and the others may be too few to hold it."""
        self._truth.allow(upset=math.inf, towing=self._vehicle.speed_scale)
        thruster = self._rng.randrange(self._vehicle.thrusters)
        self._endure(stuck_thruster=thruster, stuck_thrust=self._rng.uniform(-1, 1))

    def _bad_gains(self) -> None:
        self._truth.allow(upset=_BRIEF_UPSET)
        with self._pilot.changed("supervisor", controller=PID.role), self._pilot.changed(PID.node_name, **_BAD_GAINS):
            faults_before = self._pilot.status.fault_count
            self._pilot.fly(_DURATION, stop_early=False)
            self._pilot.expect(self._pilot.status.fault_count > faults_before, "bad gains were not noticed")

    def _creeping_goal(self) -> None:
        """A goal that is sent anew each second, upstream in a current that the vehicle cannot stem."""
        current = self._strong_current()
        upstream = frames.scale(frames.vec_at(current, 0), -1 / math.hypot(*current))
        start = frames.vec_at(self._simulator.world.state[0].tolist(), POSITION)
        x, y, _ = frames.add_scaled(start, upstream, _CREEPING_GOAL_DISTANCE * self._vehicle.length_scale)
        goal = PoseStamped()
        with self._pilot.changed("simulator", current=current):
            for second in range(round(_NOTICING_TIME)):
                if not self._pilot.is_in_command:
                    break
                goal.pose.position = conversions.point_of((x + _CREEP * second, y, -self._pilot.deepest / 2))
                self._goal_publisher.publish(goal)
                self._pilot.wait(1.0)
            self._pilot.expect_ascent()

    def _abort_in_current(self) -> None:
        with self._pilot.changed("simulator", current=self._strong_current()):
            self._abort_publisher.publish(Bool(data=True))
            self._pilot.expect_ascent()
            self._abort_publisher.publish(Bool(data=False))

    def _surface(self, depth_offset: float) -> None:
        with self._pilot.changed("simulator", depth_offset=depth_offset):
            self._client.surface()
            self._pilot.expect_ascent()

    def _strong_current(self) -> list[float]:
        return self._horizontal(self._vehicle.speed_scale * self._rng.uniform(*_STRONG_CURRENT_RANGE))

    def _horizontal(self, size: float) -> list[float]:
        """In a random direction."""
        angle = self._rng.uniform(-math.pi, math.pi)
        return [float(size) * math.cos(angle), float(size) * math.sin(angle), 0.0]
