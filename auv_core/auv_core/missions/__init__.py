"""Mission files in every format that we read."""

from pathlib import Path

from auv_core.errors import error_context
from auv_core.guidance.route import check_waypoints
from auv_core.io import files
from auv_core.missions import mavlink, table, uuv
from auv_core.missions.mission import Datum, Mission

__all__ = ["Datum", "Mission", "load_mission"]


def load_mission(path: str | Path, datum: Datum | None = None) -> Mission:
    """Read a mission. A geographic one is placed about `datum`, or else about its first waypoint."""
    with error_context(path):
        text, suffix = files.read_text(Path(path)), Path(path).suffix.lower()
        if text.lstrip().upper().startswith("QGC WPL"):
            mission = mavlink.read_wpl(text, datum)
        elif suffix == ".plan" or (suffix == ".json" and '"fileType"' in text):
            mission = mavlink.read_plan(text, datum)
        elif suffix in (".yaml", ".yml", ".json"):
            mission = uuv.read(text)
        else:
            mission = table.read(text, datum)
        check_waypoints(mission.waypoints)
        return mission
