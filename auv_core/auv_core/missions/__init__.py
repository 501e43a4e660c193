"""Mission files. Each format has a module with a `read` function, and `load_mission` chooses among them."""

import re
from pathlib import Path

from auv_core.errors import error_context
from auv_core.frames import Vec
from auv_core.guidance.geofence import check_inside
from auv_core.guidance.route import check_waypoints
from auv_core.io import files
from auv_core.missions import table, uuv
from auv_core.missions.mavlink import cockpit, qgc_plan, qgc_wpl
from auv_core.missions.mission import Datum, Mission

__all__ = ["Datum", "Mission", "load_mission"]


def load_mission(path: str | Path, datum: Datum | None = None, start: Vec | None = None) -> Mission:
    """Read a mission. A geographic one is placed about `datum`, or else about its first waypoint.

    `start` is where the vehicle is, for a mission that `depends_on_start`.
    """
    with error_context(path):
        text = files.read_text(Path(path), files.MAX_FILE_SIZE)
        suffix = Path(path).suffix.lower()
        is_json = suffix == ".json" or re.match(r"\s*\{", text)
        if qgc_wpl.is_wpl(text):
            mission = qgc_wpl.read(text, datum, start)
        elif suffix == ".cmp" or (is_json and '"mapCenter"' in text):
            mission = cockpit.read(text, datum, start)
        elif suffix == ".plan" or (is_json and ('"fileType"' in text or '"groundStation"' in text)):
            mission = qgc_plan.read(text, datum, start)
        elif suffix in (".yaml", ".yml", ".json"):
            mission = uuv.read(text, start)
        else:
            mission = table.read(text, datum)
        check_waypoints(mission.waypoints)
        if mission.fence is not None:
            check_inside(mission.fence, mission.waypoints)
        return mission
