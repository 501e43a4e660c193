"""The control law that a policy file makes for a vessel."""

from collections.abc import Callable

import numpy as np

from auv_core.arrays import Array, Observations
from auv_core.errors import InputError, error_context
from auv_core.guidance.reference import END_SPEED, ends_of, starts_of
from auv_core.state import POSITION
from auv_core.surface import observations
from auv_core.surface.stop import Stop
from auv_core.surface.vessel import Vessel
from auv_sac_controller.policy import Policy
from auv_sac_controller.validation import require_fit, require_runs

# A policy cannot hold a position, so the vessel is stopped once it is this near the end of a leg that ends at rest.
_STOPPING_RADIUS = 0.5  # of the waypoint radius; a route has counted the arrival by then


class VesselLaw:
    """Heads for the leg's end, by any way and at any speed. On a hold, or once it has arrived, it stops the vessel."""

    filtered = True

    def __init__(
        self, vessel: Vessel, policy: Policy, count: int = 1, actor: Callable[[Observations], Array] | None = None
    ) -> None:
        """`actor` stands in for a policy file that needs more than one call for a decision, as MuZero's does."""
        metadata = policy.metadata
        self.policy = policy
        self.period = metadata.period
        self.rays = vessel.rays
        self.reach = metadata.reach or vessel.range
        self._actor = actor or policy
        self._stop = Stop(vessel)
        self._stopping_radius = _STOPPING_RADIUS * vessel.waypoint_radius
        self._ranges = np.full((count, self.rays), self.reach)
        with error_context(policy.path):
            require_fit(policy, vessel)
            if metadata.rays != self.rays or self.reach > vessel.range:
                raise InputError(f"needs {metadata.rays} rays of {self.reach:g} m, which {vessel.name} does not have")
            self._observations = observations.VesselObservations(vessel, count, metadata.features, self.reach)
            if actor is None:
                require_runs(policy, vessel, (count, self._observations.width))

    def reset(self) -> None:
        """Its only memory is the vessel's measured response, which stays valid while another law is in control."""

    def set_ranges(self, ranges: Array) -> None:
        self._ranges = ranges

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        self._observations.update_response(state, applied, dt)
        goals = ends_of(reference)[:, :2]
        to_goal = goals - state[:, POSITION : POSITION + 2]
        is_near = np.hypot(to_goal[:, 0], to_goal[:, 1]) < self._stopping_radius
        arrived = is_near & (reference[:, END_SPEED] == 0)
        is_hold = (starts_of(reference)[:, :2] == goals).all(axis=1)
        under_way = ~is_hold & ~arrived

        command = self._stop.act(state, reference, applied, dt)
        if under_way.any():
            self.period = self.policy.metadata.period
            command[under_way] = self._actor(self._observations(state, goals, self._ranges)[under_way])
        else:
            self.period = self._stop.period
        return command
