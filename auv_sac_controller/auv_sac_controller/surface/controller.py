"""The control law that a policy file makes for a vessel."""

from collections.abc import Callable

import numpy as np

from auv_core.arrays import Array, Observations
from auv_core.errors import InputError, error_context
from auv_core.guidance.reference import END, END_SPEED, START
from auv_core.surface import observations
from auv_core.surface.stop import Stop
from auv_core.surface.vessel import Vessel
from auv_sac_controller.policy import Policy
from auv_sac_controller.validation import require_fit, require_runs


class VesselLaw:
    """To the leg's end, by any way and at any speed. A policy knows no holding, so there the vessel is stopped."""

    filtered = True

    def __init__(
        self, vessel: Vessel, policy: Policy, count: int = 1, actor: Callable[[Observations], Array] | None = None
    ) -> None:
        """`actor` stands in for a policy file that needs more than one call."""
        metadata = policy.metadata
        self.policy, self.period, self._actor, self._stop = policy, metadata.period, actor or policy, Stop(vessel)
        self._near = 0.5 * vessel.waypoint_radius
        with error_context(policy.path):
            require_fit(policy, vessel)
            self.rays, self.reach = vessel.rays, metadata.reach or vessel.range
            if metadata.rays != self.rays or self.reach > vessel.range:
                raise InputError(f"needs {metadata.rays} rays of {self.reach:g} m, which {vessel.name} does not have")
            self._lookout = observations.VesselObservations(vessel, count, metadata.features, self.reach)
            self._ranges = np.full((count, self.rays), self.reach)
            if actor is None:
                require_runs(policy, vessel, (count, self._lookout.width))

    def reset(self) -> None:
        """It has no memory but the vessel's response, which stays true in shadow."""

    def see(self, ranges: Array) -> None:
        self._ranges = ranges

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        self._lookout.feel(state, applied, dt)
        goals, command = reference[:, END : END + 2], self._stop.act(state, reference, applied, dt)
        arrived = (reference[:, END_SPEED] == 0) & (np.hypot(*(goals - state[:, :2]).T) < self._near)
        going = (reference[:, START : START + 2] != goals).any(1) & ~arrived
        self.period = self.policy.metadata.period if going.any() else self._stop.period
        if going.any():
            command[going] = self._actor(self._lookout(state, goals, self._ranges)[going])
        return command
