"""Runs missions: goals in, the leg to follow out. With no mission it holds position, inside the geofence."""

import math
from collections.abc import Sequence

import shapely

from auv_core.errors import InputError
from auv_core.estimation.pose_tracker import TrackedPose
from auv_core.estimation.timing import RESUME_WINDOW
from auv_core.faults import Fault
from auv_core.frames import Vec, wrap_angle
from auv_core.guidance.geofence import OutOfBounds, area_of
from auv_core.guidance.mission_parameters import MissionParameters
from auv_core.guidance.outcomes import (
    GapCause,
    MissionListener,
    MissionOutcome,
    MissionProgress,
    MissionRefused,
    MissionResult,
)
from auv_core.guidance.piloting.goal_stream import STREAM_GAP, GoalStream, PoseGoal
from auv_core.guidance.piloting.velocity import VelocityCommand, VelocityReference
from auv_core.guidance.reference import HeadingMode, Leg
from auv_core.guidance.route import Route, Waypoint, check_waypoints
from auv_core.guidance.supervisor_state import SupervisorState
from auv_core.vehicle.base import VehicleBase

_MAX_STEP = 1.0  # s; a gap in odometry counts no more than this towards a dwell
_MAX_STALL = 60.0  # s on the way up to a waypoint, far from the surface; the controller has tried several times by then
_ON_HEADING = math.radians(15)  # well above what a hold wanders by
_SHORT_MOVE = 4.0  # hull lengths; to turn along so short a way, and then back, would take longer than the move

_INTENDED_OUTCOMES = (MissionOutcome.NONE, MissionOutcome.REPLACED, MissionOutcome.CANCELED)
# A response to one of these aborts a mission. A response to any other fault is the vehicle giving it up.
_ABORTS = (Fault.NONE, Fault.ABORT, Fault.DIVE_TIMEOUT, Fault.HEARTBEAT_LOST, Fault.SURFACE_REQUESTED)


