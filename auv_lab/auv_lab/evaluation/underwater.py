"""Flies a controller through a protocol's episodes and measures it as Sola et al. did."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from auv_core.arrays import Array
from auv_core.control.loop import ControlLoop
from auv_core.controller import Controller
from auv_core.errors import InputError
from auv_core.guidance.reference import face_along_track
from auv_core.vehicle.underwater import Vehicle
from auv_lab.evaluation.detection import DetectionTotals, detection_metrics
from auv_sim import rng
from auv_sim.closed_loop import ClosedLoop
from auv_sim.physics.world import Simulator, World, check_plant
from auv_sim.protocol import Protocol
from auv_sim.tasks import episodes
from auv_sim.tasks.episodes import Ending

PAPER_STEP = 0.1  # s; the paper counts in these, whatever the controller's rate
_BATCH_SIZE = 250  # episodes that are flown together; few enough to stay in the processor's cache
_REVERSAL_THRUST = 0.05  # of full thrust; a reversal goes from this to its opposite, so noise about zero is not one
_SATURATED_THRUST = 0.98  # of full thrust; a policy's tanh comes near its limit but never quite reaches it

# What is summed for each episode. A study's stored results have these keys.
_TOTALS = (
    "steps",
    "deviation",  # m from the line through the leg
    "deviation_squared",
    "u_sum",  # the norm of the rotor commands, rad/s: the paper's effort
    "energy",  # s at one thruster's full power
    "saturated",  # the fraction of the thrusters that are at their limit
    "reversals",  # for each thruster
    "settled",  # the steps over which the next two are summed
    "error_squared",  # m^2 from the station
    "heading_squared",  # rad^2
    "tilt",  # rad; this one is the maximum
)


@dataclass(frozen=True)
class UnderwaterTrial:
    """What is flown. Two controllers given the same trial meet the same episodes."""

    vehicle: Vehicle
    protocol: Protocol
    episodes: int = 500
    seed: int = 0
    speed: float = math.inf  # m/s that each leg asks for
    plant: Vehicle | None = None  # the simulated vehicle, if it is not the controllers'
    simulator: Simulator = "builtin"
    odometry_period: float | None = None  # s, if it is not the vehicle's
    protected: bool = True  # with the speed governor and the thruster tests, as on board
    free_heading: bool = True  # the paper's task has no heading

    # The measures that sweeps compare, with their labels.
    measures: ClassVar[dict[str, str]] = {
        "success": "success rate",
        "time": "time, s",
        "energy": "energy, s",
        "deviation": "deviation, m",
    }

    def __post_init__(self) -> None:
        check_plant(self.plant or self.vehicle, self.vehicle)

    @property
    def batch_size(self) -> int:
        return _BATCH_SIZE if self.simulator == "builtin" else 1  # Gazebo simulates one vehicle at a time

    def along_track(self) -> "UnderwaterTrial":
        return replace(self, free_heading=False)

    def changed(self, key: str, value: float) -> "UnderwaterTrial":
        """A copy with its speed, or one key of its protocol, changed."""
        if key == "speed":
            if not value > 0:
                raise InputError(f"speed: {value:g} should be above 0")
            return replace(self, speed=value)
        if key not in Protocol.model_fields:
            raise InputError(f"cannot vary '{key}'; choose speed or one of {', '.join(Protocol.model_fields)}")
        return replace(self, protocol=self.protocol.fitted(self.vehicle).changed(**{key: value}))

    def run(self, law: Controller, keys: rng.Keys) -> dict[str, Array]:
        """The totals of each of those episodes."""
        count = len(keys)
        world = self._make_world(count)
        world.reset(world.all_rows, keys)
        protocol = world.protocol
        reference = episodes.draw_references(protocol, keys, world.state, self.speed)
        if not self.free_heading:
            face_along_track(reference)
        closed_loop = ClosedLoop(ControlLoop(self.vehicle, law, count, protected=self.protected), world.step, world.dt)
        closed_loop.restart(world.all_rows, world.sensors.measured)

        accumulator = EpisodeTotals(self.vehicle, count, world.dt)
        detection = DetectionTotals(self.vehicle, failed=world.actuators.health == 0)
        scores = np.zeros((count, episodes.SCORE_SIZE))
        ending = np.zeros(count)
        while (running := ending == Ending.RUNNING).any():
            closed_loop.step(reference)
            episodes.score(scores, world.state, reference, world.current, self.vehicle.scales)
            time = world.time
            accumulator.add(world, scores, closed_loop.thrust, running, settled=time[0] > protocol.duration / 2)
            detection.add(closed_loop.thrust, closed_loop.loop.suspects, running, world.dt)
            ending = np.where(running, episodes.endings(protocol, world.state, scores, time), ending)
        return accumulator.totals | (detection.totals if self.protected else {}) | {"ending": ending}

    @staticmethod
    def per_episode(totals: dict[str, Array]) -> dict[str, Array]:
        """Each of the `measures`, for each episode."""
        return {
            "success": (totals["ending"] == Ending.SUCCESS).astype(float),
            "time": totals["steps"] * PAPER_STEP,
            "energy": totals["energy"],
            "deviation": totals["deviation"] / totals["steps"],
        }

    @staticmethod
    def summarise(totals: dict[str, Array]) -> dict[str, float | None]:
        return summarise(totals)

    def _make_world(self, count: int) -> World:
        dt = self.odometry_period or self.vehicle.odometry_period
        protocol = self.protocol.fitted(self.vehicle)
        return World(self.plant or self.vehicle, protocol, count, dt, self.simulator, self.vehicle.wiring)


class EpisodeTotals:
    """Sums over each episode, in which a step of the world counts as the number of paper steps that it lasts."""

    def __init__(self, vehicle: Vehicle, count: int, dt: float) -> None:
        self.totals = {name: np.zeros(count) for name in _TOTALS}
        self._vehicle = vehicle
        self._paper_steps = dt / PAPER_STEP
        self._direction = np.zeros((count, vehicle.thrusters))  # the sign of each thruster's last clear thrust

    def add(self, world: World, scores: Array, thrust: Array, running: Array, settled: bool) -> None:
        """Count one step of the episodes that are `running`. A hold's errors count once it has `settled`."""
        totals = self.totals
        steps = running * self._paper_steps
        deviation = scores[:, episodes.DEVIATION]
        u = world.actuators.rotor_command
        totals["steps"] += steps
        totals["deviation"] += steps * deviation
        totals["deviation_squared"] += steps * deviation**2
        totals["u_sum"] += steps * np.sqrt(np.einsum("ij,ij->i", u, u))
        totals["energy"] += steps * PAPER_STEP * world.actuators.power
        np.maximum(totals["tilt"], running * scores[:, episodes.TILT], out=totals["tilt"])

        fraction = self._vehicle.fraction(thrust)
        direction = np.where(np.abs(fraction) > _REVERSAL_THRUST, np.sign(fraction), self._direction)
        totals["saturated"] += steps * (np.abs(fraction) > _SATURATED_THRUST).mean(axis=1)
        totals["reversals"] += running * (direction * self._direction < 0).mean(axis=1)
        self._direction = direction

        if settled and world.protocol.station:
            totals["settled"] += steps
            totals["error_squared"] += steps * scores[:, episodes.DISTANCE] ** 2
            totals["heading_squared"] += steps * scores[:, episodes.HEADING_ERROR] ** 2


