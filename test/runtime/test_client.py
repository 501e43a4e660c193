import math
import runpy

import numpy as np
import pytest

from auv_bringup.tools.jogging import jog
from auv_core.errors import InputError
from auv_core.guidance.outcomes import MissionOutcome
from support.files import ROOT
from support.piloted import degrees_off


def test_the_manuals_script_flies_its_wall(composed):
    rig = composed("pid", start=[0, 0, -6])
    runpy.run_path(str(ROOT / "docs/examples/inspect_a_wall.py"))["inspect_a_wall"](rig.client)
    track = np.array(rig.track)
    for corner in ((2, 0, -6), (0, 0, -6), (0, 0, -7), (2, 0, -7), (2, -0.7, -7)):
        assert np.linalg.norm(track - corner, axis=1).min() < 0.5
    assert rig.supervision.surfacing and degrees_off(rig.yaw, math.pi / 2) < 10


def test_a_task_runs_while_the_script_does_and_its_result_is_typed(composed):
    client = composed("pid").client
    task = client.go_to(100, 0, depth=20)
    assert not task.done() and task.progress.total == 1 and 95 < task.progress.remaining < 101
    state = client.state()
    assert state.armed and state.controller == "pid" and state.depth == pytest.approx(20, abs=0.5)
    refused = client.go_to(0, 0, depth=-3)
    assert refused.done() and refused.wait().outcome is MissionOutcome.OUT_OF_BOUNDS and not task.done()
    assert task.cancel().outcome is MissionOutcome.CANCELED


def test_what_cannot_be_flown_is_refused_with_its_reason(composed):
    rig = composed("pid")
    client = rig.client
    assert "finite" in client.move_by(forward=math.nan).wait().reason
    for call, reason in [
        (lambda: client.move_by(turn=math.nan), "turn should be finite"),
        (lambda: client.set_velocity(forward=30), "at most 5 m/s"),
        (lambda: client.set_velocity(duration=math.nan), "duration should be finite"),
        (lambda: client.read_parameter("mission", "sped"), "no parameter 'sped'"),
    ]:
        with pytest.raises(InputError, match=reason):
            call()
    client.disarm()
    assert rig.wait(2, lambda: not client.status.armed)
    with pytest.raises(InputError, match="not armed"):
        client.set_velocity(forward=0.2)


def test_jogging_moves_it_only_while_keys_come(composed):
    rig = composed("pid")

    def keys():
        end = rig.simulator.time + 4
        while rig.simulator.time < end:
            yield "A"

    jog(rig.client, keys(), speed=0.5, turn_rate=0.3)
    rig.wait(5)
    x, y, z = rig.position
    assert 1.3 < y < 3 and abs(x) < 0.4 and abs(z + 20) < 0.3 and rig.holds_near((x, y, z), 0.3, seconds=2)