class MissionExecutor:
    def __init__(self, vehicle: VehicleBase, parameters: MissionParameters, listener: MissionListener) -> None:
        self.supervisor = SupervisorState()
        self.position: Vec | None = None
        self._yaw = 0.0
        self._vehicle = vehicle
        self._listener = listener
        self._response_reason = ""
        self._route: Route | None = None
        self._stream: GoalStream | None = None  # it is a mission too, and never runs beside a route
        self._pilot: VelocityReference | None = None  # it comes before either, and pauses it
        self._last_goal: PoseGoal | None = None
        self._final_heading = math.nan
        self._paused = False
        self._was_suspended = False
        self._hold: Leg | None = None  # None is taken from the next position
        self._goal_fence: shapely.Geometry | None = None  # binds until the next goal or arming
        parameters.check(vehicle)
        self.configure(parameters)

    def configure(self, parameters: MissionParameters) -> None:
        """Take parameters that have passed their `check`. A hold or a mission that they rule out does not go on."""
        self._parameters = parameters
        self._limits = parameters.geofence(self._vehicle, self.supervisor.surface_z)
        try:
            self._geofence = self._limits.within(self._goal_fence)
        except OutOfBounds as error:
            self._drop_goal_fence()
            self.end(MissionOutcome.OUT_OF_BOUNDS, f"the limits changed: {error}")
        self._route_settings = parameters.route_settings(self._vehicle, self.supervisor)
        if self._hold and self.position and not self._is_floating:
            self._hold = self._kept_inside(self._hold, self.position)
        if route := self._route:
            try:
                self._geofence.check(route.waypoints[route.reached :], self.position, route.reached + 1)
            except OutOfBounds as error:
                self.end(MissionOutcome.OUT_OF_BOUNDS, f"the limits changed: {error}")

    def _drop_goal_fence(self) -> None:
        self._goal_fence, self._geofence = None, self._limits

    @property
    def running(self) -> bool:
        return self._route is not None or self._stream is not None

    @property
    def is_piloted(self) -> bool:
        return self._pilot is not None

    @property
    def intended_pose(self) -> TrackedPose | None:
        """The pose that it is holding, if it is there, or else its own. Moves from this add up without drift."""
        hold = self._hold
        if self.position is None:
            return None
        is_there = hold and math.dist(hold.end, self.position) < self._route_settings.radius
        if hold and is_there and abs(wrap_angle(hold.heading - self._yaw)) < _ON_HEADING:
            return TrackedPose(hold.end, hold.heading, dt=0.0)
        return TrackedPose(self.position, self._yaw, dt=0.0)

    def progress(self) -> MissionProgress | None:
        route, position = self._route, self.position
        if route is None or position is None:
            return None
        distance = math.dist(position, route.target.position)
        remaining = route.remaining_length(position)
        return MissionProgress(route.reached, len(route.waypoints), distance, remaining, self._suspended)

    @property
    def _suspended(self) -> bool:
        return self._paused or self.supervisor.position_lost

    @property
    def _is_floating(self) -> bool:
        """After a mission that ended at the surface. Nothing but a new goal or arming takes the vehicle back under."""
        return self._hold is not None and self._hold.depth_only

    @property
    def _is_surfacing(self) -> bool:
        return self._route is not None and not self._paused and self._route.is_surfacing(self._route_settings)

    # Requests

    def start(self, waypoints: Sequence[Waypoint], final_heading: float = math.nan) -> None:
        """Replace any running mission, or raise MissionRefused and leave it running."""
        position = self._admit(waypoints)
        self.end(MissionOutcome.REPLACED, "a new goal replaced it")
        self._route = Route(self._vehicle, waypoints, position)
        self._final_heading = final_heading
        self._hold = None

    def go_to_pose(self, goal: PoseGoal) -> None:
        """As `start`. A goal that follows closely on the last is a part of a stream, whose target is tracked."""
        last, waypoint = self._last_goal, Waypoint(goal.position, heading=goal.yaw)
        is_streamed = self._stream or (last and abs(goal.stamp - last.stamp) < STREAM_GAP)
        if not is_streamed or self._route_settings.surface_z is None or self._route_settings.is_surface(waypoint):
            self._start_for(goal)
        else:
            position = self._admit([waypoint], is_new_mission=False)
            if self._stream is None:
                paused, pilot = self._paused, self._pilot
                self.end(MissionOutcome.REPLACED, "a new goal replaced it")
                self._stream, self._paused, self._pilot = GoalStream(self._vehicle, last or goal), paused, pilot
            self._stream.add(goal, position)
        self._last_goal = goal

    def command_velocity(self, command: VelocityCommand) -> None:
        """Pause any mission and fly this, or raise InputError. Zero, as from an idle stick, pauses nothing."""
        command.check()
        if self._pilot is None and any(command):
            if self._route_settings.surface_z is None:
                raise InputError(f"{self._vehicle.name} is a vessel, whose policy only sails to goals")
            self._require_armed()
            if self.supervisor.position_lost:
                raise InputError("navigation is lost, so the vehicle's velocity is not known")
            start = self.intended_pose
            assert start  # or it would not be armed
            self._pilot = VelocityReference(self._vehicle, start.position, start.yaw)
            self._paused = self.running
        if self._pilot:
            self._pilot.command(command)

    def set_paused(self, paused: bool) -> None:
        if not self.running:
            raise InputError("no mission is running")
        self._paused = paused
        if self._pilot and not paused:
            self._pilot = self._hold = None

    def end(self, outcome: MissionOutcome, reason: str, fault: Fault = Fault.NONE) -> None:
        """End the running mission, if there is one, and hold where the vehicle is."""
        if not (self.running or self._pilot):
            return
        if self.running and outcome not in _INTENDED_OUTCOMES:
            self._listener.on_problem(f"mission ended: {reason}")
        if self._route:
            self._listener.on_mission_end(MissionResult(outcome, reason, self._route.reached, fault))
        self._route = self._stream = self._pilot = self._hold = None
        self._paused = False

    def _start_for(self, goal: PoseGoal) -> None:
        is_short = self.position and math.dist(self.position, goal.position) < _SHORT_MOVE * self._vehicle.length_scale
        self.start([Waypoint(goal.position, heading=goal.yaw if is_short else math.nan)], goal.yaw)

    def _admit(self, waypoints: Sequence[Waypoint], is_new_mission: bool = True) -> Vec:
        """Raise MissionRefused, or return where the vehicle is. A new mission takes up its own fence."""
        try:
            check_waypoints(waypoints)
            goal_fence = area_of(self._parameters.next_goal_fence) if is_new_mission else None
            geofence = self._limits.within(goal_fence) if is_new_mission else self._geofence
            geofence.check(waypoints, self.position)
        except OutOfBounds as error:
            raise MissionRefused(MissionOutcome.OUT_OF_BOUNDS, str(error)) from None
        except InputError as error:
            raise MissionRefused(MissionOutcome.INVALID, str(error)) from None
        position = self._require_armed()
        first_leg = math.dist(position, waypoints[0].position)
        if first_leg > self._parameters.max_first_leg:
            reason = f"waypoint 1 is {first_leg:.0f} m away, past max_first_leg; check the frame and the datum"
            raise MissionRefused(MissionOutcome.INVALID, reason)
        if goal_fence is not None and geofence.is_outside_fence(position):
            raise MissionRefused(MissionOutcome.OUT_OF_BOUNDS, "the vehicle is outside the mission's fence")
        if is_new_mission:
            self._goal_fence, self._geofence = goal_fence, geofence
        return position

    def _require_armed(self) -> Vec:
        """Returns where the vehicle is."""
        if not self.supervisor.armed or self.position is None:
            raise MissionRefused(MissionOutcome.NOT_ARMED, "the vehicle is not armed")
        if self.supervisor.response:
            raise MissionRefused(MissionOutcome.NOT_ARMED, f"{self._response_reason}; arm again to go on")
        return self.position

    # Events

    def on_supervisor_state(self, state: SupervisorState, reason: str) -> None:
        """`reason` says why it is disarmed or responding, for the result of a mission that this ends."""
        previous, self.supervisor = self.supervisor, state
        self._response_reason = reason
        if not state.armed:
            self.end(MissionOutcome.DISARMED, reason, state.cause)
        elif state.response:
            self.end(MissionOutcome.ABORTED if state.cause in _ABORTS else MissionOutcome.GAVE_UP, reason, state.cause)
        elif state.arming != previous.arming:
            self.end(MissionOutcome.ABORTED, "the vehicle was armed anew")
        if state.arming != previous.arming or (state.position_lost != previous.position_lost and not self._is_floating):
            self._hold = None
        if state.arming != previous.arming:  # it may have been carried elsewhere
            self._drop_goal_fence()
        if state.position_lost:
            self._pilot = None
        if state.surface_z != previous.surface_z:
            self.configure(self._parameters)
        elif state.lacks_thrusters != previous.lacks_thrusters:
            self._route_settings = self._parameters.route_settings(self._vehicle, state)

    def on_pose(self, pose: TrackedPose, gap_cause: GapCause = GapCause.ODOMETRY_LOST) -> Leg:
        """Returns the leg to follow from here. `gap_cause` matters only if this pose comes after a long gap."""
        self.position, self._yaw = pose.position, pose.yaw
        if pose.dt > RESUME_WINDOW:
            self._on_gap(pose.dt, gap_cause)
        if self._stream:
            self._watch_stream(self._stream, pose.dt)
        was_suspended, self._was_suspended = self._was_suspended, self._suspended
        # The way up needs no horizontal position, and lets the current take the vehicle, even out of the fence.
        is_going_up = self._is_surfacing or self._is_floating
        if not (self.supervisor.allows_mission or (is_going_up and self.supervisor.allows_way_up)):
            return self._hold_at(pose)
        tolerance = self._vehicle.waypoint_radius
        if self.running and not is_going_up and self._geofence.nearest_inside(pose.position, tolerance):
            self.end(MissionOutcome.LEFT_BOUNDS, "the vehicle left its depth limit or fence, and is being brought back")
        if self._pilot:
            return self._follow_pilot(self._pilot, pose)
        if self._stream and not self._paused:
            self._hold = None
            return self._stream.leg(pose.stamp, self._geofence, self._route_settings)
        if self._route and not self._paused:
            if was_suspended and not is_going_up:
                self._route.restart_leg(pose.position)
            if leg := self._follow(self._route, pose):
                return leg
        if self._hold is None:
            self._hold = self._kept_inside(self._hold_at(pose), pose.position)
        return self._hold._replace(speed=min(self._hold.speed, self._route_settings.max_speed))

    def _follow_pilot(self, pilot: VelocityReference, pose: TrackedPose) -> Leg:
        leg = pilot.advance(pose, min(pose.dt, _MAX_STEP), self._geofence, self._route_settings)
        self._hold = None
        if pilot.has_stopped:
            self._pilot, self._hold = None, self._kept_inside(leg, pose.position)
        return leg

    def _watch_stream(self, stream: GoalStream, dt: float) -> None:
        """Once it has ended, the vehicle goes on to its last goal, unless it is paused."""
        stream.wait(dt)
        if not stream.has_ended:
            return
        self._stream = None
        if self._paused:
            self._paused = False
            return
        try:
            self._start_for(stream.last)
        except MissionRefused as refusal:
            self._listener.on_problem(f"the stream's last goal is refused: {refusal}")

    def _follow(self, route: Route, pose: TrackedPose) -> Leg | None:
        """The route's leg; None once it is finished, and its last waypoint has become the hold."""
        self._hold = None
        reached_before = route.reached
        route.advance(pose.position, pose.yaw, min(pose.dt, _MAX_STEP), self._route_settings)
        if route.reached > reached_before:
            self._listener.on_waypoint_reached(route.reached, len(route.waypoints))
        leg = route.leg(self._route_settings)
        if route.cannot_turn:
            self._break_off(MissionOutcome.GAVE_UP, "the vehicle does not settle on its heading", Fault.NO_PROGRESS)
            return None
        if not route.finished:
            if route.stalled_for <= _MAX_STALL:
                return leg
            reason = f"the vehicle has stopped rising, {route.target.position[2] - pose.position[2]:.1f} m deep"
            self._break_off(MissionOutcome.GAVE_UP, reason, Fault.SURFACING_FAILED)
            return None
        self.end(MissionOutcome.NONE, "")
        self._hold = leg
        if not math.isnan(self._final_heading):
            self._hold = leg._replace(heading=self._final_heading, heading_mode=HeadingMode.ASKED)
        return None

    def _on_gap(self, seconds: float, cause: GapCause) -> None:
        if cause is GapCause.ODOMETRY_LOST:
            reason = f"there was no usable odometry for {seconds:.1f} s"
            self._break_off(MissionOutcome.ODOMETRY_LOST, reason, Fault.ODOMETRY_LOST)
        elif cause is GapCause.FROZEN:
            reason = f"the mission server was frozen or heard no odometry for {seconds:.1f} s"
            self._break_off(MissionOutcome.ABORTED, reason, Fault.NODE_MISSING)

    def _break_off(self, outcome: MissionOutcome, reason: str, fault: Fault) -> None:
        """End any mission and hold afresh where the vehicle is, unless it is going up, which it then goes on with."""
        way_up = self._hold if self._is_floating else None
        if self._route and self._is_surfacing:
            way_up = self._route.leg(self._route_settings)
        self.end(outcome, reason, fault)
        self._hold = way_up

    def _hold_at(self, pose: TrackedPose) -> Leg:
        settings = self._route_settings
        return Leg.hold(pose.position, pose.yaw, min(settings.cruise_speed, settings.max_speed))

    def _kept_inside(self, hold: Leg, position: Vec) -> Leg:
        """`hold`, or if that is outside the geofence, a leg from `position` back into it."""
        inside = self._geofence.nearest_inside(hold.end)
        if inside is None:
            return hold
        self._listener.on_problem("outside the depth limit or the fence: going back")
        return hold._replace(start=position, end=inside)
