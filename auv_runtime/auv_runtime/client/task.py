"""A mission that a client has sent."""

import math
from collections.abc import Callable

from auv_core.errors import InputError
from auv_core.faults import Fault
from auv_core.guidance.outcomes import MissionOutcome, MissionProgress, MissionResult
from auv_interfaces.action import FollowWaypoints
from auv_runtime.client.stack import StackClient

_POLL = 0.01  # s for which `done` listens


class Task:
    """It is under way, or has been refused, once it is made. The vehicle flies it whether or not anyone waits."""

    def __init__(self, client: StackClient, goal: FollowWaypoints.Goal) -> None:
        self.progress: MissionProgress | None = None  # the latest
        self._client = client
        self._total = len(goal.waypoints)
        self._handle, self._future = client.send_goal(goal, self._on_feedback)
        client.wait(lambda: self._future.done() or self.progress, "the mission server")

    def done(self) -> bool:
        return self._spin(timeout=_POLL)

    def wait(self, on_progress: Callable[[MissionProgress], None] = lambda _: None) -> MissionResult:
        """Block until it ends. Ctrl-C cancels it, and raises KeyboardInterrupt."""
        while not self._future.done():
            if self.progress:
                on_progress(self.progress)
            self._await_feedback()
        result = self._future.result().result
        return MissionResult(
            MissionOutcome(result.error_code), result.error_msg, result.reached, Fault(result.fault_code)
        )

    def cancel(self) -> MissionResult:
        """The vehicle then holds its position. Returns how the task ended, which may be that it had already."""
        if not self._future.done():
            self._handle.cancel_goal_async()
            self._client.wait(self._future.done, "the mission server")
        return self.wait()

    def _await_feedback(self) -> None:
        last = self.progress
        self._spin(until=lambda: self.progress is not last)

    def _spin(self, until: Callable[[], bool] = lambda: False, timeout: float = math.inf) -> bool:
        """Returns whether the task has ended."""
        session = self._client.session
        session.spin(lambda: self._future.done() or until() or self._server_is_lost, timeout)
        if session.interrupted:
            session.interrupted = False  # cancelling needs the session to spin again
            self.cancel()
            raise KeyboardInterrupt
        if self._server_is_lost and not self._future.done():
            raise InputError("the mission server has gone silent, so the mission has ended")
        return bool(self._future.done())

    @property
    def _server_is_lost(self) -> bool:
        status = self._client.status
        return bool(status and "mission" in status.missing_nodes)

    def _on_feedback(self, feedback: FollowWaypoints.Feedback) -> None:
        self.progress = MissionProgress(
            feedback.reached, self._total, feedback.distance, feedback.remaining, feedback.paused
        )
