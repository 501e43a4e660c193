"""The vehicle file as it is written: its keys, their ranges and its format version."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, field_validator, model_validator

from auv_core.io.files import StrictModel

FORMAT = 1
MAX_THRUSTERS = 32
MAX_CHANNEL = 255  # a byte, which is more than any output board or bus of motor controllers has
MAX_OCEAN_DEPTH = 12000  # m; deeper than any sea

_MAX_MAGNITUDE = 1e9  # beyond any vehicle in SI units, and far from overflowing when figures are multiplied
_MATRIX_TOLERANCE = 1e-3  # of a matrix's largest entry; published figures are rounded

Number = Annotated[float, Field(ge=-_MAX_MAGNITUDE, le=_MAX_MAGNITUDE)]
Positive = Annotated[float, Field(gt=0, le=_MAX_MAGNITUDE)]
Triple = Annotated[list[Number], Field(min_length=3, max_length=3)]
Damping = Annotated[list[Annotated[float, Field(ge=0, le=_MAX_MAGNITUDE)]], Field(min_length=6, max_length=6)]


def _square_matrix(size: int) -> BeforeValidator:
    """Accept a matrix as its rows, or as its diagonal alone."""

    def as_rows(value: Any) -> Any:
        if not isinstance(value, list) or len(value) != size:
            raise ValueError(f"should be {size} numbers, or {size} rows of {size}")
        if not any(isinstance(row, list) for row in value):
            return [[value[i] if i == j else 0 for j in range(size)] for i in range(size)]
        if not all(isinstance(row, list) and len(row) == size for row in value):
            raise ValueError(f"every row should have {size} numbers")
        return value

    return BeforeValidator(as_rows)


def _as_six_rows(value: Any) -> Any:
    """Accept the rows one after another in a single list, as a ROS 2 parameter cannot hold a list of lists."""
    if not isinstance(value, list) or any(isinstance(row, list) for row in value):
        return value
    width, left_over = divmod(len(value), 6)
    if left_over:
        raise ValueError(f"has {len(value)} numbers, which do not make 6 rows of one length")
    return [value[row * width : (row + 1) * width] for row in range(6)]


class Curve(StrictModel):
    """A thruster's bench measurements."""

    pwm: list[Annotated[float, Field(ge=500, le=2500)]] = Field(min_length=3)  # microseconds
    thrust: list[Number]  # N
    power: list[Number] | None = None  # W

    @model_validator(mode="after")
    def _rises_through_zero(self) -> "Curve":
        if len(self.thrust) != len(self.pwm) or len(self.power or self.pwm) != len(self.pwm):
            raise ValueError("pwm, thrust and power should have the same length")
        if np.any(np.diff(self.pwm) <= 0):
            raise ValueError("pwm should rise from each entry to the next")
        if not (self.thrust[0] < 0 < self.thrust[-1] and 0 in self.thrust):
            raise ValueError("thrust should run from reverse, through an entry of 0, to forward")
        return self


class ThrusterModel(StrictModel):
    """What a thruster can do. A file gives it once for all its thrusters, and again on any that differs."""

    max_thrust: Positive | None = None  # N
    max_reverse: Positive | None = None  # N, as a magnitude
    rotor_constant: Positive | None = None  # N / (rad/s)^2
    time_constant: float | None = Field(default=None, ge=0, le=5)  # s
    dead_band: float | None = Field(default=None, ge=0)  # N


class ThrusterWiring(StrictModel):
    channel: int | None = Field(default=None, ge=0, le=MAX_CHANNEL)  # by default, the thruster's index
    invert: bool = False


class Thruster(ThrusterModel, ThrusterWiring):
    position: Triple
    direction: Triple | None = None
    rpy_deg: Triple | None = None

    @model_validator(mode="after")
    def _has_one_orientation(self) -> "Thruster":
        if (self.direction is None) == (self.rpy_deg is None):
            raise ValueError("give either direction or rpy_deg")
        if self.direction is not None and not any(self.direction):
            raise ValueError("direction is zero")
        return self


class VehicleFile(StrictModel):
    """In SI units and in the file's own `frame`. The ranges are wide, and are there to catch a wrong unit or sign."""

    format: int
    name: str = Field(min_length=1, max_length=100)
    frame: Annotated[Literal["flu", "frd"], BeforeValidator(lambda value: str(value).lower())]
    size: Annotated[list[Annotated[float, Field(ge=0.02, le=100)]], Field(min_length=3, max_length=3)]
    mass: Positive
    inertia: Annotated[list[list[Number]], _square_matrix(3)]
    center_of_mass: Triple = [0.0, 0.0, 0.0]
    volume: Positive
    center_of_buoyancy: Triple
    water_density: float = Field(1025.0, ge=900, le=1300)
    added_mass: Annotated[list[list[Number]], _square_matrix(6)]
    linear_damping: Damping
    quadratic_damping: Damping
    max_depth: float = Field(gt=0, le=MAX_OCEAN_DEPTH)
    cruise_speed: float | None = Field(None, gt=0, le=20)
    thruster_model: ThrusterModel
    thruster_curve: Curve | None = None
    thrusters: list[Thruster] | None = Field(None, min_length=1, max_length=MAX_THRUSTERS)
    allocation: (
        Annotated[list[list[Number]], Field(min_length=6, max_length=6), BeforeValidator(_as_six_rows)] | None
    ) = None
    wiring: list[ThrusterWiring] | None = None  # for each column of `allocation`

    @model_validator(mode="before")
    @classmethod
    def _has_known_format(cls, data: Any) -> Any:
        if isinstance(data, dict) and str(data.get("format", FORMAT)) != str(FORMAT):
            raise ValueError(f"format {data['format']} is unknown; this release reads format {FORMAT}")
        return data

    @field_validator("inertia", "added_mass")
    @classmethod
    def _is_physical(cls, rows: list[list[float]]) -> list[list[float]]:
        matrix = np.array(rows)
        tolerance = _MATRIX_TOLERANCE * np.abs(matrix).max()
        if np.abs(matrix - matrix.T).max() > tolerance:
            raise ValueError("should be symmetric")
        if np.linalg.eigvalsh(matrix)[0] < -tolerance:
            raise ValueError("should be positive (drop the minus signs of hydrodynamic derivatives)")
        return rows

    @model_validator(mode="after")
    def _has_one_layout(self) -> "VehicleFile":
        if (self.thrusters is None) == (self.allocation is None):
            raise ValueError("give either thrusters or allocation")
        if self.allocation is not None:
            widths = {len(row) for row in self.allocation}
            if len(widths) != 1 or not 1 <= max(widths) <= MAX_THRUSTERS:
                raise ValueError(f"allocation: the 6 rows should have one length, 1 to {MAX_THRUSTERS}")
            if self.wiring is not None and len(self.wiring) != max(widths):
                raise ValueError(f"wiring: has {len(self.wiring)} entries, and allocation has {max(widths)} thrusters")
        elif self.wiring is not None:
            raise ValueError("wiring: goes with allocation; here, give each of the thrusters its channel and invert")
        if np.linalg.eigvalsh(np.array(self.inertia))[0] <= 0:
            raise ValueError("inertia: should be above zero about every axis")
        return self
