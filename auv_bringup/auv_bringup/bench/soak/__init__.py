"""`auv bench soak`: flies for simulated hours through random faults and parameter changes, auditing every command."""

import contextlib
import random
from collections import Counter
from typing import Any

import psutil
from tqdm import tqdm

from auv_bringup.bench.soak.audit import SafetyAudit
from auv_bringup.bench.soak.faults import FaultInjector
from auv_bringup.bench.soak.pilot import Pilot
from auv_bringup.simulation.flight import arm_in_simulation
from auv_bringup.stack.composition import Stack
from auv_bringup.stack.isolation import stay_on_loopback
from auv_core.controller_table import SAC
from auv_core.errors import InputError

_SECONDS_PER_HOUR = 3600
_FAULT_DURATIONS = (1, 12)  # s; some end before the stack's timeouts, and some after


def run(vehicle: str, hours: float, fault_count: int, seed: int) -> dict[str, Any]:
    """The faults are evenly spaced. A fallback between a recovery and the next fault counts as a false one."""
    stay_on_loopback()
    stack = Stack(vehicle, SAC.name, "builtin", {"real_time_factor": 0.0, "seed": seed})
    with stack.running_privately("error") as (session, nodes):
        client = arm_in_simulation(session, nodes)
        simulator, supervision = nodes["simulator"], nodes["supervisor"].supervision
        schedule_rng = random.Random(seed)  # separate, so that the order of faults does not depend on the flight
        rng = random.Random(seed)
        audit = SafetyAudit(client, simulator, stack.vehicle)
        pilot = Pilot(client, simulator, stack.vehicle, rng)
        faults = FaultInjector(client, simulator, stack.vehicle, pilot, audit, rng).by_name()

        injected: Counter[str] = Counter()
        false_fallbacks, memory_mb = [], []
        fault_free_time_on_sac = 0.0
        start = simulator.time
        for number in tqdm(range(1, fault_count + 1), unit=" faults", mininterval=5):
            name = schedule_rng.choice(list(faults))
            with contextlib.suppress(InputError):  # a refusal is a safe answer
                faults[name](schedule_rng.uniform(*_FAULT_DURATIONS))
                injected[name] += 1
            pilot.recover()

            recovered_at = simulator.time
            fallbacks_before = supervision.fallbacks
            on_sac = supervision.arbiter.active == SAC.role
            next_fault_at = start + number * hours * _SECONDS_PER_HOUR / fault_count
            pilot.fly(next_fault_at - simulator.time)
            if on_sac:
                fault_free_time_on_sac += simulator.time - recovered_at
            if supervision.fallbacks > fallbacks_before:
                false_fallbacks.append(f"after {name}: {supervision.last_fault!s}")
            memory_mb.append(psutil.Process().memory_info().rss / 1e6)
        return {
            "hours": (simulator.time - start) / _SECONDS_PER_HOUR,
            "fault_free_hours_on_sac": fault_free_time_on_sac / _SECONDS_PER_HOUR,
            "commands": audit.commands,
            "faults": dict(injected),
            "unsafe": dict(audit.violations),
            "fallbacks": supervision.fallbacks,
            "false_fallbacks": false_fallbacks,
            "memory_mb_by_quarter": _by_quarter(memory_mb),
        }


def _by_quarter(samples: list[float]) -> list[float]:
    """The sample a tenth of the way in, to leave out the start-up, and then the one at the end of each quarter."""
    count = len(samples)
    return [samples[count // 10], samples[count // 4], samples[count // 2], samples[3 * count // 4], samples[-1]]
