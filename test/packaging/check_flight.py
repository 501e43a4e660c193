"""Checks what `auv fly --json --out NAME > NAME.json 2> NAME.log` left, in the environment that flew it."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

from mcap.reader import make_reader

name = sys.argv[1]
flight = json.loads(Path(f"{name}.json").read_text())
assert flight["reached"] == flight["waypoints"] and flight["controller"] == "sac", flight
assert "Traceback" not in Path(f"{name}.log").read_text()
assert Path(flight["report"]).stat().st_size and Path(flight["picture"]).stat().st_size
with open(flight["recording"], "rb") as file:
    statistics = make_reader(file).get_summary().statistics  # only a recording that was finished has a summary
recorded = (statistics.message_end_time - statistics.message_start_time) / 1e9
assert recorded >= flight["duration"], (recorded, flight)
assert find_spec("torch") is None
print(f"{name}: flew {flight['reached']} waypoints, and recorded {recorded:.0f} s")
