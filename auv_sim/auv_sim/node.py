"""The simulator node: one vehicle of a `World`, with `/clock`."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64

from auv_core.files import InputError
from auv_core.settings import setting
from auv_core.topics import thruster_topic
from auv_core.vehicle import load_vehicle
from auv_interfaces.msg import ThrusterCommand
from auv_runtime import messages
from auv_runtime.clock import DeadlineClock
from auv_runtime.component import OK, Component, Health
from auv_runtime.messages import NEWEST, RELIABLE
from auv_runtime.meter import Meter
from auv_runtime.parameters import Apply, Common
from auv_sim import draws
from auv_sim.protocol import MAX_DELAY, load_protocol
from auv_sim.world import Simulator, World, check_plant

THRUST_TIMEOUT = 0.5  # s without a command, after which a thruster stops, as hardware must
_PATIENCE = 3.0  # s of wall time that lockstep waits for an answer
_EPOCH = 1.0  # simulated time at the start; ROS takes 0 for no time at all
_NOISES = ("position_noise", "motion_noise", "action_noise")
_BODY = ("mass", "added_mass", "drag", "buoyancy")


class SimulatorSettings(Common):
    plant: str = setting("", "The simulated vehicle, if it is not the controllers' one.", live=False)
    simulator: Simulator = setting("builtin", "The physics.", live=False)
    seed: int = setting(0, "Of the noise.", live=False, ge=0)
    start: list[float] = setting([], "x, y, z at the start; empty for the protocol's.", "m", live=False)
    protocol: str = setting("", "Draw the conditions from this protocol, in place of those below.", live=False)
    episode: int = setting(0, "Which of the protocol's episodes.", live=False, ge=0)
    real_time_factor: float = setting(1.0, "0 runs in lockstep, as fast as the nodes answer.", ge=0, le=100)
    current: list[float] = setting([], "East, north, up; empty for 0.15 of the top speed, to the north-east.", "m/s")
    mass: float = setting(1.0, "Scales mass, inertia and volume together.", ge=0.5, le=5)
    added_mass: float = setting(1.0, "Scales the added mass.", ge=0.2, le=5)
    drag: float = setting(1.0, "Scales the damping.", ge=0, le=3)
    buoyancy: float = setting(0.0, "Extra buoyancy, as a share of the weight.", ge=-0.5, le=0.5)
    noise: float = setting(1.0, "Scales the paper's sensor and action noise.", ge=0, le=5)
    delay: float = setting(0.0, "From command to thruster.", "s", ge=0, le=MAX_DELAY)
    dropout: float = setting(0.0, "The share of odometry that is lost.", ge=0, le=1)
    thruster_health: list[float] = setting([], "The share of its thrust that each gives; empty for all of it.")


class SimulatorNode(Component[SimulatorSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", SimulatorSettings, **options)
        settings, self._vehicle = self.settings, self.load_vehicle()
        plant, count = load_vehicle(settings.plant or settings.vehicle), self._vehicle.thrusters
        check_plant(plant, self._vehicle)
        if len(settings.start) not in (0, 3):
            raise InputError("start: should be x, y and z")
        self._protocol = load_protocol(settings.protocol or "paper").fitted(self._vehicle)
        self.world = World(plant, self._protocol, 1, self._vehicle.odometry_period, settings.simulator)
        keys = draws.episode_keys(settings.seed, np.array([settings.episode]))
        start = np.array(settings.start) if settings.start else None
        self.world.reset(self.world.everyone, keys, start, None if settings.protocol else 0.0)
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
        for index in range(count):
            self.create_subscription(Float64, thruster_topic(index), partial(self._on_thrust, index), RELIABLE)
        self._timer = self.every(0.01, self._on_timer)
        self.prepare(settings, set(type(settings).model_fields))()

    @property
    def time(self) -> float:
        return _EPOCH + self._steps * self.world.dt

    def prepare(self, candidate: SimulatorSettings, changed: set[str]) -> Apply:
        count, world = self._vehicle.thrusters, self.world
        health = candidate.thruster_health or [1.0] * count
        if len(health) != count or not all(-2 <= share <= 2 for share in health):
            raise InputError(f"thruster_health: should be {count} numbers from -2 to 2")
        current = candidate.current or [0.12 * self._vehicle.speed_scale, 0.09 * self._vehicle.speed_scale, 0.0]
        if len(current) != 3 or math.hypot(*current) > 2 * self._vehicle.speed_scale:
            raise InputError(f"current: should be east, north and up, at most {2 * self._vehicle.speed_scale:g} m/s")
        noise = {name: [candidate.noise * sigma for sigma in getattr(self._protocol, name)] for name in _NOISES}
        protocol = self._protocol.changed(
            current_speed=math.hypot(*current), current_azimuth=math.atan2(current[1], current[0]),
            current_elevation=math.atan2(current[2], math.hypot(*current[:2])), **noise,
        )  # fmt: skip

        def apply() -> None:
            factor = candidate.real_time_factor
            if "real_time_factor" in changed:
                self._timer.timer_period_ns = round(1e9 * (world.dt / factor if factor else 0.01))
                self._timer.reset()
            if candidate.protocol:
                return
            world.protocol = protocol
            world.actuators.health[0], world.actuators.delay[0] = health, candidate.delay
            world.sensors.dropout[0] = candidate.dropout
            if changed & set(_BODY):
                world.plant.vary(world.everyone, *(np.array([getattr(candidate, name)]) for name in _BODY))

        return apply

    def stop(self) -> None:
        self._timer.cancel()
        self.frozen = True

    def health(self) -> Health:
        values = {"time": self.time, "real_time_factor": self._rate.read()[0] * self.world.dt}
        return Health(OK, self.settings.simulator, values)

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
            world.step(self.thrust * alive)
        self._steps, self._answer = self._steps + 1, None
        self._odometry.header.stamp = stamp = messages.stamp_of(self.time)
        self._clock_out.publish(Clock(clock=stamp))
        measured = world.sensors.measured[0].tolist()
        lost = math.isnan(measured[0])
        if not lost:
            messages.fill_state(self._odometry, measured)
            self._odometry_out.publish(self._odometry)
        messages.fill_state(self._odometry, world.state[0].tolist())
        self._truth_out.publish(self._odometry)
        # Nothing answers odometry that was lost, nor any before the stack is up.
        self._expecting = not lost
        self._due = time.monotonic() + (0.0 if lost else _PATIENCE if self._listening else world.dt)
        self._rate.add()
        if not self.frozen:
            self.on_step()


class ThrustCutoff(Component[Common]):
    """Gazebo's thrusters never time out. Beside ros_gz_bridge, this stops them as hardware would."""

    def __init__(self, **options: Any) -> None:
        super().__init__("thrust_cutoff", Common, **options)
        topics = [thruster_topic(index) for index in range(self.load_vehicle().thrusters)]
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
