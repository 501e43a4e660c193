"""What the simulator node asks of a scene."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from auv_core.arrays import Array
from auv_sim.scenes.settings import SceneSettings


class SimulatedWorld(Protocol):
    dt: float  # s in one step

    @property
    def state(self) -> Array:
        """The true state rows."""


class RangeScan(NamedTuple):
    """Rays evenly all round, anticlockwise from the bow."""

    ranges: Array  # m; infinite where there is no echo
    max_range: float  # m


class Scene(ABC):
    """A world with one vehicle in it."""

    world: SimulatedWorld
    problem = ""  # what has gone wrong for good, in words for the operator

    @property
    @abstractmethod
    def measured(self) -> Array:
        """The odometry, as a batch of one state row. Its position is NaN if it was lost."""

    @abstractmethod
    def step(self, command: Array) -> None:
        """Advance by the world's `dt`."""

    @abstractmethod
    def prepare(self, candidate: SceneSettings, changed: set[str]) -> Callable[[], None]:
        """Check a parameter change and return what applies it; raise InputError to refuse."""

    def variances(self) -> Array | None:
        """The diagonals of the covariances of the odometry's pose and twist, as one row; None if it gives none."""
        return None

    def range_scan(self) -> RangeScan | None:
        """The latest scan, if the vehicle has a ranging sensor."""
        return None

    def diagnostics(self) -> dict[str, Any]:
        """Values to add to the node's diagnostics."""
        return {}
