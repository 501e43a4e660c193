"""A recording as one offline HTML page."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from auv_core import frames
from auv_core.arrays import Array
from auv_core.guidance.line_of_sight import line_of_sight
from auv_core.vehicle.thrust_curve import ThrustCurve
from auv_lab.reports import flight_figures, pages
from auv_lab.reports.flight_log import FlightLog, read_log, stamp_of

_POINTS = 1500  # of a line on the page
_SCALARS = ("bool", "integer", "double", "string")
_PARAMETER_FIELDS = (*_SCALARS, "byte_array", *(f"{kind}_array" for kind in _SCALARS))  # by ParameterType


def write_report(recording: Path, page: Path, picture: Path | None = None) -> None:
    """`picture` also gets the track against the plan, as a PNG."""
    log = read_log(recording)
    truth = "/ground_truth" in log.topics
    track = log.table("/ground_truth" if truth else "/odom", _pose, _POINTS)
    track = track[np.isfinite(track).all(1)]
    zero = track[0, 0] if len(track) else 0.0
    plans = [np.array([_xyz(each.pose.position) for each in plan.poses]) for _, plan in log.messages("/plan")]
    commands = _Commands.read(log)
    errors = _errors(log, track)
    events = _events(log, zero)

    facts = {"Vehicle": log.vehicle.name, "Duration": f"{np.ptp(track[:, 0]) if len(track) else 0:.0f} s"}
    facts["Flown by"] = (
        ", ".join(dict.fromkeys(s for s in commands.sources if f"/{s}_controller/command" in log.topics)) or "nobody"
    )
    facts["Fallbacks"] = str(max((status.fallbacks for _, status in log.messages("/status")), default=0))
    if np.isfinite(errors[:, 0]).any():
        facts["Off the leg"] = f"{np.nanmean(errors[:, 0]):.2f} m mean, {np.nanmax(errors[:, 0]):.2f} m most"
    energy = np.cumsum(log.vehicle.power(commands.thrust) * commands.held)
    facts["Energy"] = f"{energy[-1] if len(energy) else 0:.1f} s at one thruster's full power"
    if log.vehicle.curve and (watts := ThrustCurve(log.vehicle.curve).watts(commands.thrust)) is not None:
        facts["Electrical energy"] = f"{watts @ commands.held / 3600:.2f} Wh"

    controllers = {
        topic[1:].removesuffix("_controller/command"): log.table(topic, lambda command: list(command.thrust), _POINTS)
        for topic in sorted(log.topics)
        if topic.endswith("_controller/command")
    }
    thin = slice(None, None, max(1, len(commands.time) // _POINTS))
    sent = np.column_stack([commands.time, energy, commands.thrust])[thin]
    marks = [time for time, _ in events]
    pictures = {
        "Track against plan": pages.png(flight_figures.track(track, plans)),
        "Depth, errors and energy": pages.png(flight_figures.history(track, errors, sent, zero, marks)),
        "Thrust, and what the shadow controller would have done": pages.png(
            flight_figures.thrust(sent, controllers, commands.sources[thin], zero)
        ),
    }
    tables = {
        "Events": [("Time, s", "What happened"), *((f"{time:.1f}", text) for time, text in events)],
        "Parameters": [("Node", "Parameter", "Values, in order"), *_parameters(log)],
    }
    note = "Positions are the simulator's truth." if truth else "Positions are the vehicle's own odometry."
    note += "" if log.complete else " The recording was cut off; this is all that it holds."
    pages.write_page(
        page,
        "page.html.jinja",
        pictures,
        title=f"Flight report: {recording.name}",
        note=note,
        facts=facts,
        tables=tables,
    )
    if picture:
        picture.write_bytes(pictures["Track against plan"])


@dataclass
class _Commands:
    time: Array
    thrust: Array
    sources: list[str]

    @classmethod
    def read(cls, log: FlightLog) -> "_Commands":
        count = log.vehicle.thrusters
        sent = [command for _, command in log.messages("/thruster_command") if len(command.thrust) == count]
        # A safety zero bears the supervisor's own time, which need not be the odometry's.
        times = np.array([np.nan if c.source in ("no_odometry", "shutdown") else stamp_of(c) for c in sent])
        known = np.maximum.accumulate(np.where(np.isnan(times), 0, np.arange(len(times))))
        thrust = np.array([command.thrust for command in sent]).reshape(-1, count)
        return cls(times[known], thrust, [command.source for command in sent])

    @property
    def held(self) -> Array:
        """For how long each was on; the driver cuts one that is not renewed."""
        return np.clip(np.nan_to_num(np.diff(self.time, append=self.time[-1:])), 0.0, 0.4)


def _xyz(point: Any) -> list[float]:
    return [point.x, point.y, point.z]


def _pose(odometry: Any) -> list[float]:
    pose = odometry.pose.pose
    return [*_xyz(pose.position), *_xyz(pose.orientation), pose.orientation.w]


def _errors(log: FlightLog, track: Array) -> Array:
    """For each point of the track: metres off the leg, degrees off the heading, and the leg's z."""
    legs = log.table(
        "/reference", lambda r: [*_xyz(r.start), *_xyz(r.end), r.speed, r.end_speed, r.heading, r.arming > 0]
    )
    errors = np.full((len(track), 3), np.nan)
    if not len(legs):
        return errors
    scales = log.vehicle.scales.tolist()
    for row, (pose, index) in enumerate(zip(track.tolist(), np.searchsorted(legs[:, 0], track[:, 0]) - 1, strict=True)):
        leg = legs[index, 1:].tolist()
        if index >= 0 and leg[-1]:
            miss = line_of_sight(frames.vec_at(pose, 1), leg, scales)[1]
            turn = frames.wrap_angle(leg[8] - frames.yaw_of(frames.quat_at(pose, 4)))
            errors[row] = frames.norm(miss), np.degrees(turn), pose[3] + miss[2]
    return errors


def _events(log: FlightLog, zero: float) -> list[tuple[float, str]]:
    events, armed, controller, fault = [], False, "", ""
    for _, status in log.messages("/status"):
        changes = [
            ("armed" if status.armed else "disarmed") * (status.armed != armed),
            status.last_fault * (status.last_fault != fault),
            f"{status.controller} is flying" * bool(status.armed and status.controller not in ("", controller)),
        ]
        armed, controller, fault = status.armed, status.controller * status.armed, status.last_fault
        events += [(max(0.0, stamp_of(status) - zero), text) for text in changes if text]
    return events


def _parameters(log: FlightLog) -> list[tuple[str, str, str]]:
    history: dict[tuple[str, str], list[str]] = {}
    for _, event in log.messages("/parameter_events"):
        for each in (*event.new_parameters, *event.changed_parameters):
            value = getattr(each.value, f"{_PARAMETER_FIELDS[each.value.type - 1]}_value") if each.value.type else ""
            text = str(list(value) if isinstance(value, bytes) else value)
            values = history.setdefault((event.node.rpartition("/")[2], each.name), [])
            values += [text] * (values[-1:] != [text])
    return [(node, name, " \N{RIGHTWARDS ARROW} ".join(values)) for (node, name), values in sorted(history.items())]