def summarise(totals: dict[str, Array]) -> dict[str, float | None]:
    """The paper's thirteen metrics, then ours. A mean over no episodes is None."""
    metrics = episodes.ending_rates(totals["ending"])
    over_all = _paper_metrics(totals)
    metrics |= over_all

    success = totals["ending"] == Ending.SUCCESS
    over_successes = {}
    if success.any():
        over_successes = _paper_metrics({name: values[success] for name, values in totals.items()})
    metrics |= {f"success_{name}": over_successes.get(name) for name in over_all}

    steps = totals["steps"].sum()
    minutes = steps * PAPER_STEP / 60
    metrics["mean_energy"] = float(totals["energy"].mean())
    metrics["saturation"] = float(totals["saturated"].sum() / steps)
    metrics["reversals_per_minute"] = float(totals["reversals"].sum() / minutes)
    metrics["max_tilt_deg"] = math.degrees(totals["tilt"].max())
    metrics["p99_tilt_deg"] = math.degrees(np.percentile(totals["tilt"], 99))
    metrics |= detection_metrics(totals)
    settled_steps = totals["settled"].sum()
    if settled_steps:
        metrics["station_rms"] = math.sqrt(totals["error_squared"].sum() / settled_steps)
        metrics["station_heading_rms_deg"] = math.degrees(math.sqrt(totals["heading_squared"].sum() / settled_steps))
    return metrics


def _paper_metrics(totals: dict[str, Array]) -> dict[str, float]:
    steps = totals["steps"].sum()
    deviation = float(totals["deviation"].sum() / steps)
    return {
        "mean_deviation": deviation,
        "sd_deviation": math.sqrt(max(0.0, totals["deviation_squared"].sum() / steps - deviation**2)),
        "mean_u_norm": float(totals["u_sum"].sum() / steps),
        "mean_steps": float(totals["steps"].mean()),
        "mean_u_sum": float(totals["u_sum"].mean()),
    }
