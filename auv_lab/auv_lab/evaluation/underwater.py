"""Flies a controller through a protocol's episodes and measures it as Sola et al. did."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from auv_core.arrays import Array
from auv_core.control.loop import ControlLoop
from auv_core.controller import Controller, FaultTolerant
from auv_core.errors import InputError
from auv_core.vehicle.underwater import Vehicle
from auv_sim import rng
from auv_sim.physics.world import Simulator, World, check_plant
from auv_sim.protocol import Protocol
from auv_sim.tasks import episodes
from auv_sim.tasks.episodes import Ending

STEP = 0.1  # s; the paper counts in these, whatever the controller's rate
MAX_EPISODES = 1_000_000
_REVERSAL = 0.05  # a reversal crosses from this share of full thrust to its opposite


@dataclass(frozen=True)
class Trial:
    """What is flown. Two controllers given the same trial meet the same episodes."""

    vehicle: Vehicle
    protocol: Protocol
    episodes: int = 500
    seed: int = 0
    speed: float = math.inf
    plant: Vehicle | None = None  # the simulated vehicle, if it is not the controllers'
    simulator: Simulator = "builtin"

    measures: ClassVar[dict[str, str]] = {
        "success": "success rate", "time": "time, s", "energy": "energy, s", "deviation": "deviation, m",
    }  # fmt: skip

    def __post_init__(self) -> None:
        check_plant(self.plant or self.vehicle, self.vehicle)

    @property
    def batch(self) -> int:
        return 250 if self.simulator == "builtin" else 1  # small enough to stay in the processor's cache

    def changed(self, key: str, value: float) -> "Trial":
        if key == "speed":
            if not value > 0:
                raise InputError(f"speed: {value:g} should be above 0")
            return replace(self, speed=value)
        if key not in Protocol.model_fields:
            raise InputError(f"cannot vary '{key}'; choose speed or one of {', '.join(Protocol.model_fields)}")
        return replace(self, protocol=self.protocol.fitted(self.vehicle).changed(**{key: value}))

    def fly(self, law: Controller, keys: rng.Keys) -> dict[str, Array]:
        """Totals for each of those episodes."""
        return _fly_batch(law, self, keys)

    @staticmethod
    def per_episode(totals: dict[str, Array]) -> dict[str, Array]:
        return {
            "success": 1.0 * (totals["ending"] == Ending.SUCCESS),
            "time": totals["steps"] * STEP,
            "energy": totals["energy"],
            "deviation": totals["deviation"] / totals["steps"],
        }

    @staticmethod
    def summarise(totals: dict[str, Array]) -> dict[str, float | None]:
        return summarise(totals)


def _fly_batch(law: Controller, trial: Trial, keys: rng.Keys) -> dict[str, Array]:
    vehicle, count = trial.vehicle, len(keys)
    protocol, dt = trial.protocol.fitted(vehicle), vehicle.odometry_period
    if not law.filtered:
        # The paper ran its PID at its own rate, with attitude noise on each quaternion component.
        protocol, dt = protocol.changed(quaternion_noise=True), law.period
    world = World(trial.plant or vehicle, protocol, count, dt, trial.simulator)
    world.reset(world.everyone, keys)
    reference = episodes.draw_references(protocol, keys, world.state, trial.speed)
    loop, tally = ControlLoop(vehicle, law, count), EpisodeTotals(vehicle, count, dt)
    scores = np.zeros((count, episodes.SCORE_SIZE))
    ending, reviewed = np.zeros(count), isinstance(law, FaultTolerant)  # no other law would use the findings
    thrust = np.zeros((count, vehicle.thrusters))
    loop.observe(world.sensors.measured, thrust, 0.0)
    while (flying := ending == Ending.FLYING).any():
        answer = loop.act(reference, thrust)
        thrust = world.sensors.answered(np.where(np.isnan(answer), 0.0, answer), thrust)
        loop.observe(world.step(thrust), thrust, dt)
        if reviewed:
            loop.review(thrust)
        episodes.score(scores, world.state, reference, world.current, vehicle.scales)
        time = world.time
        tally.add(world, scores, thrust, flying, settled=time[0] > protocol.duration / 2)
        ending = np.where(flying, episodes.endings(protocol, world.state, scores, time), ending)
    return tally.totals | {"ending": ending}


class EpisodeTotals:
    """Sums over each episode's steps."""

    def __init__(self, vehicle: Vehicle, count: int, dt: float) -> None:
        names = ["steps", "deviation", "deviation_squared", "u_sum", "energy", "saturated", "reversals"]
        names += ("settled", "error_squared", "heading_squared", "tilt")
        self.totals = {name: np.zeros(count) for name in names}
        self._vehicle, self._steps = vehicle, dt / STEP
        self._side = np.zeros((count, vehicle.thrusters))

    def add(self, world: World, scores: Array, thrust: Array, flying: Array, settled: bool) -> None:
        totals, steps = self.totals, flying * self._steps
        share, deviation = self._vehicle.fraction(thrust), scores[:, episodes.DEVIATION]
        side = np.where(np.abs(share) > _REVERSAL, np.sign(share), self._side)
        u = world.actuators.rotor_command
        totals["steps"] += steps
        totals["deviation"] += steps * deviation
        totals["deviation_squared"] += steps * deviation**2
        totals["u_sum"] += steps * np.sqrt(np.einsum("ij,ij->i", u, u))
        totals["energy"] += steps * STEP * world.actuators.power
        totals["saturated"] += steps * (np.abs(share) > 0.98).mean(1)
        totals["reversals"] += flying * (side * self._side < 0).mean(1)
        np.maximum(totals["tilt"], flying * scores[:, episodes.TILT], out=totals["tilt"])
        self._side = side
        if settled and world.protocol.station:
            totals["settled"] += steps
            totals["error_squared"] += steps * scores[:, episodes.DISTANCE] ** 2
            totals["heading_squared"] += steps * scores[:, episodes.HEADING_ERROR] ** 2


def summarise(totals: dict[str, Array]) -> dict[str, float | None]:
    """The paper's thirteen metrics, then ours. A mean over no episodes is None."""
    ending, steps = totals["ending"], totals["steps"].sum()
    success, metrics = ending == Ending.SUCCESS, episodes.rates(ending)
    overall = _paper_metrics(totals)
    successful = _paper_metrics({name: values[success] for name, values in totals.items()}) if success.any() else {}
    metrics |= overall | {f"success_{name}": successful.get(name) for name in overall}
    metrics["mean_energy"] = float(totals["energy"].mean())
    metrics["saturation"] = float(totals["saturated"].sum() / steps)
    metrics["reversals_per_minute"] = float(totals["reversals"].sum() / (steps * STEP / 60))
    metrics["max_tilt_deg"] = math.degrees(totals["tilt"].max())
    if settled := totals["settled"].sum():
        metrics["station_rms"] = math.sqrt(totals["error_squared"].sum() / settled)
        metrics["station_heading_rms_deg"] = math.degrees(math.sqrt(totals["heading_squared"].sum() / settled))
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
