"""What a control law is."""

from typing import Protocol, runtime_checkable

from auv_core.arrays import Array, Mask


class Controller(Protocol):
    """A control law for a batch of vehicles: state and reference in, thrust out. A `ControlLoop` calls it."""

    period: float  # s between decisions; 0 decides on every odometry
    filtered: bool  # whether `state` is the state filter's estimate; otherwise it is the raw measurement

    def reset(self) -> None:
        """Clear integrators and any other memory. It is called while the law's output is not being used."""

    def act(self, state: Array, reference: Array, applied: Array, dt: float) -> Array:
        """The thrust in newtons, as vehicles x thrusters.

        `state` has a row for each vehicle as in `auv_core.state`, and `reference` as in `auv_core.guidance.reference`.
        `applied` is the thrust that was last sent to the thrusters, by this law or by another. `dt` is the time in
        seconds since the last call, and 0 at the first.
        """


@runtime_checkable
class FaultTolerant(Protocol):
    """A law that can be told to do without some of its thrusters."""

    def avoid(self, thrusters: Mask) -> None:
        """Leave out these thrusters, given as vehicles x thrusters."""


@runtime_checkable
class HasTerms(Protocol):
    """A law that can show the parts of the wrench that it last asked for."""

    def terms(self) -> dict[str, Array]:
        """By name, each as vehicles x 6: a force in N and a torque in N m, in the body frame."""
