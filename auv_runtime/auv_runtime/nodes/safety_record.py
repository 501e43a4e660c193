"""What the supervisor keeps on disk: the emergency stop, a failed commissioning, and whether it has armed itself."""

from typing import Any

from auv_core.faults import Fault, FaultReport
from auv_core.safety.supervision import Supervision
from auv_runtime.ros.base_node import BaseNode
from auv_runtime.ros.state_store import StoredLatch


def stored_emergency_stop(node: BaseNode[Any]) -> StoredLatch:
    """The supervisor and the driver each have their own."""
    latch = StoredLatch(node.open_store("safety"), "emergency_stop")
    latch.set_unless_writable()
    return latch


class SafetyRecord:
    """Making one gives `supervision` what the last process left."""

    def __init__(self, node: BaseNode[Any], supervision: Supervision) -> None:
        self._supervision = supervision
        self._launch_id = node.settings.effective_launch_id()
        self._stop = stored_emergency_stop(node)
        self._commissioning = StoredLatch(node.open_store("commissioning"), "failed")
        self._may_arm_itself = self._stop.state.get("armed_for") != self._launch_id
        supervision.commissioning_failed = self._commissioning.is_set
        if self._stop.is_set:
            supervision.latch_emergency_stop(self._stop.cause)

    @property
    def stop_is_stored(self) -> bool:
        return self._supervision.emergency_stop and self._stop.is_stored

    @property
    def may_arm_itself(self) -> bool:
        """A launch has one automatic arming. Arming, or an emergency stop, uses it up."""
        return self._may_arm_itself

    def claim_automatic_arming(self) -> bool:
        """Call until it returns True, which is once a restart would know that the arming has been used."""
        self._note_arming()
        return not self._stop.is_writing

    def store_stop(self) -> None:
        """Each request is written afresh, so that one that failed can be tried again."""
        self._stop.save(True, armed_for=self._launch_id)
        self._supervision.track(Fault.STOP_NOT_STORED, None)

    def update(self) -> None:
        """Write what has changed, and raise a write of the stop that has failed."""
        supervision = self._supervision
        if supervision.emergency_stop != self._stop.is_set:
            self._stop.save(supervision.emergency_stop, armed_for=self._launch_id)
        if supervision.armed or supervision.emergency_stop:
            self._may_arm_itself = False
            self._note_arming()
        if supervision.commissioning_failed != self._commissioning.is_set:
            self._commissioning.save(supervision.commissioning_failed)
        problem = self._stop.problem if supervision.emergency_stop else ""
        fault = FaultReport(Fault.STOP_NOT_STORED, f"the emergency stop is not stored: {problem}") if problem else None
        supervision.track(Fault.STOP_NOT_STORED, fault)

    def _note_arming(self) -> None:
        if self._stop.state.get("armed_for") != self._launch_id:
            self._stop.save(self._stop.is_set, armed_for=self._launch_id)
