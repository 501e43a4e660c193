"""Builds a policy's observation from the names of its features: built-in terms, plugins and noise."""

from collections.abc import Callable, Sequence
from importlib.metadata import entry_points

import numpy as np

from auv_core.arrays import Array, Observations
from auv_core.errors import InputError
from auv_core.guidance.reference import REFERENCE_SIZE
from auv_core.kernel import Kernel
from auv_core.observations import sola, standard
from auv_core.state import estimates_at_rest
from auv_core.vehicle.underwater import Vehicle

# A feature from another package: (vehicle, estimate, reference, last thrust) -> an array of vehicles x width.
Feature = Callable[[Vehicle, Array, Array, Array], Array]
PLUGIN_GROUP = "auv.features"

DEFAULT_FEATURES = standard.LAYOUT.names
NOISE = "action_noise"  # a Gaussian value for each thruster, for a policy that samples its actions

# Each group of built-in terms has one kernel, which fills a table with all of them: that is quicker than one for each.
_GROUPS = ((standard.LAYOUT, standard.fill), (sola.LAYOUT, sola.fill))


class Features:
    """Computes the named features of `count` vehicles, side by side in the order of `names`.

    `scales` replaces the vehicle's length, speed and time scales, so that a policy keeps those it was trained with.
    """

    def __init__(
        self, vehicle: Vehicle, count: int, names: Sequence[str] = DEFAULT_FEATURES, scales: Array | None = None
    ) -> None:
        self.names = tuple(names)
        self._vehicle = vehicle
        self._count = count
        self._scales = vehicle.scales if scales is None else scales
        self._rng = np.random.default_rng(0)

        self._tables: list[tuple[Kernel, Observations]] = []
        self._built_in: dict[str, Observations] = {}  # views of the tables
        for layout, fill in _GROUPS:
            if set(layout.names).isdisjoint(names):
                continue
            table = np.zeros((count, layout.width(vehicle.thrusters)), dtype=np.float32)
            self._tables.append((fill, table))
            for name, columns in layout.columns(vehicle.thrusters).items():
                self._built_in[name] = table[:, columns]
        self._plugins = {name: _load_plugin(name) for name in names if name not in self._built_in and name != NOISE}

    @property
    def width(self) -> int:
        """The number of values in an observation. A plugin does not declare its width, so this computes one."""
        references = np.zeros((self._count, REFERENCE_SIZE))
        no_thrust = np.zeros((self._count, self._vehicle.thrusters))
        return int(self(estimates_at_rest(self._count), references, no_thrust).shape[1])

    def __call__(self, estimate: Array, reference: Array, thrust: Array) -> Observations:
        """From estimate rows, reference rows and the last thrust in newtons."""
        vehicle = self._vehicle
        for fill, table in self._tables:
            fill(table, estimate, reference, thrust, vehicle.max_thrust, vehicle.max_reverse, self._scales)
        if self.names == DEFAULT_FEATURES:
            _, table = self._tables[0]
            return table.copy()  # it is already in order, and a copy is quicker than joining its columns

        values: dict[str, Array | Observations] = dict(self._built_in)
        for name, feature in self._plugins.items():
            values[name] = feature(vehicle, estimate, reference, thrust).reshape(len(thrust), -1)
        if NOISE in self.names:
            values[NOISE] = self._rng.standard_normal(thrust.shape, dtype=np.float32)
        return np.concatenate([values[name] for name in self.names], axis=1, dtype=np.float32)


def _load_plugin(name: str) -> Feature:
    """Only installed packages add features, so a policy file cannot name code to be run."""
    for entry in entry_points(group=PLUGIN_GROUP, name=name):
        feature: Feature = entry.load()
        return feature
    raise InputError(f"the feature '{name}' is neither built in nor an installed {PLUGIN_GROUP} entry point")
