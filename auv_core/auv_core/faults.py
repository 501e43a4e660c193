"""What can go wrong, and the one table of what each fault leads to. docs/safety.md gives the times."""

from enum import Enum, IntEnum
from typing import NamedTuple


class Fault(IntEnum):
    """The numbers are those of auv_interfaces/msg/Fault. Recordings hold them, so one is never reused."""

    NONE = 0

    # From the operator, or the vehicle's own alarms.
    EMERGENCY_STOP = 10
    ABORT = 11
    DIVE_TIMEOUT = 12
    HEARTBEAT_LOST = 13
    SURFACE_REQUESTED = 14
    STOP_NOT_STORED = 15
    COMMISSIONING_FAILED = 16

    # Navigation.
    ODOMETRY_LOST = 20
    NAVIGATION_LOST = 21
    TWIST_FRAME_MISMATCH = 22
    DEPTH_LOST = 23
    ATTITUDE_LOST = 24
    NAVIGATION_TIMEOUT = 25
    ODOMETRY_RATE = 26

    # One controller cannot fly.
    CONTROLLER_NOT_RUNNING = 30
    CONTROLLER_NOT_CONFIGURED = 31
    CONTROLLER_RESTARTED = 32
    CONTROLLER_LATE = 33
    CONTROLLER_EXCEPTION = 34
    INVALID_COMMAND = 35
    INPUT_LOST = 36
    POSITION_REQUIRED = 37

    # One controller flies badly.
    OUTSIDE_ENVELOPE = 40
    OSCILLATION = 41
    OFF_TRACK = 42
    NO_PROGRESS = 43
    SATURATION = 44
    TUNING_RESTORED = 45
    SINKING = 46

    # No controller can fly.
    NO_CONTROLLER = 50
    NO_CONTROLLER_TIMEOUT = 51
    RESTART_WITHOUT_FALLBACK = 52
    SURFACING_FAILED = 53

    # Thrusters and their driver.
    DRIVER_NOT_RUNNING = 60
    DRIVER_RESTARTED = 61
    THRUSTER_DEAD = 62
    THRUSTER_REVERSED = 63
    THRUSTER_STUCK = 64
    NODE_MISSING = 70
    DUPLICATE_STACK = 71


class Response(str, Enum):
    """What the supervisor does about a fault. Every fault is also logged and published in `status`."""

    REPORT = "report"  # nothing more
    REFUSE_ARMING = "refuse_arming"

    # These last as long as the fault does.
    ZERO_THRUST = "zero_thrust"
    HOLD_DEPTH = "hold_depth"  # and attitude, with no horizontal force; the mission is paused

    # These last until the operator selects a controller or arms again.
    HAND_OVER = "hand_over"  # to the controller's fallback, and the mission goes on; with no fit one, surface
    HOLD = "hold"
    SURFACE = "surface"
    DISARM = "disarm"

    LATCH_STOP = "latch_stop"  # disarm, and refuse to arm until the stop is released


# The supervisor's parameters whose names begin with on_ can change some of these.
RESPONSES: dict[Fault, Response] = {
    Fault.EMERGENCY_STOP: Response.LATCH_STOP,
    Fault.ABORT: Response.SURFACE,
    Fault.DIVE_TIMEOUT: Response.SURFACE,
    Fault.HEARTBEAT_LOST: Response.SURFACE,
    Fault.SURFACE_REQUESTED: Response.SURFACE,
    Fault.STOP_NOT_STORED: Response.REPORT,
    Fault.COMMISSIONING_FAILED: Response.REFUSE_ARMING,
    Fault.ODOMETRY_LOST: Response.ZERO_THRUST,
    Fault.NAVIGATION_LOST: Response.HOLD_DEPTH,
    Fault.TWIST_FRAME_MISMATCH: Response.REPORT,
    Fault.DEPTH_LOST: Response.SURFACE,
    Fault.ATTITUDE_LOST: Response.ZERO_THRUST,
    Fault.NAVIGATION_TIMEOUT: Response.SURFACE,
    Fault.ODOMETRY_RATE: Response.REFUSE_ARMING,
    Fault.CONTROLLER_NOT_RUNNING: Response.HAND_OVER,
    Fault.CONTROLLER_NOT_CONFIGURED: Response.HAND_OVER,
    Fault.CONTROLLER_RESTARTED: Response.HAND_OVER,
    Fault.CONTROLLER_LATE: Response.HAND_OVER,
    Fault.CONTROLLER_EXCEPTION: Response.HAND_OVER,
    Fault.INVALID_COMMAND: Response.HAND_OVER,
    Fault.INPUT_LOST: Response.HAND_OVER,
    Fault.POSITION_REQUIRED: Response.HAND_OVER,
    Fault.OUTSIDE_ENVELOPE: Response.HAND_OVER,
    Fault.OSCILLATION: Response.HAND_OVER,
    Fault.OFF_TRACK: Response.HAND_OVER,
    Fault.NO_PROGRESS: Response.HAND_OVER,
    Fault.SATURATION: Response.HAND_OVER,
    Fault.TUNING_RESTORED: Response.REPORT,
    Fault.SINKING: Response.SURFACE,
    Fault.NO_CONTROLLER: Response.ZERO_THRUST,
    Fault.NO_CONTROLLER_TIMEOUT: Response.SURFACE,
    Fault.RESTART_WITHOUT_FALLBACK: Response.SURFACE,
    Fault.SURFACING_FAILED: Response.ZERO_THRUST,
    Fault.DRIVER_NOT_RUNNING: Response.DISARM,
    Fault.DRIVER_RESTARTED: Response.DISARM,
    Fault.THRUSTER_DEAD: Response.REPORT,
    Fault.THRUSTER_REVERSED: Response.REPORT,
    Fault.THRUSTER_STUCK: Response.SURFACE,
    Fault.NODE_MISSING: Response.REPORT,
    Fault.DUPLICATE_STACK: Response.REFUSE_ARMING,
}

# A controller that reports one of these flies badly, but its thrust is still valid.
BEHAVIOUR_FAULTS = frozenset(
    {Fault.OUTSIDE_ENVELOPE, Fault.OSCILLATION, Fault.OFF_TRACK, Fault.NO_PROGRESS, Fault.SATURATION, Fault.SINKING}
)


class FaultReport(NamedTuple):
    """One occurrence of a fault. Programs read `code`; `text` is for people."""

    code: Fault
    text: str

    def __str__(self) -> str:
        return self.text


class CommandSource(str, Enum):
    """Where a thruster command came from, when that is not a controller.

    All but a pulse are zero thrust or, on the way up, the supervisor's open-loop lift.
    """

    PULSE = "pulse"
    DISARMED = "disarmed"
    EMERGENCY_STOP = "emergency_stop"
    NO_ODOMETRY = "no_odometry"
    NO_ATTITUDE = "no_attitude"
    NO_CONTROLLER = "no_controller"
    SURFACING_FAILED = "surfacing_failed"
    SHUTDOWN = "shutdown"
