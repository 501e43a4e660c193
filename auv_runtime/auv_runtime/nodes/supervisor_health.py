"""What the supervisor's diagnostics count as an error, and what as a warning."""

from auv_core.faults import Fault
from auv_core.safety.supervision import Supervision
from auv_core.safety.supervision.failed_thrusters import new_failures

_WARNINGS = (Fault.TWIST_FRAME_MISMATCH,)  # every other fault that lasts is an error


def errors_of(supervision: Supervision) -> list[str]:
    errors = ["emergency stop"] if supervision.emergency_stop else []
    errors += [fault.text for code, fault in supervision.ongoing.items() if code not in _WARNINGS]
    if missing := supervision.peers.missing:
        errors.append(f"missing nodes: {', '.join(missing)}")
    return errors


def warnings_of(supervision: Supervision) -> list[str]:
    warnings = [f"response: {supervision.response.value}"] if supervision.response else []
    if supervision.open_loop_lift():
        warnings.append("lifting in open loop")
    warnings += [fault.text for code, fault in supervision.ongoing.items() if code in _WARNINGS]
    warnings += [fault.text for fault in new_failures({}, supervision.failed_thrusters)]
    active, requested = supervision.arbiter.active, supervision.parameters.controller
    if active != requested:
        warnings.append(f"{active} flies in place of {requested}")
    if supervision.commissioning_failed:
        warnings.append("the last commissioning failed")
    if unknown := supervision.odometry.covariance.unknown:
        warnings.append(f"the odometry has no covariance for {', '.join(unknown)}, so a loss would go unnoticed")
    return warnings
