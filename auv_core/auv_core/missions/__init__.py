"""Mission files. Each format has a module with a `read` function, and `load_mission` chooses among them."""

from pathlib import Path

from auv_core.errors import error_context
from auv_core.guidance.route import check_waypoints
from auv_core.io import files
from auv_core.missions import qgc_plan, qgc_wpl, table, uuv
from auv_core.missions.mission import Datum, Mission

__all__ = ["Datum", "Mission", "load_mission"]


def load_mission(path: str | Path, datum: Datum | None = None) -> Mission:
    """Read a mission. A geographic one is placed about `datum`, or else about its first waypoint."""
    with error_context(path):
        text = files.read_text(Path(path))
        suffix = Path(path).suffix.lower()
        if text.lstrip().upper().startswith("QGC WPL"):
            mission = qgc_wpl.read(text, datum)
        elif suffix == ".plan" or (suffix == ".json" and '"fileType"' in text):
            mission = qgc_plan.read(text, datum)
        elif suffix in (".yaml", ".yml", ".json"):
            mission = uuv.read(text)
        else:
            mission = table.read(text, datum)
        check_waypoints(mission.waypoints)
        return mission
