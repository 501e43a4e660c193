"""The mission server: goals in, the leg to follow out. Its logic is auv_core.guidance.executor."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.parameter import Parameter
from rclpy.task import Future

from auv_core import frames
from auv_core.errors import InputError
from auv_core.estimation.pose_tracker import PoseTracker
from auv_core.faults import Fault
from auv_core.guidance.executor import MissionExecutor
from auv_core.guidance.mission_parameters import MissionParameters
from auv_core.guidance.outcomes import GapCause, MissionOutcome, MissionRefused, MissionResult
from auv_core.guidance.piloting.velocity import VelocityCommand
from auv_core.guidance.reference import Leg
from auv_core.settings import setting
from auv_interfaces.action import FollowWaypoints
from auv_interfaces.msg import Reference, Status
from auv_runtime.mission_choice import MissionChoiceListener
from auv_runtime.nodes.goal_frames import GoalFrames
from auv_runtime.odometry_input import OdometryInput
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import OK, WARN, BaseNode, Health
from auv_runtime.ros.parameters import Apply, CommonSettings
from auv_runtime.ros.qos import LATCHED, NEWEST, RELIABLE
from auv_runtime.ros.services import Services

_REPEAT_PERIOD = 0.29  # s between repeats of the reference, and between feedbacks: every third odometry at 10 Hz
_RESULT_TIME = 0.5  # s for which the action server outlives its last goal, so that the result is sent
_MAX_PLAN_POINTS = 1000  # the plan is only for display, and every subscriber spends 20 ms on each thousand
_REFUSAL_LOG_PERIOD = 1.0  # s
_NOT_HEEDED = "the supervisor heeds another mission server"


class MissionSettings(MissionParameters, CommonSettings):
    stamped_cmd_vel: bool = setting(True, "cmd_vel is a TwistStamped; false for a plain Twist.", live=False)


class _Goal(NamedTuple):
    handle: ServerGoalHandle
    result: Future  # of a MissionResult


class MissionServer(BaseNode[MissionSettings]):
    """It takes requests once it has heard a supervisor and, in flight, only while that supervisor names it."""

    def __init__(self, **options: Any) -> None:
        super().__init__("mission", MissionSettings, **options)
        self._vehicle = self.load_any_vehicle()
        self.status = Status()  # the supervisor's
        self.leg: Leg | None = None  # the last one published
        self._published_arming = 0
        self._since_repeat = 0.0
        self._gap_cause = GapCause.FROZEN  # of any gap since the last pose, until a better one is known
        self._gate = self.settings.make_odometry_gate()
        self._tracker = PoseTracker(self._vehicle)
        self._frames = GoalFrames(self.settings.odom_frame, self.settings.base_frame)
        self._goal: _Goal | None = None
        self._goal_seen_at = -math.inf  # when one last came or ended
        self._is_heeded = False
        self._last_problem = ""
        self._missions = MissionExecutor(self._vehicle, self.settings, listener=self)

        self._reference_publisher = self.create_publisher(Reference, "reference", LATCHED)
        self._plan_publisher = self.create_publisher(Path, "plan", LATCHED)
        self.follow_supervisor(self._on_status)
        OdometryInput(self, self._on_odometry, lambda: self.status.armed)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal_pose, RELIABLE)
        velocity_type = TwistStamped if self.settings.stamped_cmd_vel else Twist
        self.create_subscription(velocity_type, "cmd_vel", self._on_cmd_vel, NEWEST)
        self._choice = MissionChoiceListener(self, self._update_standing)
        self._action_server: ActionServer | None = None
        self._parameter_services = Services.of_parameters(self)
        self._requests = Services(self)
        self._requests.add("pause", self._pause, stops=True)
        self._requests.add("resume", self._resume)
        self._requests.add("cancel", self._cancel, stops=True)

    def prepare(self, candidate: MissionSettings, changed: set[str]) -> Apply:
        candidate.check(self._vehicle)
        return lambda: self._missions.configure(candidate)

    def stop(self) -> None:
        self._missions.end(MissionOutcome.ABORTED, "the mission server is shutting down")

    def health(self) -> Health:
        if self._missions.is_piloted:
            message = "following cmd_vel"
        elif progress := self._missions.progress():
            activity = "paused before" if progress.paused else "going to"
            message = f"{activity} waypoint {progress.reached + 1} of {progress.total}"
        elif self._missions.running:
            message = "following a stream of goals"
        elif self.status.armed and not self._is_heeded:
            message = f"standing by, as {_NOT_HEEDED}"
        else:
            message = "holding" if self.status.armed else "idle"
        return Health(WARN if self._last_problem else OK, message, {"last_problem": self._last_problem})

    # What the executor tells its listener

    def on_waypoint_reached(self, reached: int, total: int) -> None:
        self.get_logger().info(f"reached waypoint {reached} of {total}")

    def on_mission_end(self, result: MissionResult) -> None:
        if self._goal:
            self._goal.result.set_result(result)
            self._goal_seen_at = time.monotonic()
        self._goal = None

    def on_problem(self, text: str) -> None:
        self._last_problem = text
        self.get_logger().warning(text)

    # Goals

    @contextmanager
    def _starting(self) -> Iterator[None]:
        """Around each new goal."""
        try:
            yield
        finally:
            if self.settings.next_goal_fence:  # it was for this goal, even if that is refused
                self.set_parameters([Parameter("next_goal_fence", value="")])
        self._last_problem = ""

    def _publish_plan(self, points: Iterable[frames.Vec]) -> None:
        assert self._missions.position  # or the goal would have been refused
        plan = _thinned([self._missions.position, *points])
        self._plan_publisher.publish(conversions.path_of(plan, self.settings.odom_frame))

    def _on_goal_request(self, _: FollowWaypoints.Goal) -> GoalResponse:
        """Every goal is accepted, so that a refusal can be a result with a number and a reason."""
        self._note_busy()
        self._goal_seen_at = time.monotonic()
        return GoalResponse.ACCEPT

    def _note_busy(self) -> None:
        """Decoding a huge goal, and then checking it, can each take seconds on a small computer."""
        if self._gap_cause is GapCause.FROZEN:
            self._gap_cause = GapCause.BUSY

    async def _execute(self, handle: ServerGoalHandle) -> FollowWaypoints.Result:
        result = await self._run_goal(handle)
        if handle.is_cancel_requested:
            handle.canceled()
        elif result.outcome is MissionOutcome.NONE:
            handle.succeed()
        else:
            handle.abort()
        return FollowWaypoints.Result(
            error_code=int(result.outcome),
            error_msg=result.reason,
            reached=result.reached,
            fault_code=int(result.fault),
        )

    async def _run_goal(self, handle: ServerGoalHandle) -> MissionResult:
        if handle.is_cancel_requested:
            return MissionResult(MissionOutcome.CANCELED, "canceled")
        self._note_busy()
        waypoints = [conversions.waypoint_of(message) for message in handle.request.waypoints]
        handle.request.waypoints = []  # the handle outlives the mission, and every garbage collection would walk them
        try:
            with self._starting():
                route = self._frames.waypoints(handle.request.header, waypoints, self._missions.intended_pose)
                self._missions.start(route)
        except MissionRefused as refusal:
            self.on_problem(f"mission refused: {refusal}")
            return MissionResult(refusal.outcome, str(refusal))
        self._publish_plan(waypoint.position for waypoint in route)
        self._goal = _Goal(handle, Future())
        return await self._goal.result

    def _on_cancel_request(self, handle: ServerGoalHandle) -> CancelResponse:
        if self._goal and self._goal.handle is handle:
            self._missions.end(MissionOutcome.CANCELED, "canceled")
        return CancelResponse.ACCEPT

    def _on_goal_pose(self, message: PoseStamped) -> None:
        if self.status.armed and not self._is_heeded:
            return
        try:
            with self._starting():
                goal = self._frames.pose_goal(message)
                self._missions.go_to_pose(goal)
        except MissionRefused as refusal:
            self._refuse(f"goal_pose refused: {refusal}")
            return
        if self._missions.progress():  # a stream has no plan
            self._publish_plan([goal.position])

    def _on_cmd_vel(self, message: Twist | TwistStamped) -> None:
        if self.status.armed and not self._is_heeded:
            return
        try:
            self._missions.command_velocity(self._frames.velocity(message))
        except InputError as refusal:
            self._missions.command_velocity(VelocityCommand())
            self._refuse(f"cmd_vel refused: {refusal}")

    def _refuse(self, text: str) -> None:
        """A stream may be refused many times a second."""
        self._last_problem = text
        self.get_logger().warning(text, throttle_duration_sec=_REFUSAL_LOG_PERIOD)

    def _pause(self, _: Any) -> str:
        self._missions.set_paused(True)
        return "paused; holding position"

    def _resume(self, _: Any) -> str:
        self._missions.set_paused(False)
        return "resumed"

    def _cancel(self, _: Any) -> str:
        if not (self._missions.running or self._missions.is_piloted):
            return "no mission is running"
        self._missions.end(MissionOutcome.CANCELED, "canceled")
        return "canceled; holding position"

    # Being heeded

    def _update_standing(self) -> None:
        """While the vehicle is disarmed any server may answer, as none would take a goal."""
        status = self.status
        if not status.instance:
            return
        named = self._choice.named_by(status.instance)
        if not status.armed:
            self._is_heeded = True
        elif named is not None:
            self._is_heeded = named == self.instance

        state = conversions.supervisor_state_of(status)
        if self._is_heeded:
            self._missions.on_supervisor_state(state, _reason_for_ending(status))
            self._offer_services()
        else:
            self._missions.end(MissionOutcome.ABORTED, _NOT_HEEDED, Fault.DUPLICATE_STACK)
            # As if disarmed, it takes no goal, and its hold follows the vehicle in case it has to take over.
            self._missions.on_supervisor_state(state._replace(armed=False), _NOT_HEEDED)
            self._withdraw_services()

    def _offer_services(self) -> None:
        self._parameter_services.offer()
        self._requests.offer()
        if self._action_server is None:
            self._action_server = ActionServer(
                self,
                FollowWaypoints,
                "follow_waypoints",
                self._execute,
                goal_callback=self._on_goal_request,
                cancel_callback=self._on_cancel_request,
                callback_group=ReentrantCallbackGroup(),  # a running goal waits, and must not hold up the next
            )

    def _withdraw_services(self) -> None:
        self._parameter_services.withdraw()
        self._requests.withdraw()
        if self._action_server and time.monotonic() - self._goal_seen_at > _RESULT_TIME:
            self._action_server.destroy()
            self._action_server = None

    # Flying

    def _on_status(self, status: Status) -> None:
        if status.fault_count != self.status.fault_count and status.last_fault_code == Fault.ODOMETRY_LOST:
            self._gap_cause = GapCause.ODOMETRY_LOST  # the supervisor reports every real gap
        if status.instance != self.status.instance:
            self._is_heeded = False
        self.status = status
        self._update_standing()

    def _on_odometry(self, odometry: Odometry) -> None:
        self.yield_cpu()
        sample = conversions.accept_odometry(self._gate, odometry)
        pose = self._tracker.update(sample) if sample else None
        if pose is None:
            return
        self._frames.poses.add(pose)
        leg = self._missions.on_pose(pose, self._gap_cause)
        self._gap_cause = GapCause.FROZEN
        self._since_repeat += pose.dt
        repeat = self._since_repeat >= _REPEAT_PERIOD or pose.dt == 0
        changed = leg.is_moving or leg != self.leg or self.status.arming != self._published_arming
        if repeat or (changed and self.status.armed):
            self.leg = leg
            self._published_arming = self.status.arming
            reference = conversions.reference_of(leg, odometry.header, self.status.arming)
            reference.instance = self.instance
            self._reference_publisher.publish(reference)
        if repeat:
            self._since_repeat = 0.0
            self._publish_feedback()

    def _publish_feedback(self) -> None:
        progress = self._missions.progress()
        if self._goal and progress:
            feedback = FollowWaypoints.Feedback(
                reached=progress.reached,
                distance=progress.distance,
                remaining=progress.remaining,
                paused=progress.paused,
            )
            self._goal.handle.publish_feedback(feedback)


def _reason_for_ending(status: Status) -> str:
    """For the result of a mission that this status ends."""
    if status.armed:
        return str(status.last_fault)
    return "emergency stop" if status.emergency_stop else "the vehicle was disarmed"


def _thinned(points: list[frames.Vec]) -> list[frames.Vec]:
    """All of them or, if they are too many, every so many and the last."""
    stride = math.ceil(len(points) / _MAX_PLAN_POINTS)
    return [*points[:-1:stride], points[-1]]
