"""The mission server: goals in, the leg to follow out."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry, Path
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from auv_core import frames
from auv_core.errors import InputError
from auv_core.estimation.estimators import make_estimator
from auv_core.estimation.odometry import RESUME_WINDOW
from auv_core.guidance.geofence import Geofence, OutOfBounds
from auv_core.guidance.reference import Leg
from auv_core.guidance.route import MAX_SPEED, Route, RouteSettings, Waypoint, check_waypoints
from auv_core.settings import setting
from auv_core.state import ATTITUDE, POSITION
from auv_interfaces.action import FollowWaypoints
from auv_interfaces.msg import Reference, Status
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import OK, WARN, BaseNode, Health
from auv_runtime.ros.parameters import Apply, CommonSettings
from auv_runtime.ros.qos import LATCHED, RELIABLE, SENSOR

Result = FollowWaypoints.Result
_REPEAT = 0.29  # s between repeats of the reference, and between feedbacks
_FASTEST = 0.045  # s; quicker odometry would tell it nothing more


class MissionSettings(CommonSettings):
    cruise_speed: float = setting(0.0, "Where a waypoint gives none; 0 for the vehicle's.", "m/s", ge=0, le=MAX_SPEED)
    max_speed: float = setting(MAX_SPEED, "Caps every waypoint's speed.", "m/s", gt=0, le=MAX_SPEED)
    waypoint_radius: float = setting(0.0, "Where a waypoint gives none; 0 for the vehicle's.", "m", ge=0, le=1e4)
    min_depth: float = setting(0.0, "Shallower goals are refused; 0 for where the vehicle floats.", "m", ge=0)
    max_depth: float = setting(0.0, "Deeper goals are refused; 0 for the vehicle's rating.", "m", ge=0)
    fence: list[float] = setting([], "A polygon to stay in, as x, y of each corner; empty for none.", "m")
    max_first_leg: float = setting(1000.0, "A first waypoint further away is taken for a mistake.", "m", gt=0)
    datum: list[float] = setting([], "Latitude and longitude of the odometry's origin, for geographic missions.", "deg")


class NotArmed(InputError):
    pass


class MissionServer(BaseNode[MissionSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("mission", MissionSettings, **options)
        self._vehicle = self.load_any_vehicle()
        self.status = Status()
        self._gate, self._filter = self.settings.gate(), make_estimator("filtered", self._vehicle)
        self._no_thrust = np.zeros((1, self._vehicle.actuator_count))  # the filter's disturbance stands in for it
        self._position: frames.Vec | None = None
        self._yaw = self._unfiltered = self._since_sent = 0.0
        self._route: Route | None = None
        self._goal: tuple[ServerGoalHandle, Future] | None = None
        self._final_heading = math.nan
        self._paused = self._interrupted = False
        self._problem = ""
        self._hold: Leg | None = None  # None takes the next position
        self._sent: tuple[Leg | None, int] = (None, 0)
        self.prepare(self.settings, set())()

        self._reference_out = self.create_publisher(Reference, "reference", LATCHED)
        self._plan_out = self.create_publisher(Path, "plan", LATCHED)
        self.create_subscription(Status, "status", self._on_status, LATCHED)
        self.create_subscription(Odometry, "odom", self._on_odometry, SENSOR)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal_pose, RELIABLE)
        self._server = ActionServer(
            self, FollowWaypoints, "follow_waypoints", self._execute,
            cancel_callback=self._on_cancel, callback_group=ReentrantCallbackGroup(),
        )  # fmt: skip
        self.serve("pause", lambda _: self._pause(True))
        self.serve("resume", lambda _: self._pause(False))
        self.serve("cancel", lambda _: self._cancel())

    def prepare(self, candidate: MissionSettings, changed: set[str]) -> Apply:
        if len(candidate.datum) not in (0, 2):
            raise InputError("datum: should be a latitude and a longitude")
        bounds = Geofence(
            self._vehicle, self.status.surface_z, candidate.min_depth, candidate.max_depth, candidate.fence
        )
        cruise = candidate.cruise_speed or self._vehicle.cruise_speed
        pace = RouteSettings(cruise, candidate.max_speed, candidate.waypoint_radius or self._vehicle.waypoint_radius)

        def apply() -> None:
            self._bounds, self._pace = bounds, pace
            if self._hold and self._position and (inside := bounds.way_back(self._hold.end, slack=0.0)):
                self._go_back(inside)
            if route := self._route:
                try:
                    bounds.check(route.waypoints[route.reached :], self._position, route.reached + 1)
                except OutOfBounds as error:
                    self._end(Result.OUT_OF_BOUNDS, f"the limits changed: {error}")

        return apply

    def stop(self) -> None:
        self._end(Result.ABORTED, "the mission server is shutting down")

    def health(self) -> Health:
        route = self._route
        doing = "holding" if self.status.armed else "idle"
        if route:
            doing = "paused before" if self._waiting else "going to"
            doing += f" waypoint {route.reached + 1} of {len(route.waypoints)}"
        return Health(WARN if self._problem else OK, doing, {"last_problem": self._problem})

    @property
    def leg(self) -> Leg | None:
        """The last one published."""
        return self._sent[0]

    @property
    def _waiting(self) -> bool:
        return bool(self._paused or self.status.navigation_lost)

    # Goals

    def _begin(self, frame: str, waypoints: list[Waypoint], final_heading: float = math.nan) -> None:
        if frame.lstrip("/") not in ("", self.settings.odom_frame.lstrip("/")):
            raise InputError(f"the goal's frame is '{frame}', and odom_frame is '{self.settings.odom_frame}'")
        check_waypoints(waypoints)
        self._bounds.check(waypoints, self._position)
        if not self.status.armed or self._position is None:
            raise NotArmed("the vehicle is not armed")
        if self.status.response:
            raise NotArmed(f"{self.status.last_fault}; arm again to go on")
        if (first := math.dist(self._position, waypoints[0].position)) > self.settings.max_first_leg:
            raise InputError(f"waypoint 1 is {first:.0f} m away, past max_first_leg; check the frame and the datum")
        self._end(Result.REPLACED, "a new goal replaced it")
        self._route, self._final_heading = Route(self._vehicle, waypoints, self._position), final_heading
        self._problem, self._hold = "", None
        points = [self._position, *(waypoint.position for waypoint in waypoints)]
        self._plan_out.publish(conversions.path_of(points, self.settings.odom_frame))

    def _end(self, code: int, why: str) -> None:
        """End the running mission, if there is one, and hold where the vehicle is."""
        if self._route is None:
            return
        if code not in (Result.NONE, Result.REPLACED, Result.CANCELED):
            self._complain(f"mission ended: {why}")
        if self._goal:
            self._goal[1].set_result(Result(error_code=code, error_msg=why, reached=self._route.reached))
        self._route = self._goal = self._hold = None
        self._paused = False

    def _complain(self, problem: str) -> None:
        self._problem = problem
        self.get_logger().warning(problem)

    async def _execute(self, handle: ServerGoalHandle) -> Any:
        """Every goal is accepted, so that a refusal can be a result with a number and a reason."""
        try:
            if handle.is_cancel_requested:
                handle.canceled()
                return Result(error_code=Result.CANCELED, error_msg="canceled")
            self._begin(handle.request.header.frame_id, [conversions.waypoint_of(w) for w in handle.request.waypoints])
        except InputError as error:
            code = {OutOfBounds: Result.OUT_OF_BOUNDS, NotArmed: Result.NOT_ARMED}.get(type(error), Result.INVALID)
            self._complain(f"mission refused: {error}")
            handle.abort()
            return Result(error_code=code, error_msg=str(error))
        self._goal = (handle, ended := Future())
        result = await ended
        if handle.is_cancel_requested:
            handle.canceled()
        elif result.error_code == Result.NONE:
            handle.succeed()
        else:
            handle.abort()
        return result

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if self._goal and self._goal[0] is handle:
            self._end(Result.CANCELED, "canceled")
        return CancelResponse.ACCEPT

    def _on_goal_pose(self, goal: PoseStamped) -> None:
        q = goal.pose.orientation
        try:
            if not abs(math.hypot(q.x, q.y, q.z, q.w) - 1.0) < 0.1:
                raise InputError("its quaternion is not of unit length")
            heading = frames.yaw_of(frames.normalize((q.x, q.y, q.z, q.w)))
            self._begin(goal.header.frame_id, [Waypoint(conversions.vec_of(goal.pose.position))], heading)
        except InputError as error:
            self._complain(f"goal_pose refused: {error}")

    def _pause(self, paused: bool) -> str:
        if self._route is None:
            raise InputError("no mission is running")
        self._paused = paused
        return "paused; holding position" if paused else "resumed"

    def _cancel(self) -> str:
        running = self._route is not None
        self._end(Result.CANCELED, "canceled")
        return "canceled; holding position" if running else "no mission is running"

    # Flying

    def _on_status(self, status: Status) -> None:
        old, self.status = self.status, status
        if not status.armed:
            self._end(Result.DISARMED, "emergency stop" if status.emergency_stop else "the vehicle was disarmed")
        elif status.response or status.arming != old.arming:
            self._end(Result.ABORTED, status.last_fault if status.response else "the vehicle was armed anew")
        if (status.arming, status.navigation_lost) != (old.arming, old.navigation_lost):
            self._hold = None
        if status.surface_z != old.surface_z:
            self.prepare(self.settings, set())()

    def _on_odometry(self, odometry: Odometry) -> None:
        self.yield_cpu()
        if (fix := conversions.accept_odometry(self._gate, odometry)) is None:
            return
        self._unfiltered += fix.dt
        if fix.dt and self._unfiltered < _FASTEST:
            return
        dt, self._unfiltered = self._unfiltered if fix.dt else 0.0, 0.0
        estimate = self._filter.update(np.array([fix.state]), self._no_thrust, np.array([dt]))[0].tolist()
        self._position = frames.vec_at(self._filter.anchored_position[0].tolist(), POSITION)
        self._yaw = frames.yaw_of(frames.quat_at(estimate, ATTITUDE))
        if dt > RESUME_WINDOW:
            self._end(Result.ODOMETRY_LOST, f"there was no usable odometry for {dt:.1f} s")
            self._hold = None
        leg = self._leg(self._position, min(dt, 1.0))
        self._since_sent += dt
        repeat = self._since_sent >= _REPEAT or not dt
        if repeat or (self.status.armed and (leg, self.status.arming) != self._sent):
            self._sent = (leg, self.status.arming)
            reference = conversions.reference_of(*self._sent)
            reference.header = odometry.header
            self._reference_out.publish(reference)
        if repeat:
            self._since_sent = 0.0
            self._give_feedback(self._position)

    def _leg(self, position: frames.Vec, dt: float) -> Leg:
        speed = min(self._pace.cruise_speed, self._pace.max_speed)
        interrupted, self._interrupted = self._interrupted, self._waiting
        if not self.status.armed or self.status.response or self.status.navigation_lost:
            return Leg.hold(position, self._yaw, speed)
        if route := self._route:
            if self._bounds.way_back(position):
                self._end(Result.LEFT_BOUNDS, "the vehicle left its depth limit or fence, and is being brought back")
            elif not self._paused:
                if interrupted:
                    route.rejoin(position)
                self._hold = None
                before = route.reached
                route.advance(position, self._yaw, dt, self._pace)
                if route.reached > before:
                    self.get_logger().info(f"reached waypoint {route.reached} of {len(route.waypoints)}")
                leg = route.leg(self._pace)
                if not route.finished:
                    return leg
                self._end(Result.NONE, "")
                self._hold = leg if math.isnan(self._final_heading) else leg._replace(heading=self._final_heading)
        if self._hold is None:
            self._hold = Leg.hold(position, self._yaw, speed)
            if inside := self._bounds.way_back(position, slack=0.0):
                self._go_back(inside)
        return self._hold._replace(speed=min(self._hold.speed, self._pace.max_speed))

    def _go_back(self, inside: frames.Vec) -> None:
        assert self._hold and self._position
        self._hold = self._hold._replace(start=self._position, end=inside)
        self._complain("outside the depth limit or the fence: going back")

    def _give_feedback(self, position: frames.Vec) -> None:
        if self._goal and (route := self._route):
            distances = {"distance": math.dist(position, route.target.position), "remaining": route.remaining(position)}
            feedback = FollowWaypoints.Feedback(reached=route.reached, paused=self._waiting, **distances)
            self._goal[0].publish_feedback(feedback)
