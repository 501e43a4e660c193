"""Figures published by Sola, Le Chenadec and Clement (2022), Sensors 22, 6072, under CC BY 4.0."""

from typing import NamedTuple

TEST_EPISODES = 500  # Behind each table.
CURVE_BLOCK_EPISODES = 100  # Behind each point of a learning curve.


class Metric(NamedTuple):
    label: str
    factor: float = 1.0  # From our unit to the paper's.
    is_rate: bool = False


_RATES = {
    "success_rate": Metric("Success, %", 100.0, is_rate=True),
    "collision_rate": Metric("Collision, %", 100.0, is_rate=True),
    "timeout_rate": Metric("Timeout, %", 100.0, is_rate=True),
}
_MEANS = {
    "mean_deviation": Metric("Mean deviation, m"),
    "sd_deviation": Metric("SD of deviation, m"),
    "mean_u_norm": Metric("Mean ||u||"),
    "mean_steps": Metric("Mean steps"),
    "mean_u_sum": Metric("Mean sum of ||u|| / 1e5", 1e-5),
}
_MEANS_OF_SUCCESSES = {
    f"success_{name}": Metric(f"(Success) {metric.label}", metric.factor) for name, metric in _MEANS.items()
}
# The thirteen metrics of tables 1 to 8, in the paper's order and by our names.
METRICS = _RATES | _MEANS | _MEANS_OF_SUCCESSES


class PublishedTable(NamedTuple):
    number: int
    state_size: int
    episodes: int  # Of training.
    pid: tuple[float, ...]  # In the order of `METRICS`, and in the paper's units.
    sac: tuple[float, ...]

    @property
    def pid_metrics(self) -> dict[str, float]:
        return dict(zip(METRICS, self.pid, strict=True))

    @property
    def sac_metrics(self) -> dict[str, float]:
        return dict(zip(METRICS, self.sac, strict=True))


TABLES = (
    PublishedTable(
        number=1,
        state_size=23,
        episodes=600,
        pid=(97.2, 2.8, 0.0, 1.56, 1.46, 531.31, 200, 1.065, 1.42, 1.27, 531.39, 204, 1.081),
        sac=(97.0, 3.0, 0.0, 3.16, 1.80, 413.36, 209, 0.864, 2.95, 1.57, 413.73, 212, 0.874),
    ),
    PublishedTable(
        number=2,
        state_size=23,
        episodes=1300,
        pid=(97.6, 2.2, 0.2, 1.50, 1.35, 531.63, 202, 1.074, 1.37, 1.17, 531.83, 205, 1.085),
        sac=(98.6, 1.4, 0.0, 2.66, 1.44, 446.00, 175, 0.780, 2.64, 1.41, 446.06, 178, 0.790),
    ),
    PublishedTable(
        number=3,
        state_size=23,
        episodes=2500,
        pid=(97.0, 3.0, 0.0, 1.73, 1.63, 531.70, 199, 1.057, 1.49, 1.31, 531.69, 203, 1.075),
        sac=(98.2, 1.6, 0.2, 2.95, 2.11, 467.97, 154, 0.720, 2.55, 1.59, 469.55, 155, 0.722),
    ),
    PublishedTable(
        number=4,
        state_size=16,
        episodes=600,
        pid=(97.0, 2.8, 0.2, 1.85, 1.76, 532.72, 209, 1.113, 1.54, 1.35, 532.66, 214, 1.134),
        sac=(97.6, 2.4, 0.0, 4.27, 2.59, 429.72, 239, 1.027, 4.21, 2.51, 429.52, 242, 1.034),
    ),
    PublishedTable(
        number=5,
        state_size=16,
        episodes=1300,
        pid=(97.8, 2.2, 0.0, 1.50, 1.30, 533.04, 203, 1.081, 1.33, 1.08, 533.12, 206, 1.092),
        sac=(99.4, 0.6, 0.0, 3.16, 1.70, 467.87, 189, 0.883, 3.15, 1.69, 467.91, 190, 0.887),
    ),
    PublishedTable(
        number=6,
        state_size=16,
        episodes=2500,
        pid=(96.2, 3.8, 0.0, 1.45, 1.40, 532.82, 199, 1.058, 1.30, 1.19, 532.82, 206, 1.093),
        sac=(98.8, 1.2, 0.0, 4.96, 2.74, 457.09, 336, 1.536, 4.86, 2.65, 457.26, 335, 1.529),
    ),
    PublishedTable(
        number=7,
        state_size=10,
        episodes=1750,
        pid=(99.2, 0.2, 0.6, 1.63, 1.39, 532.62, 208, 1.109, 1.45, 1.20, 532.31, 205, 1.085),
        sac=(97.6, 0.8, 1.6, 6.54, 4.93, 459.05, 248, 1.137, 4.84, 2.90, 461.29, 234, 1.077),
    ),
    PublishedTable(
        number=8,
        state_size=4,
        episodes=1100,
        pid=(97.8, 2.0, 0.2, 2.42, 2.53, 532.78, 202, 1.075, 1.50, 1.23, 532.74, 204, 1.082),
        sac=(75.4, 16.4, 8.2, 6.36, 3.94, 427.06, 354, 1.512, 4.81, 2.74, 430.42, 295, 1.265),
    ),
)

# The successes in each block of training episodes, by the size of the state. The formatter would put each number on a
# line of its own.
CURVES = {
    23: (12, 60, 85, 95, 99, 99, 98, 99, 98, 100, 100, 100, 100, 99, 100, 100, 100, 99, 99, 100, 100, 100, 100, 99,
         100, 100),
    16: (43, 100, 98, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 99, 99, 100, 100, 100, 99, 100, 100,
         100, 100, 99, 100, 100, 99, 100, 99, 100, 99, 100, 100, 100, 100),
    10: (1, 26, 48, 76, 78, 87, 89, 90, 72, 77, 81, 85, 89, 90, 91, 95, 96, 96, 62, 68, 24, 47, 45, 61, 46),
    4: (6, 16, 45, 67, 65, 70, 70, 65, 68, 68, 71, 77, 52, 53, 54, 58, 45, 45, 57, 36, 53, 73, 63, 63, 46),
}  # fmt: skip
