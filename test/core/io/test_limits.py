"""Files past the limits, in a process whose memory is capped, so that reading too much fails the test."""

import subprocess
import sys

import pytest

from auv_core.errors import InputError
from auv_core.missions import load_mission
from auv_core.vehicle import load_any_vehicle
from auv_lab.recipe import load_recipe
from auv_sim.protocol import load_protocol
from support.files import edited_vehicle, write

SIZE = 60_000_000  # bytes; just under the limit on a file's size
# Each file's beginning, the text that is repeated to fill it, and the limit that it should meet.
HUGE = {
    "rows.csv": ("x,y,z\n", "1,2,-3\n", "1100000 lines"),
    "cells.csv": ("x,y,z\n", "11," * 400 + "\n", "4000000 cells"),
    "line.csv": ("x,y,z\n", "1,", "longer than the limit"),
    "quotes.csv": ("x,y,z\n", "11," * 400 + '"\n",', "is a quote left open"),
    "list.yaml": ("[", "1,", "200000 entries"),
    "lists.plan": ("[", "[],", "3000000 values"),
    "items.waypoints": ("QGC WPL 110\n", "1 0 3 16 0 0 0 0 60 5 -2 1".ljust(69) + "\n", "200000 mission items"),
}
READ_UNDER_CAP = """
import resource, sys
from auv_core.errors import InputError
from auv_core.missions import load_mission
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (600 << 20),) * 2)
for path in sys.argv[1:]:
    try:
        load_mission(path)
    except InputError as error:
        print(error)
"""
ALIAS_BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 50))
DEEP = "a:\n" + "- " * 100_000


def test_huge_missions_are_refused_within_600_mib(tmp_path):
    paths = [write(tmp_path, name, start + unit * (SIZE // len(unit))) for name, (start, unit, _) in HUGE.items()]
    done = subprocess.run([sys.executable, "-c", READ_UNDER_CAP, *paths], capture_output=True, text=True, timeout=60)
    for path in paths:
        path.unlink()
    assert done.returncode == 0, done.stderr[-1000:]
    for message, (_, _, limit) in zip(done.stdout.splitlines(), HUGE.values(), strict=True):
        assert limit in message


@pytest.mark.parametrize("load", [load_mission, load_any_vehicle, load_protocol, load_recipe])
@pytest.mark.parametrize(
    ("text", "message"),
    [(ALIAS_BOMB, "what its aliases repeat"), (DEEP, "nested deeper"), ("&a [*a]", "names no anchor")],
    ids=["aliases", "nesting", "itself"],
)
def test_small_yaml_that_stands_for_much_is_refused(tmp_path, load, text, message):
    with pytest.raises(InputError, match=message):
        load(write(tmp_path, "file.yaml", text))


@pytest.mark.parametrize("name", ["deep.plan", "deep.cmp"])
def test_deep_json_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="nested too deeply"):
        load_mission(write(tmp_path, name, "[" * 1_000_000))


def test_files_that_are_always_small_have_a_low_limit(tmp_path):
    large = write(tmp_path, "large.yaml", "#" * (2 << 20))
    for load in (load_any_vehicle, load_protocol, load_recipe):
        with pytest.raises(InputError, match="limit of 1 MiB"):
            load(large)
    for key in ("thruster_curve", "allocation"):
        with pytest.raises(InputError, match=r"large\.yaml: is larger than the limit of 1 MiB"):
            load_any_vehicle(edited_vehicle(tmp_path, **{key: "large.yaml"}))


def test_a_thruster_curve_of_very_many_rows_is_refused(tmp_path):
    write(tmp_path, "curve.csv", "pwm,force N\n" + "1500,0\n" * 100_000)
    with pytest.raises(InputError, match=r"curve\.csv: has more than the limit of 10000 rows"):
        load_any_vehicle(edited_vehicle(tmp_path, thruster_curve="curve.csv"))
