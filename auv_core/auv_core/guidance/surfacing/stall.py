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


class StallDetector:
    """It reads only changes of z, so an offset in the reading does not matter."""

    def __init__(self, vehicle: VehicleBase) -> None:
        self._wait = stall_time(vehicle)
        self._mean_z = 0.0
        self.reset()

    def reset(self) -> None:
        self.still_for = 0.0  # s since it last rose or sank
        self._mark: float | None = None  # its z then

    def update(self, z: float, speed: float, dt: float) -> bool:
        """Whether a vehicle that is asked to rise at `speed` has stalled."""
        if self._mark is None or abs(z - self._mean_z) > _SINKING:  # more than bobbing
            self._mean_z = z
        self._mean_z += (z - self._mean_z) * dt / (_SMOOTHING + dt)
        if self._mark is None or not -_SINKING < self._mean_z - self._mark < _LEAST_RISE * speed * self._wait:
            self._mark = self._mean_z
            self.still_for = 0.0
        else:
            self.still_for += dt
        return self.still_for > self._wait
