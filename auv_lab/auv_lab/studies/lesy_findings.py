"""What Lesy et al. found, each put to our figures."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from auv_lab.evaluation.intervals import bracketed
from auv_lab.evaluation.sweeps import Rows

KEPT = 0.9  # the share of its nominal success down to which a controller still counts as coping
_PAIR = ("SAC", "MuZero")


class Finding(NamedTuple):
    published: str
    here: str
    agrees: bool | None  # None where the two cannot be told apart


def times(factors: tuple[float, ...], unit: float) -> list[float]:
    return [float(f"{factor * unit:.6g}") for factor in factors]


def coping_range(rows: Rows, controller: str, unit: float) -> tuple[float, float]:
    """The multiples of `unit` between which it keeps most of its success at `unit`, as far as the sweep goes."""
    own = [(math.log(row["value"] / unit), row["success"][0]) for row in rows if row["controller"] == controller]
    middle = min(range(len(own)), key=lambda index: abs(own[index][0]))
    floor = KEPT * own[middle][1]

    def end(outwards: list[tuple[float, float]]) -> float:
        for (x0, y0), (x1, y1) in pairwise(outwards):
            if y1 < floor:
                return math.exp(x0 + (x1 - x0) * (y0 - floor) / (y0 - y1))
        return math.exp(outwards[-1][0])

    return end(own[middle::-1]), end(own[middle:])


def judge(
    histories: dict[str, Any],
    nominal: dict[str, Any],
    swept: dict[str, Rows],
    ranges: dict[str, Any],
    units: dict[str, Any],
) -> list[Finding]:
    def at(key: str, factor: float, label: str) -> dict[str, Any]:
        (value,) = times((factor,), units[key])
        return next(row for row in swept[key] if (row["value"], row["controller"]) == (value, label))

    def compared(published: str, key: str, factor: float, winner: str) -> Finding:
        gain = at(key, factor, "MuZero")["difference"]["return"]
        here = f"At {factor:g} times the {key.replace('_', ' ')}, MuZero's return is {bracketed(gain, '+.0f')} on SAC's"
        return Finding(published, here, None if gain[1] <= 0 <= gain[2] else (gain[0] > 0) == (winner == "MuZero"))

    sac, muzero = (nominal[label]["success"] for label in _PAIR)
    heaviest = [ranges["mass"][label][1] for label in _PAIR]
    steps = [
        next((p["steps"] / 1e6 for p in histories[each]["curve"] if p["success"] >= 0.85), math.inf) for each in _PAIR
    ]
    lively, usual = (at("turn_rate", factor, "SAC")["return"] for factor in (10, 1))
    return [
        Finding(
            "SAC finds its way in ports that it never saw",
            f"{bracketed(sac, '.1f', 100)}% of goals with no collision",
            bool(sac[0] >= 0.95),
        ),
        Finding(
            "After training the two do about equally well",
            f"MuZero reaches {bracketed(muzero, '.1f', 100)}%; we call five points about equal",
            bool(abs(sac[0] - muzero[0]) < 0.05),
        ),
        Finding(
            "SAC gets there in far fewer steps",
            f"To 85% success in training, SAC takes {steps[0]:.2f} million and MuZero {steps[1]:.2f}",
            1.5 * steps[0] < steps[1],
        ),
        Finding(
            "As the mass grows, SAC degrades later",
            f"SAC keeps {KEPT:.0%} of its success up to {heaviest[0]:.1f} times the mass, and MuZero {heaviest[1]:.1f}",
            None if math.isclose(*heaviest, rel_tol=0.15) else heaviest[0] > heaviest[1],
        ),
        compared("At low mass MuZero does better", "mass", 0.1, "MuZero"),
        compared("At low turn rates SAC does better", "turn_rate", 0.3, "SAC"),
        compared("At high turn rates SAC does better", "turn_rate", 10, "SAC"),
        Finding(
            "SAC keeps a decent return at ten times the turn rate",
            f"{bracketed(lively, '.0f')}, against {usual[0]:.0f} at the nominal one; we call half of that decent",
            lively[0] > 0.5 * usual[0] > 0,
        ),
    ]
