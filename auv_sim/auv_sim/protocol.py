"""A protocol: the goals, currents, noise and model errors that episodes are drawn from."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from auv_core.io import files
from auv_core.vehicle.underwater import Vehicle

SHIPPED = Path(__file__).parent / "protocols"
MAX_DELAY = 1.0

_REXROV2_LENGTH, _REXROV2_SPEED = 2.6, 2.0


def within(low: float, high: float) -> AfterValidator:
    def check(span: tuple[float, float]) -> tuple[float, float]:
        if not low <= span[0] <= span[1] <= high:
            raise ValueError(f"should be a number or a rising pair, within {low:g} and {high:g}")
        return span

    return AfterValidator(check)


def _pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


Span = Annotated[tuple[float, float], BeforeValidator(_pair)]
Share = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[Span, within(0.05, 5)]
Metres = Annotated[Span, within(-12000, 12000)]
Angle = Annotated[Span, within(-7, 7)]


class Protocol(files.StrictModel):
    """A pair is a uniform range. The defaults are `paper`: Sola et al.'s task as they coded it."""

    scaled: bool = False  # the figures are the RexROV 2's, and scale to other vehicles
    duration: float = Field(100.0, gt=0, le=7200)
    start_z: float = Field(-20.0, ge=-12000, le=0)
    goal_x: Metres = (-20, 20)
    goal_y: Metres = (5, 20)  # on either side
    goal_z: Metres = (-40, -10)
    goal_grid: float = Field(1.0, gt=0)
    goal_radius: float = Field(3.0, gt=0)
    z_limits: Metres = (-60, -1)
    station: bool = False  # hold the start instead; the error counts over the second half

    current_speed: Annotated[Span, within(0, 10)] = (0, 1)
    current_azimuth: Angle = (-0.5, 0.5)
    current_elevation: Angle = (-0.5, 0.5)
    current_period: float = Field(10.0, ge=0.1)

    position_noise: Annotated[Span, within(0, 10)] = (0.05, 0.1)  # the range of sigma, m
    motion_noise: Annotated[Span, within(0, 1)] = (0.05, 0.1)  # rad, m/s and rad/s
    action_noise: Annotated[Span, within(0, 1)] = (0.01, 0.05)  # share of the top rotor speed
    quaternion_noise: bool = False  # on each component, in place of the angles
    twist: bool = True  # whether odometry has one

    mass: Factor = (1, 1)  # with inertia and volume
    added_mass: Factor = (1, 1)
    drag: Factor = (1, 1)
    buoyancy: Annotated[Span, within(-0.5, 0.5)] = (0, 0)  # extra, as a share of weight
    thrust: Annotated[Span, within(0, 2)] = (1, 1)
    delay: Annotated[Span, within(0, MAX_DELAY)] = (0, 0)
    dropout: Annotated[Span, within(0, 1)] = (0, 0)  # share of odometry lost
    navigation: Share = 0.0  # of episodes, with a navigation filter's errors for white noise
    dead_thruster: Share = 0.0  # of episodes, with one thruster dead
    nominal: Share = 0.0  # of episodes, spared everything from `mass` on

    def fitted(self, vehicle: Vehicle) -> "Protocol":
        """With lengths, speeds and times in proportion to the vehicle's, if it is `scaled`."""
        if not self.scaled:
            return self
        length, speed = vehicle.length_scale / _REXROV2_LENGTH, vehicle.speed_scale / _REXROV2_SPEED
        factors = {
            **dict.fromkeys(("start_z", "goal_x", "goal_y", "goal_z", "goal_grid"), length),
            **dict.fromkeys(("goal_radius", "z_limits", "position_noise"), length),
            **dict.fromkeys(("current_speed", "motion_noise"), speed),
            **dict.fromkeys(("duration", "current_period"), 1.0 if self.station else length / speed),
        }
        changes: dict[str, Any] = {"scaled": False}
        for name, factor in factors.items():
            value = getattr(self, name)
            changes[name] = tuple(v * factor for v in value) if isinstance(value, tuple) else value * factor
        return self.model_copy(update=changes)

    def changed(self, **changes: Any) -> "Protocol":
        return files.validate(Protocol, self.model_dump() | changes)


def load_protocol(name: str | Path) -> Protocol:
    """A shipped protocol by name, or a protocol file."""
    return files.load_named(Protocol, name, SHIPPED)
