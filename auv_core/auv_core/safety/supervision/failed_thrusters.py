"""The thrusters that the flying controller has found to have failed."""

from collections.abc import Mapping, Sequence

from auv_core.faults import Fault, FaultReport

_SYMPTOMS = {
    Fault.THRUSTER_DEAD: "seems to give no thrust",
    Fault.THRUSTER_REVERSED: "seems to push the wrong way",
    Fault.THRUSTER_STUCK: "seems to be stuck running",
}


def failures_of(thrusters: Sequence[int], codes: Sequence[int]) -> dict[int, Fault]:
    """A thruster with no code, or with one that this release does not know, counts as dead."""
    given = dict(zip(thrusters, codes, strict=False))
    return {index: Fault(given[index]) if given.get(index) in _SYMPTOMS else Fault.THRUSTER_DEAD for index in thrusters}


def new_failures(known: Mapping[int, Fault], found: Mapping[int, Fault]) -> list[FaultReport]:
    """A controller that adopts a known failure does not know its kind and calls it dead, which is no news."""
    return [
        FaultReport(code, f"thruster {index} {_SYMPTOMS[code]}")
        for index, code in sorted(found.items())
        if index not in known or code not in (known[index], Fault.THRUSTER_DEAD)
    ]
