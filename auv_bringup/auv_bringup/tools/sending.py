"""`auv send` and `auv move`: giving a running stack a mission, and telling how it went."""

from collections.abc import Callable

from auv_core.errors import InputError
from auv_core.guidance.outcomes import MissionProgress
from auv_runtime.client import Task


def see_through(task: Task, name: str, wait: bool, note: Callable[[str], None]) -> bool:
    """Return at once if the task is under way or, with `wait`, when it has ended. Returns whether it is complete."""
    announced: set[int] = set()

    def on_progress(progress: MissionProgress) -> None:
        if progress.reached not in announced:
            note(f"going to waypoint {progress.reached + 1} of {progress.total}, {progress.remaining:.0f} m left")
        announced.add(progress.reached)

    if not (wait or task.done()):
        return False
    try:
        result = task.wait(on_progress)
    except KeyboardInterrupt:
        result = task.wait()  # it has been canceled
    if not result.succeeded:
        raise InputError(f"{name}: error {result.outcome.value}: {result.reason}")
    return True
