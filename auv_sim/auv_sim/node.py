"""The simulator node, which runs one scene and publishes `/clock`, and the thrust cutoff for a bridged Gazebo."""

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

from auv_core.arrays import Array
from auv_core.settings import setting
from auv_core.state import POSITION
from auv_core.topics import output_topic
from auv_interfaces.msg import ThrusterCommand
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import ERROR, OK, BaseNode, Health
from auv_runtime.ros.clock import DeadlineClock
from auv_runtime.ros.meter import Meter
from auv_runtime.ros.parameters import Apply, CommonSettings
from auv_runtime.ros.qos import NEWEST, RELIABLE
from auv_sim.scenes.base import RangeScan
from auv_sim.scenes.factory import make_scene
from auv_sim.scenes.odometry_clock import OdometryClock
from auv_sim.scenes.settings import SceneSettings

THRUST_TIMEOUT = 0.5  # s without a command, after which a thruster stops, as hardware must

_START_TIME = 1.0  # s of simulated time; ROS takes a stamp of 0 to mean that there is none
_LOCKSTEP_TIMEOUT = 3.0  # s of wall time that lockstep waits for an answer; long, so that a busy machine loses none
_LOCKSTEP_POLL_PERIOD = 0.01  # s of wall time between checks of that deadline
# An odometry that is lost gets no answer to wait for. So while the stack's response to a silence is due, time runs at
# its real rate, or a busy computer would make that response late.
_PACED_SILENCE = 0.25  # s
_CUTOFF_PERIOD = 0.05  # s between the cutoff's checks; it acts this much early, so that it is never late
_TIME_ROUNDING = 1e-9  # s; keeps rounding from leaving a thruster on for one step too many
_QUEUE_DEPTH = 10  # messages; ROS's usual depth


class SimulatorSettings(SceneSettings, CommonSettings):
    real_time_factor: float = setting(1.0, "0 runs in lockstep, as fast as the nodes answer.", ge=0, le=100)
    clock_drift: float = setting(0.0, "What the odometry's stamps gain; negative for slow.", "s/s", ge=-0.5, le=0.5)
    odometry_rate: float = setting(0.0, "Publishes less often than every step; 0 for every step.", "Hz", ge=0)


