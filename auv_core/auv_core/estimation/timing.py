"""Rules about time that every node shares."""

# After a longer gap in odometry or in control, nothing goes on by itself: the vehicle may have drifted, or someone may
# have taken hold of it.
RESUME_WINDOW = 2.0  # s

_ROUNDING = 1e-6  # s; simulated time lands on a deadline exactly, and rounding must not decide which side it is on


def has_elapsed(timeout: float, since: float, now: float) -> bool:
    return now - since > timeout + _ROUNDING
