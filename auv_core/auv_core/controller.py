"""What a control law is."""

from typing import Protocol, runtime_checkable

from auv_core.arrays import Array, Mask


class Controller(Protocol):
    """A law for a batch of vehicles: state and reference in, thrust out."""

    period: float  # s between decisions; 0 decides on every odometry
    filtered: bool  # whether `state` is the filter's estimate, or the raw measurement

    def reset(self) -> None:
        """Forget the past."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        """Thrust in newtons, given the thrust `applied` lately and the time since the last call."""


@runtime_checkable
class FaultTolerant(Protocol):
    """A law that can be told to do without thrusters."""

    def avoid(self, thrusters: Mask) -> None:
        """Leave out these thrusters, given as vehicles x thrusters."""
