"""The control laws that a policy file makes. Each refuses a policy that does not fit."""

from collections.abc import Callable

import numpy as np

from auv_core import files, helm
from auv_core.craft import Craft
from auv_core.features import Features, Observations
from auv_core.files import InputError
from auv_core.guidance import END, END_SPEED, START
from auv_core.kernel import Array
from auv_core.senses import estimator
from auv_core.vehicle import Vehicle
from auv_core.vessel import Vessel
from auv_sac_controller.policy import Policy


class PolicyLaw:
    """Features in, thrust out, with no PID or allocator between."""

    def __init__(self, vehicle: Vehicle, policy: Policy, count: int = 1) -> None:
        card = policy.card
        self.policy, self.period, self.filtered = policy, card.period, card.senses == "filtered"
        self._own = None if self.filtered else estimator(card.senses, vehicle, count)
        with files.place(policy.path):
            _require_fit(policy, vehicle)
            self._features = Features(vehicle, count, card.features, np.array(card.scales))
            _try_out(policy, vehicle, (count, self._features.width))

    def reset(self) -> None:
        """It has no memory but its estimate, which stays true in shadow."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        if self._own:
            state = self._own.update(state, applied, np.full(len(state), dt))
        return self.policy(self._features(state, reference, applied))


class VesselLaw:
    """To the leg's end, by any way and at any speed. A policy knows no holding, so there the vessel is stopped."""

    filtered = True

    def __init__(
        self, vessel: Vessel, policy: Policy, count: int = 1, actor: Callable[[Observations], Array] | None = None
    ) -> None:
        """`actor` stands in for a policy file that needs more than one call."""
        card = policy.card
        self.policy, self.period, self._actor, self._stop = policy, card.period, actor or policy, helm.Stop(vessel)
        self._near = 0.5 * vessel.waypoint_radius
        with files.place(policy.path):
            _require_fit(policy, vessel)
            self.rays, self.reach = vessel.rays, card.reach or vessel.range
            if card.rays != self.rays or self.reach > vessel.range:
                raise InputError(f"needs {card.rays} rays of {self.reach:g} m, which {vessel.name} does not have")
            self._lookout = helm.Lookout(vessel, count, card.features, self.reach)
            self._ranges = np.full((count, self.rays), self.reach)
            if actor is None:
                _try_out(policy, vessel, (count, self._lookout.width))

    def reset(self) -> None:
        """It has no memory but the vessel's response, which stays true in shadow."""

    def see(self, ranges: Array) -> None:
        self._ranges = ranges

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        self._lookout.feel(state, applied, dt)
        goals, command = reference[:, END : END + 2], self._stop.act(state, reference, applied, dt)
        arrived = (reference[:, END_SPEED] == 0) & (np.hypot(*(goals - state[:, :2]).T) < self._near)
        going = (reference[:, START : START + 2] != goals).any(1) & ~arrived
        self.period = self.policy.card.period if going.any() else self._stop.period
        if going.any():
            command[going] = self._actor(self._lookout(state, goals, self._ranges)[going])
        return command


def policy_law(craft: Vehicle | Vessel, policy: Policy) -> PolicyLaw | VesselLaw:
    return VesselLaw(craft, policy) if isinstance(craft, Vessel) else PolicyLaw(craft, policy)


def _require_fit(policy: Policy, craft: Craft) -> None:
    if mismatch := policy.card.fingerprint.mismatch(craft):
        raise InputError(f"was trained for {policy.card.vehicle} and does not fit: {mismatch}")


def _try_out(policy: Policy, craft: Craft, shape: tuple[int, int]) -> None:
    if policy.card.search:
        raise InputError("is a MuZero model, which plans only in 'auv evaluate' and 'auv sweep', without --ros")
    try:
        thrust = policy(np.zeros(shape, dtype=np.float32))
    except Exception as error:
        reason = " ".join(str(error).split(" : ")[-1].split())
        raise InputError(f"does not run on its own {shape[1]} features ({reason})") from None
    if thrust.shape != (shape[0], craft.thrusters):
        raise InputError(f"gives {thrust.shape[1:]} outputs for {craft.thrusters} thrusters")
    if not np.isfinite(thrust).all():
        raise InputError("gives thrust that is not finite for a vehicle at rest")
