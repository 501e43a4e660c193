"""How the surface is recognised: a vehicle that is asked to rise stops rising. T is the vehicle's time scale."""

from auv_core.vehicle.base import VehicleBase

NEAR_SURFACE = 1.0  # m below where it should float; air pressure, waves and calibration move a reading by less
APPROACH_SPEED = 0.12  # m/s; so slow that the hull is hardly lifted out of the water before the stall is noticed

_WAIT = 3.0  # T, and at least the next: time to stop a descent and begin to rise
_LEAST_WAIT = 3.0  # s
_LEAST_RISE = 0.25  # of what the speed asked for would have covered in that time
_SINKING = 0.5  # m; a vehicle that loses more height than this is not bobbing at the surface
_SMOOTHING = 0.4  # s; or hard bobbing would pass for rising, and the push that feeds it would go on


def is_near_surface(vehicle: VehicleBase, z: float, surface_z: float) -> bool:
    return z > surface_z - vehicle.floating_depth - NEAR_SURFACE


def stall_time(vehicle: VehicleBase) -> float:
    """How long it takes to tell, in seconds."""
    return max(_LEAST_WAIT, _WAIT * vehicle.time_scale)


class MeanHeight:
    """The height without the bobbing. It starts afresh after a change that is too large to be that."""

    def __init__(self, time_constant: float, largest_bob: float) -> None:
        self._time_constant, self._largest_bob = time_constant, largest_bob  # s and m
        self._mean: float | None = None

    def update(self, z: float, dt: float) -> float:
        if self._mean is None or abs(z - self._mean) > self._largest_bob:
            self._mean = z
        self._mean += (z - self._mean) * dt / (self._time_constant + dt)
        return self._mean


class StallDetector:
    """It reads only changes of z, so an offset in the reading does not matter."""

    def __init__(self, vehicle: VehicleBase) -> None:
        self._wait = stall_time(vehicle)
        self.reset()

    def reset(self) -> None:
        self.still_for = 0.0  # s since it last rose or sank
        self._mark: float | None = None  # its z then
        self._height = MeanHeight(_SMOOTHING, largest_bob=_SINKING)

    def update(self, z: float, speed: float, dt: float) -> bool:
        """Whether a vehicle that is asked to rise at `speed` has stalled."""
        mean_z = self._height.update(z, dt)
        if self._mark is None or not -_SINKING < mean_z - self._mark < _LEAST_RISE * speed * self._wait:
            self._mark = mean_z
            self.still_for = 0.0
        else:
            self.still_for += dt
        return self.still_for > self._wait
