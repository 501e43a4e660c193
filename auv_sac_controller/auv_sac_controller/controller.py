"""The control law that a policy file makes for an underwater vehicle."""

import numpy as np

from auv_core.arrays import Array
from auv_core.errors import error_context
from auv_core.estimation.estimators import EstimatorKind
from auv_core.observations.builder import Features
from auv_core.vehicle.underwater import Vehicle
from auv_sac_controller.policy import Policy
from auv_sac_controller.validation import require_fit, require_runs


class PolicyLaw:
    """Features in, thrust out, with no PID or allocator between."""

    def __init__(self, vehicle: Vehicle, policy: Policy, count: int = 1) -> None:
        metadata = policy.metadata
        self.policy = policy
        self.period = metadata.period
        self.filtered = metadata.senses == "filtered"
        self.estimator_kind: EstimatorKind = metadata.senses  # the control loop runs the one that it was trained with
        with error_context(policy.path):
            require_fit(policy, vehicle)
            self._features = Features(vehicle, count, metadata.features, np.array(metadata.scales))
            require_runs(policy, vehicle, (count, self._features.width))

    def reset(self) -> None:
        """It has no memory."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        return self.policy(self._features(state, reference, applied))
