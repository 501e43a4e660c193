"""The simulator node: one scene, with `/clock`."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float64, Header

from auv_core.settings import setting
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import ERROR, OK, BaseNode, Health
from auv_runtime.ros.clock import DeadlineClock
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import Apply, CommonSettings
from auv_runtime.ros.qos import NEWEST, RELIABLE
from auv_sim.port.world import PortWorld
from auv_sim.scene import Conditions, Port, make_scene

THRUST_TIMEOUT = 0.5  # s without a command, after which a thruster stops, as hardware must
_PATIENCE = 3.0  # s of wall time that lockstep waits for an answer
_EPOCH = 1.0  # simulated time at the start; ROS takes 0 for no time at all


class SimulatorSettings(Conditions, CommonSettings):
    real_time_factor: float = setting(1.0, "0 runs in lockstep, as fast as the nodes answer.", ge=0, le=100)


class SimulatorNode(BaseNode[SimulatorSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", SimulatorSettings, **options)
        settings, vehicle = self.settings, self.load_any_vehicle()
        self.scene, count = make_scene(vehicle, settings), vehicle.actuator_count
        self.world = self.scene.world
        self.frozen = False  # time runs, but the vehicle waits: for a flight that begins on arming
        self.on_step: Callable[[], None] = lambda: None
        self._steps = 0
        self.thrust, self._heard = np.zeros((1, count)), np.full(count, -math.inf)  # and at which step
        self._answer: list[float] | None = None
        self._due, self._expecting, self._listening = 0.0, False, False
        self._rate = Meter()
        self._odometry = Odometry(child_frame_id=settings.base_frame)
        self._odometry.header.frame_id = settings.odom_frame

        self._clock_out = self.create_publisher(Clock, "/clock", 10)
        self._odometry_out = self.create_publisher(Odometry, "odom", 10)
        self._truth_out = self.create_publisher(Odometry, "ground_truth", 10)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_answer, RELIABLE)
        if isinstance(self.scene, Port):
            self._scan_out = self.create_publisher(LaserScan, "scan", 10)
        for index, topic in enumerate([actuator.topic for actuator in vehicle.actuators]):
            self.create_subscription(Float64, topic, partial(self._on_thrust, index), RELIABLE)
        self._timer = self.every(0.01, self._on_timer)
        self.prepare(settings, set(type(settings).model_fields))()

    @property
    def time(self) -> float:
        return _EPOCH + self._steps * self.world.dt

    def prepare(self, candidate: SimulatorSettings, changed: set[str]) -> Apply:
        change_scene = self.scene.prepare(candidate, changed)

        def apply() -> None:
            factor = candidate.real_time_factor
            if "real_time_factor" in changed:
                self._timer.timer_period_ns = round(1e9 * (self.world.dt / factor if factor else 0.01))
                self._timer.reset()
            change_scene()

        return apply

    def stop(self) -> None:
        self._timer.cancel()
        self.frozen = True

    def health(self) -> Health:
        values = {"time": self.time, "real_time_factor": self._rate.read()[0] * self.world.dt}
        if isinstance(self.scene, Port):
            values["goal"] = self.scene.world.goal[0].round(1).tolist()
        return Health(ERROR if self.scene.problem else OK, self.scene.problem or self.settings.simulator, values)

    def _on_thrust(self, index: int, thrust: Float64) -> None:
        self.thrust[0, index] = thrust.data if math.isfinite(thrust.data) else 0.0
        self._heard[index] = self._steps
        self._step_if_answered()

    def _on_answer(self, command: ThrusterCommand) -> None:
        if command.header.stamp == self._odometry.header.stamp:
            self._answer = list(command.thrust)
            self._step_if_answered()

    def _step_if_answered(self) -> None:
        """In lockstep, the answer must have come through the driver: as it is, or as its zeros."""
        if self._answer is not None and not self.settings.real_time_factor and self._heard.min() == self._steps:
            thrust = self.thrust[0].tolist()
            if thrust == self._answer or not any(thrust):
                self._step()

    def _on_timer(self) -> None:
        if self.settings.real_time_factor or time.monotonic() >= self._due:
            self._step()

    def _step(self) -> None:
        world = self.world
        if self._expecting:
            self._listening = self._answer is not None
        if not self.frozen:
            alive = (self._steps - self._heard) * world.dt < THRUST_TIMEOUT - 1e-9
            self.scene.step(self.thrust * alive)
        self._steps, self._answer = self._steps + 1, None
        self._odometry.header.stamp = stamp = conversions.stamp_of(self.time)
        self._clock_out.publish(Clock(clock=stamp))
        if isinstance(self.scene, Port):
            self._scan_out.publish(_scan(self.scene.world, Header(stamp=stamp, frame_id=self.settings.base_frame)))
        measured = self.scene.measured[0].tolist()
        lost = math.isnan(measured[0])
        if not lost:
            conversions.fill_state(self._odometry, [0.0 if math.isnan(each) else each for each in measured])  # no twist
            self._odometry_out.publish(self._odometry)
        conversions.fill_state(self._odometry, world.state[0].tolist())
        self._truth_out.publish(self._odometry)
        # Nothing answers odometry that was lost, nor any before the stack is up.
        self._expecting = not lost
        self._due = time.monotonic() + (0.0 if lost else _PATIENCE if self._listening else world.dt)
        self._rate.add()
        if not self.frozen:
            self.on_step()


def _scan(world: PortWorld, header: Header) -> LaserScan:
    step, reach = 2 * math.pi / world.vessel.rays, float(world.vessel.range)
    ranges = np.where(world.ranges[0] < reach, world.ranges[0], math.inf).tolist()
    return LaserScan(
        header=header, angle_max=2 * math.pi - step, angle_increment=step, scan_time=world.dt, range_max=reach,
        ranges=ranges,
    )  # fmt: skip


class ThrustCutoff(BaseNode[CommonSettings]):
    """Gazebo's thrusters never time out. Beside ros_gz_bridge, this stops them as hardware would."""

    def __init__(self, **options: Any) -> None:
        super().__init__("thrust_cutoff", CommonSettings, **options)
        topics = [actuator.topic for actuator in self.load_vehicle().actuators]
        self._time = DeadlineClock(self)
        self._heard = [-math.inf] * len(topics)
        self._out = [self.create_publisher(Float64, topic, RELIABLE) for topic in topics]
        for index, topic in enumerate(topics):
            self.create_subscription(Float64, topic, partial(self._on_thrust, index), NEWEST, raw=True)
        self.every(0.05, self._watch)

    def health(self) -> Health:
        return Health(OK, "watching", {})

    def _on_thrust(self, index: int, _: bytes) -> None:
        self._heard[index] = self._time.now()

    def _watch(self) -> None:
        for publisher, heard in zip(self._out, self._heard, strict=True):
            if self._time.now() - heard > THRUST_TIMEOUT - 0.05:
                publisher.publish(Float64(data=0.0))
