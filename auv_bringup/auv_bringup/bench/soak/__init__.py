"""`auv bench soak`: flies for simulated hours through random faults, auditing every command and the true state."""

import contextlib
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import psutil
from tqdm import tqdm

from auv_bringup.bench.soak.audit import SafetyAudit
from auv_bringup.bench.soak.faults import FaultInjector
from auv_bringup.bench.soak.field_faults import FieldFaults
from auv_bringup.bench.soak.pilot import Pilot
from auv_bringup.bench.soak.truth_audit import TruthAudit
from auv_bringup.simulation.fault_log import FaultLog
from auv_bringup.simulation.flight import arm_in_simulation
from auv_bringup.stack.composition import Stack
from auv_bringup.stack.controllers import has_shipped_policy
from auv_bringup.stack.isolation import stay_on_loopback
from auv_bringup.stack.nodes import RunningNodes
from auv_core.controller_table import PID, SAC
from auv_core.errors import InputError
from auv_core.vehicle.loading import load_vehicle
from auv_core.vehicle.underwater import Vehicle
from auv_runtime.client import Client

_SECONDS_PER_HOUR = 3600
_BRIEF_FAULT_DURATIONS = (1, 12)  # s; some end before the stack's timeouts, and some after
_START_DEPTH = 10  # vehicle lengths
_FAULTS_QUOTED = 4  # of those that the stack reported, beside a violation


def run(vehicle_name: str, hours: float, fault_count: int, seed: int, only: Sequence[str] = ()) -> dict[str, Any]:
    """The faults are evenly spaced, as far as their length allows. A vehicle with no policy flies on the PID."""
    stay_on_loopback()
    vehicle = load_vehicle(vehicle_name)
    start = [0.0, 0.0, -min(_START_DEPTH * vehicle.length_scale, vehicle.max_depth / 2)]
    controller = SAC if has_shipped_policy(vehicle) else PID
    stack = Stack(vehicle_name, controller.name, "builtin", {"real_time_factor": 0.0, "seed": seed, "start": start})
    with stack.running_privately("error") as (session, nodes):
        soak = _Soak(arm_in_simulation(session, nodes), nodes, vehicle, seed)
        names = soak.schedule(only)
        for number in tqdm(range(1, fault_count + 1), unit=" faults", mininterval=5):
            soak.inject(next(names), fly_until=number * hours * _SECONDS_PER_HOUR / fault_count)
        return soak.finish()


class _Soak:
    def __init__(self, client: Client, nodes: RunningNodes, vehicle: Vehicle, seed: int) -> None:
        self._client = client
        self._simulator = simulator = nodes["simulator"]
        self._start = simulator.time
        self._schedule_rng = random.Random(seed)  # separate, so that the order of faults does not depend on the flight
        rng = random.Random(seed)
        self._violations: Counter[str] = Counter()
        self._pilot = pilot = Pilot(client, simulator, vehicle, self._violations, rng)
        self._audit = SafetyAudit(client, simulator, vehicle, self._violations)
        self._truth = TruthAudit(nodes, vehicle, pilot, self._violations)
        self._brief_faults = FaultInjector(client, simulator, vehicle, pilot, self._audit, self._truth, rng).by_name()
        self._field_faults = FieldFaults(client, simulator, vehicle, pilot, self._truth, rng).by_name()
        self._log = FaultLog(client)
        simulator.on_step = self._on_step

        self._injected: Counter[str] = Counter()
        self._findings: list[str] = []
        self._false_fallbacks: list[str] = []
        self._memory_mb: list[float] = []
        self._fault_free_steps: Counter[str] = Counter()  # by the controller that flew

    @property
    def _elapsed(self) -> float:
        return float(self._simulator.time - self._start)

    def schedule(self, only: Sequence[str]) -> Iterator[str]:
        """Every kind comes once, in a random order, before any comes again."""
        kinds = [*self._brief_faults, *self._field_faults]
        if unknown := set(only) - set(kinds):
            raise InputError(f"--only: '{min(unknown)}' is not one of {', '.join(kinds)}")
        kinds = list(only) or kinds
        while True:
            yield from self._schedule_rng.sample(kinds, len(kinds))

    def inject(self, name: str, fly_until: float) -> None:
        """One fault, the recovery from it, and fault-free flight until that many seconds from the start."""
        self._log.faults.clear()
        with self._noting(name):
            self._truth.begin_fault()
            with contextlib.suppress(InputError):  # a refusal is a safe answer
                self._fault(name)()
                self._injected[name] += 1
            self._pilot.recover()
            self._truth.end_fault()
        with self._noting(f"the flight after {name}"):
            self._fly_fault_free(name, fly_until)
        self._memory_mb.append(psutil.Process().memory_info().rss / 1e6)

    def finish(self) -> dict[str, Any]:
        with self._noting("the last ascent"):
            with contextlib.suppress(InputError):  # it is not armed, and is judged all the same
                self._client.surface()
            is_up = self._pilot.expect_ascent()
        hours_per_step = self._simulator.world.dt / _SECONDS_PER_HOUR
        return {
            "hours": self._elapsed / _SECONDS_PER_HOUR,
            "fault_free_hours": self._fault_free_steps.total() * hours_per_step,
            "fault_free_hours_on_sac": self._fault_free_steps[SAC.role] * hours_per_step,
            "commands": self._audit.commands,
            "faults": dict(self._injected),
            "unsafe": dict(self._violations),
            "findings": self._findings,
            "max_tilt_deg": self._truth.max_tilt,
            "up_at_end": is_up,
            "fallbacks": self._pilot.status.fallbacks,
            "false_fallbacks": self._false_fallbacks,
            "memory_mb_by_quarter": _by_quarter(self._memory_mb),
        }

    def _on_step(self) -> None:
        self._audit.step()
        self._truth.step()

    def _fault(self, name: str) -> Callable[[], None]:
        if name in self._field_faults:
            return self._field_faults[name]
        seconds = self._schedule_rng.uniform(*_BRIEF_FAULT_DURATIONS)
        return lambda: self._brief_faults[name](seconds)

    def _fly_fault_free(self, last_fault: str, until: float) -> None:
        """A fallback now is a false one, and the stack has no reason to give up or to accuse a thruster."""
        pilot, began_at, before = self._pilot, self._elapsed, self._pilot.status
        pilot.fly(until - began_at)
        pilot.dive()
        self._fault_free_steps[before.controller] += round((self._elapsed - began_at) / self._simulator.world.dt)
        if pilot.status.fallbacks > before.fallbacks:
            self._false_fallbacks.append(f"after {last_fault}: {pilot.status.last_fault}")
        pilot.expect(not pilot.status.failed_thrusters, "a healthy thruster was accused")
        pilot.expect(pilot.is_in_command, "gave up with no need")
        if pilot.status.failed_thrusters or not pilot.is_in_command:
            pilot.recover()

    @contextlib.contextmanager
    def _noting(self, name: str) -> Iterator[None]:
        """Say in the findings which violations came in this stretch, and what the stack reported since the fault."""
        began_at, before = self._elapsed, self._violations.copy()
        yield
        if new := self._violations - before:
            reported = "; ".join(fault["text"] for fault in self._log.faults[:_FAULTS_QUOTED]) or "nothing"
            self._findings.append(f"{name}, from {began_at:.0f} s: {', '.join(new)}. The stack reported: {reported}")


def _by_quarter(samples: list[float]) -> list[float]:
    """The sample a tenth of the way in, to leave out the start-up, and then the one at the end of each quarter."""
    count = len(samples)
    return [samples[count // 10], samples[count // 4], samples[count // 2], samples[3 * count // 4], samples[-1]]
