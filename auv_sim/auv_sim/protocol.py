"""A protocol: the goals, currents, noise and model errors that episodes are drawn from."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from auv_core.io import files
from auv_core.vehicle.underwater import Vehicle

SHIPPED = Path(__file__).parent / "protocols"
MAX_DELAY = 1.0  # s; the thrusters keep their past commands for this long

# The scales of the vehicle that a `scaled` protocol is written for.
_REXROV2_LENGTH = 2.6  # m
_REXROV2_SPEED = 2.0  # m/s

# The keys that `Protocol.fitted` scales.
_LENGTH_KEYS = ("start_z", "goal_x", "goal_y", "goal_z", "goal_grid", "goal_radius", "z_limits", "position_noise")
_SPEED_KEYS = ("current_speed", "motion_noise")
_TIME_KEYS = ("duration", "current_period")


def within(low: float, high: float) -> AfterValidator:
    """Checks that a `Span` rises and lies within those limits."""

    def check(span: tuple[float, float]) -> tuple[float, float]:
        if not low <= span[0] <= span[1] <= high:
            raise ValueError(f"should be a number or a rising pair, within {low:g} and {high:g}")
        return span

    return AfterValidator(check)


def _as_pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


Span = Annotated[tuple[float, float], BeforeValidator(_as_pair)]  # a range; one number stands for both its ends
Probability = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[Span, within(0.05, 5)]
Metres = Annotated[Span, within(-12000, 12000)]  # no sea is deeper
Angle = Annotated[Span, within(-7, 7)]  # rad; a whole turn either way, however it was rounded


class Protocol(files.StrictModel):
    """A pair is a uniform range, in SI units. The defaults are `paper`: Sola et al.'s task as they coded it."""

    scaled: bool = False  # the figures are the RexROV 2's, and are scaled to other vehicles
    duration: float = Field(100.0, gt=0, le=7200)  # of an episode
    start_z: float = Field(-20.0, ge=-12000, le=0)
    goal_x: Metres = (-20, 20)
    goal_y: Metres = (5, 20)  # on either side
    goal_z: Metres = (-40, -10)
    goal_grid: float = Field(1.0, gt=0)  # the spacing of the points that a goal can be at
    goal_radius: float = Field(3.0, gt=0)
    z_limits: Metres = (-60, -1)  # leaving them counts as a collision
    station: bool = False  # hold the start in place of going to a goal; the error counts over the second half

    current_speed: Annotated[Span, within(0, 10)] = (0, 1)
    current_azimuth: Angle = (-0.5, 0.5)  # anticlockwise from east
    current_elevation: Angle = (-0.5, 0.5)
    current_period: float = Field(10.0, ge=0.1)  # between jumps to a new current

    # Each noise is Gaussian, and its sigma is drawn from the range for every value.
    position_noise: Annotated[Span, within(0, 10)] = (0.05, 0.1)  # m
    motion_noise: Annotated[Span, within(0, 1)] = (0.05, 0.1)  # rad, m/s and rad/s
    action_noise: Annotated[Span, within(0, 1)] = (0.01, 0.05)  # as a fraction of the top rotor speed
    quaternion_noise: bool = False  # the attitude's noise is on each quaternion component, in place of each angle
    twist: bool = True  # whether the odometry has a twist

    # How the vehicle differs from its file, drawn once for each episode.
    mass: Factor = (1, 1)  # the inertia and the volume scale with it
    added_mass: Factor = (1, 1)
    drag: Factor = (1, 1)
    buoyancy: Annotated[Span, within(-0.5, 0.5)] = (0, 0)  # extra, as a fraction of the weight
    thrust: Annotated[Span, within(0, 2)] = (1, 1)  # a factor on every thruster's output
    delay: Annotated[Span, within(0, MAX_DELAY)] = (0, 0)  # from command to thruster
    dropout: Annotated[Span, within(0, 1)] = (0, 0)  # the fraction of odometry that is lost
    navigation: Probability = 0.0  # that an episode has a navigation filter's errors in place of white noise
    dead_thruster: Probability = 0.0  # that an episode has one thruster dead
    nominal: Probability = 0.0  # that an episode is spared everything from `mass` on

    def fitted(self, vehicle: Vehicle) -> "Protocol":
        """With lengths, speeds and times in proportion to the vehicle's, if it is `scaled`."""
        if not self.scaled:
            return self
        length_factor = vehicle.length_scale / _REXROV2_LENGTH
        speed_factor = vehicle.speed_scale / _REXROV2_SPEED
        time_factor = 1.0 if self.station else length_factor / speed_factor  # a hold has no distance to cover

        changes: dict[str, Any] = {"scaled": False}
        for keys, factor in ((_LENGTH_KEYS, length_factor), (_SPEED_KEYS, speed_factor), (_TIME_KEYS, time_factor)):
            for key in keys:
                value = getattr(self, key)
                changes[key] = tuple(end * factor for end in value) if isinstance(value, tuple) else value * factor
        return self.model_copy(update=changes)

    def changed(self, **changes: Any) -> "Protocol":
        """A copy with those keys changed, checked as a file is."""
        return files.validate(Protocol, self.model_dump() | changes)


def load_protocol(name: str | Path) -> Protocol:
    """A shipped protocol by name, or a protocol file."""
    return files.load_named(Protocol, name, SHIPPED)