class SimulatorNode(BaseNode[SimulatorSettings]):
    """It steps on a timer, or in lockstep as soon as the answer to its last odometry has reached the thrusters."""

    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", SimulatorSettings, **options)
        vehicle = self.load_any_vehicle()
        self._vehicle = vehicle
        self.scene = make_scene(vehicle, self.settings)
        self.world = self.scene.world
        self.frozen = False  # time runs, but the vehicle waits: for a flight that begins on arming
        self.on_step: Callable[[], None] = lambda: None
        self._outputs = np.zeros((1, vehicle.actuator_count))  # the last value on each actuator's topic
        self.odometry_time = _START_TIME  # when the last odometry was published
        self._steps = 0
        self._last_command_step = np.full(vehicle.actuator_count, -math.inf)  # when each of those came
        self._step_meter = Meter()

        self._answer: list[float] | None = None  # the supervisor's command for the last odometry
        self._answer_expected = False  # whether the last step published any odometry
        self._stack_answers = False  # whether the last odometry that was published got an answer
        self._lockstep_deadline = 0.0  # on the monotonic clock

        self._odometry = Odometry(child_frame_id=self.settings.base_frame)
        self._odometry.header.frame_id = self.settings.odom_frame
        self._truth = Odometry(child_frame_id=self.settings.base_frame)
        self._truth.header.frame_id = self.settings.odom_frame
        self._odometry_clock = OdometryClock()
        self._clock_out = self.create_publisher(Clock, "/clock", _QUEUE_DEPTH)
        self._odometry_out = self.create_publisher(Odometry, "odom", _QUEUE_DEPTH)
        self._truth_out = self.create_publisher(Odometry, "ground_truth", _QUEUE_DEPTH)
        if self.scene.range_scan() is not None:
            self._scan_out = self.create_publisher(LaserScan, "scan", _QUEUE_DEPTH)
        self.create_subscription(ThrusterCommand, "thruster_command", self._on_answer, RELIABLE)
        for index, actuator in enumerate(vehicle.actuators):
            topic = output_topic(actuator.topic, self.settings.simulated)
            self.create_subscription(Float64, topic, partial(self._on_thrust, index), RELIABLE)
        self._timer = self.every(_LOCKSTEP_POLL_PERIOD, self._on_timer)

        apply_settings = self.prepare(self.settings, changed=set(SimulatorSettings.model_fields))
        apply_settings()

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return _START_TIME + self._steps * self.world.dt

    @property
    def odometry_stamp(self) -> float:
        """The time by the clock that stamps the odometry."""
        return self.time + self._odometry_clock.offset

    @property
    def thrust(self) -> Array:
        """The command that the driver's last outputs stand for, as a batch of one."""
        return self._vehicle.to_hardware(self._outputs)

    def prepare(self, candidate: SimulatorSettings, changed: set[str]) -> Apply:
        apply_to_scene = self.scene.prepare(candidate, changed)

        def apply() -> None:
            if "real_time_factor" in changed:
                factor = candidate.real_time_factor
                period = self.world.dt / factor if factor else _LOCKSTEP_POLL_PERIOD
                self._timer.timer_period_ns = round(1e9 * period)
                self._timer.reset()
            apply_to_scene()

        return apply

    def stop(self) -> None:
        self._timer.cancel()
        self.frozen = True

    def health(self) -> Health:
        step_rate, _, _ = self._step_meter.read()
        values = {"time": self.time, "real_time_factor": step_rate * self.world.dt} | self.scene.diagnostics()
        if self.scene.problem:
            return Health(ERROR, self.scene.problem, values)
        return Health(OK, self.settings.simulator, values)

    @property
    def _in_lockstep(self) -> bool:
        return self.settings.real_time_factor == 0

    def _on_thrust(self, index: int, thrust: Float64) -> None:
        self._outputs[0, index] = thrust.data if math.isfinite(thrust.data) else 0.0
        self._last_command_step[index] = self._steps
        self._step_if_answered()

    def _on_answer(self, command: ThrusterCommand) -> None:
        if command.header.stamp == self._odometry.header.stamp:
            self._answer = list(command.thrust)
            self._step_if_answered()

    def _step_if_answered(self) -> None:
        """In lockstep, the answer must have come through the driver: as it is, or as the driver's zeros."""
        if self._answer is not None and self._in_lockstep and self._last_command_step.min() == self._steps:
            thrust = self.thrust[0].tolist()
            if thrust == self._answer or not any(thrust):
                self._step()

    def _on_timer(self) -> None:
        if not self._in_lockstep or time.monotonic() >= self._lockstep_deadline:
            self._step()

    def _step(self) -> None:
        if self._answer_expected:
            self._stack_answers = self._answer is not None
        self._answer = None
        if not self.frozen:
            silence = (self._steps - self._last_command_step) * self.world.dt
            self.scene.step(np.where(silence < THRUST_TIMEOUT - _TIME_ROUNDING, self.thrust, 0.0))
        self._steps += 1

        self._answer_expected = self._publish()
        self._lockstep_deadline = time.monotonic() + self._time_to_wait()
        self._step_meter.add()
        if not self.frozen:
            self.on_step()

    def _time_to_wait(self) -> float:
        """How long lockstep waits for an answer to this step, in seconds of wall time."""
        if not self._answer_expected:
            silence = self.time - self.odometry_time + _TIME_ROUNDING
            return self.world.dt if THRUST_TIMEOUT <= silence < THRUST_TIMEOUT + _PACED_SILENCE else 0.0
        if self._stack_answers:
            return _LOCKSTEP_TIMEOUT
        return self.world.dt  # until the stack is up, time runs at its real rate

    def _publish(self) -> bool:
        """Publish the clock, the sensors and the truth. Returns False if there was no odometry."""
        stamp = conversions.stamp_of(self.time)
        self._clock_out.publish(Clock(clock=stamp))
        scan = self.scene.range_scan()
        if scan is not None:
            header = Header(stamp=stamp, frame_id=self.settings.base_frame)
            self._scan_out.publish(_laser_scan(scan, header, self.world.dt))

        has_odometry = self._publish_odometry()
        self._truth.header.stamp = stamp
        conversions.fill_state(self._truth, self.world.state[0].tolist())
        self._truth_out.publish(self._truth)
        return has_odometry

    def _publish_odometry(self) -> bool:
        odometry = self._odometry
        is_due = self._odometry_clock.advance(self.world.dt, self.settings.clock_drift, self.settings.odometry_rate)
        odometry.header.stamp = conversions.stamp_of(self.odometry_stamp)
        measured = self.scene.measured[0].tolist()
        if not is_due or math.isnan(measured[POSITION]):
            return False
        # Odometry with no twist has NaN there in its row, and zeros in its message.
        conversions.fill_state(odometry, [0.0 if math.isnan(value) else value for value in measured])
        variances = self.scene.variances()
        if variances is not None:
            odometry.pose.covariance = np.diag(variances[:6]).ravel()
            odometry.twist.covariance = np.diag(variances[6:]).ravel()
        self._odometry_out.publish(odometry)
        self.odometry_time = self.time
        return True


def _laser_scan(scan: RangeScan, header: Header, period: float) -> LaserScan:
    increment = 2 * math.pi / len(scan.ranges)
    return LaserScan(
        header=header,
        angle_max=2 * math.pi - increment,
        angle_increment=increment,
        scan_time=period,
        range_max=scan.max_range,
        ranges=scan.ranges.tolist(),
    )


class ThrustCutoff(BaseNode[CommonSettings]):
    """Gazebo's thrusters never time out. Beside ros_gz_bridge, this stops them as hardware would."""

    def __init__(self, **options: Any) -> None:
        super().__init__("thrust_cutoff", CommonSettings, **options)
        topics = [output_topic(actuator.topic, simulated=True) for actuator in self.load_vehicle().actuators]
        self._deadline_clock = DeadlineClock(self)
        self._last_command_times = [-math.inf] * len(topics)
        self._thrust_out = [self.create_publisher(Float64, topic, RELIABLE) for topic in topics]
        for index, topic in enumerate(topics):
            self.create_subscription(Float64, topic, partial(self._on_thrust, index), NEWEST, raw=True)
        self.every(_CUTOFF_PERIOD, self._stop_silent_thrusters)

    def health(self) -> Health:
        return Health(OK, "watching", {})

    def _on_thrust(self, index: int, _: bytes) -> None:
        self._last_command_times[index] = self._deadline_clock.now()

    def _stop_silent_thrusters(self) -> None:
        for publisher, last_command_time in zip(self._thrust_out, self._last_command_times, strict=True):
            if self._deadline_clock.now() - last_command_time > THRUST_TIMEOUT - _CUTOFF_PERIOD:
                publisher.publish(Float64(data=0.0))
