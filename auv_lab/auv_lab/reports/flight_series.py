"""The time series of a recorded flight: the track, its errors and the thrust. Times are message stamps in seconds."""

from typing import Any, NamedTuple

import numpy as np

from auv_core.arrays import Array
from auv_core.faults import CommandSource
from auv_core.frames import Vec, norm
from auv_core.guidance.reference import Leg
from auv_lab.reports.flight_log import FlightLog, stamp_of

PLOT_POINTS = 1500  # A line is thinned to about this many points, which is more than a figure has pixels across.

_COMMAND_TIMEOUT = 0.4  # s; by default the thruster driver cuts a command that has not been renewed for this long
_CONTROLLER_COMMAND_SUFFIX = "_controller/command"
# These commands answer no odometry, so they bear the supervisor's own time, which need not be on the odometry's clock.
_SOURCES_ON_ANOTHER_CLOCK = (CommandSource.NO_ODOMETRY, CommandSource.SHUTDOWN)


class Track(NamedTuple):
    time: Array
    position: Array
    attitude: Array  # Quaternions, as x, y, z, w.


class TrackErrors(NamedTuple):
    """For each point of a track. All are NaN where there was no leg to follow."""

    cross_track: Array  # m
    heading: Array  # degrees; also NaN on a leg that asks for no heading
    leg_z: Array  # m; the height of the leg's nearest point


class ThrustSeries(NamedTuple):
    time: Array
    thrust: Array  # N, with a column for each thruster


class SentCommands(NamedTuple):
    """What the supervisor passed on to the thrusters."""

    time: Array
    thrust: Array  # N, with a column for each thruster
    source: list[str]  # A controller's name, or a `CommandSource`.
    duration: Array  # s for which each was in force
    energy: Array  # The total so far, in seconds at one thruster's full power.

    def thinned(self) -> "SentCommands":
        rows = slice(None, None, max(1, len(self.time) // PLOT_POINTS))
        return SentCommands(
            self.time[rows], self.thrust[rows], self.source[rows], self.duration[rows], self.energy[rows]
        )


def read_track(log: FlightLog, topic: str) -> Track:
    """The finite poses on an odometry topic, thinned."""

    def pose_columns(odometry: Any) -> list[float]:
        pose = odometry.pose.pose
        return [*_xyz(pose.position), *_xyz(pose.orientation), pose.orientation.w]

    table = log.table(topic, pose_columns, PLOT_POINTS)
    time, position, attitude = np.hsplit(table[np.isfinite(table).all(1)], [1, 4])
    return Track(time[:, 0], position, attitude)


def read_plans(log: FlightLog) -> list[Array]:
    """The waypoints of each mission."""
    return [np.array([_xyz(waypoint.pose.position) for waypoint in plan.poses]) for _, plan in log.messages("/plan")]


def measure_errors(log: FlightLog, track: Track) -> TrackErrors:
    """Measure each point against the latest reference before it."""
    references = [reference for _, reference in log.messages("/reference")]
    latest = np.searchsorted([stamp_of(reference) for reference in references], track.time) - 1
    errors = TrackErrors(*np.full((3, len(track.time)), np.nan))
    for point, index in enumerate(latest):
        if index < 0 or not references[index].arming:  # A disarmed vehicle follows no reference.
            continue
        leg = _leg_of(references[index])
        x, y, z = track.position[point].tolist()
        to_leg = leg.cross_track_error((x, y, z))
        errors.cross_track[point] = norm(to_leg)
        errors.heading[point] = np.degrees(leg.heading_error(tuple(track.attitude[point].tolist())))
        errors.leg_z[point] = z + to_leg[2]
    return errors


def read_sent_commands(log: FlightLog) -> SentCommands:
    thrusters = log.vehicle.thrusters
    commands = [command for _, command in log.messages("/thruster_command") if len(command.thrust) == thrusters]
    time = np.empty(len(commands))
    latest_stamp = np.nan
    for index, command in enumerate(commands):
        if command.source not in _SOURCES_ON_ANOTHER_CLOCK:
            latest_stamp = stamp_of(command)
        time[index] = latest_stamp
    thrust = np.array([command.thrust for command in commands]).reshape(-1, thrusters)
    until_next = np.nan_to_num(np.diff(time, append=time[-1:]))
    duration = np.clip(until_next, 0.0, _COMMAND_TIMEOUT)
    energy = np.cumsum(log.vehicle.power(thrust) * duration)
    return SentCommands(time, thrust, [command.source for command in commands], duration, energy)


def controller_topics(log: FlightLog) -> dict[str, str]:
    """The command topic of each recorded controller, by the controller's name."""
    return {
        topic.removeprefix("/").removesuffix(_CONTROLLER_COMMAND_SUFFIX): topic
        for topic in sorted(log.topics)
        if topic.endswith(_CONTROLLER_COMMAND_SUFFIX)
    }


def read_controller_commands(log: FlightLog) -> dict[str, ThrustSeries]:
    """What each controller asked for, flying or not, thinned. One that did not fit the vehicle is left out."""
    series = {}
    for name, topic in controller_topics(log).items():
        table = log.table(topic, lambda command: list(command.thrust), PLOT_POINTS)
        commands = ThrustSeries(time=table[:, 0], thrust=table[:, 1:])
        if commands.thrust.shape[1] == log.vehicle.thrusters:
            series[name] = commands
    return series


def _xyz(point: Any) -> Vec:
    return point.x, point.y, point.z


def _leg_of(reference: Any) -> Leg:
    return Leg(_xyz(reference.start), _xyz(reference.end), reference.speed, reference.end_speed, reference.heading)
