"""A recording as one offline HTML page."""

from pathlib import Path

import numpy as np

from auv_lab.reports import flight_figures, flight_series, pages
from auv_lab.reports.flight_events import list_events, parameter_histories
from auv_lab.reports.flight_log import FlightLog, read_log
from auv_lab.reports.flight_series import SentCommands, Track, TrackErrors

_SECONDS_PER_HOUR = 3600


def write_report(recording: Path, page: Path, picture: Path | None = None) -> None:
    """`picture` also gets the track against the plan, as a PNG."""
    log = read_log(recording)
    has_truth = "/ground_truth" in log.topics
    track = flight_series.read_track(log, "/ground_truth" if has_truth else "/odom")
    start_time = track.time[0] if len(track.time) else 0.0
    errors = flight_series.measure_errors(log, track)
    sent = flight_series.read_sent_commands(log)
    statuses = [status for _, status in log.messages("/status")]
    events = list_events(statuses, start_time)
    fallbacks = max((status.fallbacks for status in statuses), default=0)

    track_png = pages.png(flight_figures.track_figure(track, flight_series.read_plans(log)))
    history_figure = flight_figures.history_figure(track, errors, sent.thinned(), events, start_time)
    controllers = flight_series.read_controller_commands(log)
    thrust_figure = flight_figures.thrust_figure(sent.thinned(), controllers, start_time)

    note = "Positions are the simulator's truth." if has_truth else "Positions are the vehicle's own odometry."
    if not log.complete:
        note += " The recording was cut off; this is all that it holds."
    if log.damaged_bytes:
        note += f" {log.damaged_bytes} bytes of the recording are damaged, and what they held is left out."
    pages.write_page(
        page,
        title=f"Flight report: {recording.name}",
        note=note,
        facts=_facts(log, track, errors, sent, fallbacks),
        pictures={
            "Track against plan": track_png,
            "Depth, errors and energy": pages.png(history_figure),
            "Thrust, and what the shadow controller would have done": pages.png(thrust_figure),
        },
        tables={
            "Events": [("Time, s", "What happened"), *((f"{event.time:.1f}", event.text) for event in events)],
            "Parameters": _parameter_table(log),
        },
    )
    if picture:
        picture.write_bytes(track_png)


def _facts(log: FlightLog, track: Track, errors: TrackErrors, sent: SentCommands, fallbacks: int) -> dict[str, str]:
    figures = log.summary or _figures_of_the_recording(log, track, errors, sent)
    controllers = flight_series.controller_topics(log)
    flown_by = [source for source in dict.fromkeys(sent.source) if source in controllers]
    facts = {
        "Vehicle": log.vehicle.name,
        "Duration": f"{figures['duration']:.0f} s",
        "Flown by": ", ".join(flown_by) or "nobody",
        "Fallbacks": str(fallbacks),
    }
    if "mean_deviation" in figures:
        facts["Off the leg"] = f"{figures['mean_deviation']:.2f} m mean, {figures['max_deviation']:.2f} m most"
    facts["Energy"] = f"{figures['energy']:.1f} s at one thruster's full power"
    if "watt_hours" in figures:
        facts["Electrical energy"] = f"{figures['watt_hours']:.2f} Wh"
    return facts


def _figures_of_the_recording(
    log: FlightLog, track: Track, errors: TrackErrors, sent: SentCommands
) -> dict[str, float]:
    """For a flight that no simulator has summed up. The keys are those of `auv fly --json`."""
    figures = {
        "duration": np.ptp(track.time) if len(track.time) else 0.0,
        "energy": sent.energy[-1] if len(sent.energy) else 0.0,
    }
    if np.isfinite(errors.cross_track).any():
        figures |= {"mean_deviation": np.nanmean(errors.cross_track), "max_deviation": np.nanmax(errors.cross_track)}
    watts = log.vehicle.electrical_power(sent.thrust)
    if watts is not None:
        figures["watt_hours"] = watts @ sent.duration / _SECONDS_PER_HOUR
    return figures


def _parameter_table(log: FlightLog) -> pages.Table:
    histories = parameter_histories(event for _, event in log.messages("/parameter_events"))
    rows = [("Node", "Parameter", "Values, in order")]
    for (node, name), values in sorted(histories.items()):
        rows.append((node, name, " \N{RIGHTWARDS ARROW} ".join(values)))
    return rows
