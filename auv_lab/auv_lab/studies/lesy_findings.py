"""Each finding of Lesy et al., tested against our figures."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from auv_lab.evaluation.intervals import Interval, bracketed
from auv_lab.evaluation.sweeps import Rows
from auv_lab.studies.study import History

SAC = "SAC"
MUZERO = "MuZero"

ROBUST_FRACTION = 0.9  # A controller counts as robust while it keeps this fraction of its nominal success rate.

# The paper states its findings in words. These are the numbers that we take those words to mean.
_RELIABLE_SUCCESS_RATE = 0.95  # "finds its way"
_EQUAL_SUCCESS_MARGIN = 0.05  # "about equally well"
_LEARNED_SUCCESS_RATE = 0.85  # "gets there", in training and so with exploration
_FAR_FEWER_STEPS_RATIO = 1.5  # "far fewer steps"
_EQUAL_MASS_TOLERANCE = 0.15  # Relative; within it, neither "degrades later".
_DECENT_RETURN_FRACTION = 0.5  # "a decent return"


class Measurements(NamedTuple):
    """A label names a controller, and a key names a condition that is swept."""

    histories: dict[str, History]  # By label.
    nominal: dict[str, dict[str, Interval]]  # By label and measure.
    units: dict[str, float]  # By key: what the sweep's factors multiply.
    sweeps: dict[str, Rows]  # By key.
    grid: Rows
    robust_ranges: dict[str, dict[str, tuple[float, float]]]  # By key and label.


class Finding(NamedTuple):
    published: str
    here: str
    agrees: bool | None  # None where the two controllers cannot be told apart.


def multiples(factors: Sequence[float], unit: float) -> list[float]:
    """They are rounded, so that tables show no floating-point noise."""
    return [float(f"{factor * unit:.6g}") for factor in factors]


def robust_range(rows: Rows, controller: str, unit: float) -> tuple[float, float]:
    """The multiples of `unit` between which the controller is robust, as far as the sweep goes."""
    rows = [row for row in rows if row["controller"] == controller]
    log_factors = [math.log(row["value"] / unit) for row in rows]
    rates = [_estimate(row["success"]) for row in rows]
    nominal = min(range(len(rows)), key=lambda index: abs(log_factors[index]))
    threshold = ROBUST_FRACTION * rates[nominal]

    def limit(outwards: range) -> float:
        """Where the rate first falls below the threshold, interpolated on the logarithmic axis."""
        for inner, outer in pairwise(outwards):
            if rates[outer] < threshold:
                step = log_factors[outer] - log_factors[inner]
                return math.exp(log_factors[inner] + step * (rates[inner] - threshold) / (rates[inner] - rates[outer]))
        return math.exp(log_factors[outwards[-1]])

    return limit(range(nominal, -1, -1)), limit(range(nominal, len(rows)))


def judge(measured: Measurements) -> list[Finding]:
    return [
        _sac_generalises(measured),
        _equal_after_training(measured),
        _sac_learns_sooner(measured),
        _sac_degrades_later(measured),
        _better_return(measured, "At low mass MuZero does better", "mass", 0.1, winner=MUZERO),
        _better_return(measured, "At low turn rates SAC does better", "turn_rate", 0.3, winner=SAC),
        _better_return(measured, "At high turn rates SAC does better", "turn_rate", 10, winner=SAC),
        _sac_keeps_its_return(measured),
    ]


def _sac_generalises(measured: Measurements) -> Finding:
    success = measured.nominal[SAC]["success"]
    return Finding(
        "SAC finds its way in ports that it never saw",
        f"{bracketed(success, '.1f', 100)}% of goals with no collision",
        _estimate(success) >= _RELIABLE_SUCCESS_RATE,
    )


def _equal_after_training(measured: Measurements) -> Finding:
    sac = measured.nominal[SAC]["success"]
    muzero = measured.nominal[MUZERO]["success"]
    return Finding(
        "After training the two do about equally well",
        f"MuZero reaches {bracketed(muzero, '.1f', 100)}%; we call five points about equal",
        abs(_estimate(sac) - _estimate(muzero)) < _EQUAL_SUCCESS_MARGIN,
    )


def _sac_learns_sooner(measured: Measurements) -> Finding:
    sac = _million_steps_to_learn(measured.histories[SAC])
    muzero = _million_steps_to_learn(measured.histories[MUZERO])
    return Finding(
        "SAC gets there in far fewer steps",
        f"To {_LEARNED_SUCCESS_RATE:.0%} success in training, SAC takes {sac:.2f} million and MuZero {muzero:.2f}",
        _FAR_FEWER_STEPS_RATIO * sac < muzero,
    )


def _sac_degrades_later(measured: Measurements) -> Finding:
    _, sac = measured.robust_ranges["mass"][SAC]
    _, muzero = measured.robust_ranges["mass"][MUZERO]
    return Finding(
        "As the mass grows, SAC degrades later",
        f"SAC keeps {ROBUST_FRACTION:.0%} of its success up to {sac:.1f} times the mass, and MuZero {muzero:.1f}",
        None if math.isclose(sac, muzero, rel_tol=_EQUAL_MASS_TOLERANCE) else sac > muzero,
    )


def _better_return(measured: Measurements, published: str, key: str, factor: float, winner: str) -> Finding:
    advantage = _row(measured, key, factor, MUZERO)["difference"]["return"]  # MuZero's return minus SAC's.
    here = (
        f"At {factor:g} times the {key.replace('_', ' ')}, MuZero's return is {bracketed(advantage, '+.0f')} on SAC's"
    )
    mean, low, high = advantage
    if low <= 0 <= high:
        return Finding(published, here, None)
    better = MUZERO if mean > 0 else SAC
    return Finding(published, here, better == winner)


def _sac_keeps_its_return(measured: Measurements) -> Finding:
    fast_turning = _row(measured, "turn_rate", 10, SAC)["return"]
    nominal = _estimate(_row(measured, "turn_rate", 1, SAC)["return"])
    return Finding(
        "SAC keeps a decent return at ten times the turn rate",
        f"{bracketed(fast_turning, '.0f')}, against {nominal:.0f} at the nominal one; we call half of that decent",
        nominal > 0 and _estimate(fast_turning) > _DECENT_RETURN_FRACTION * nominal,
    )


def _million_steps_to_learn(history: History) -> float:
    for point in history["curve"]:
        if point["success"] >= _LEARNED_SUCCESS_RATE:
            return point["steps"] / 1e6
    return math.inf


def _row(measured: Measurements, key: str, factor: float, label: str) -> dict[str, Any]:
    (value,) = multiples([factor], measured.units[key])
    return next(row for row in measured.sweeps[key] if row["value"] == value and row["controller"] == label)


def _estimate(interval: Interval) -> float:
    estimate, _, _ = interval
    return float(estimate)
