import json

import numpy as np
import pytest

from auv_core.errors import InputError
from auv_lab.evaluation import sweeps
from auv_lab.evaluation.controllers import find_controller
from auv_lab.evaluation.port import PortTrial
from auv_lab.evaluation.trials import run_all
from auv_lab.evaluation.underwater import UnderwaterTrial
from auv_lab.reports import sweep_report
from auv_sim.port.protocol import PortProtocol
from auv_sim.protocol import load_protocol
from support.ports import VESSEL


def swept(trial, controllers, **axes):
    laws = {name: find_controller(name, trial.vehicle) for name in controllers}
    return sweeps.sweep(trial, laws, axes, lambda evaluations: dict(run_all(evaluations)))


def test_a_sweep_is_paired_and_writes_its_page(rexrov, tmp_path):
    trial = UnderwaterTrial(rexrov, load_protocol("paper"), 60, speed=1.0)
    rows = swept(trial, ["pid", "sac"], drag=[1.5, 0.5])
    assert [(row["value"], row["controller"]) for row in rows] == [
        (0.5, "pid"),
        (0.5, "sac"),
        (1.5, "pid"),
        (1.5, "sac"),
    ]
    assert rows[2]["energy"][0] > rows[0]["energy"][2]
    assert np.ptp(rows[1]["difference"]["time"]) < 0.5 * np.ptp(rows[1]["time"])
    assert rows[0]["success"] == pytest.approx((1, 60 / (60 + 1.96**2), 1))
    sweep_report.write_report(tmp_path, trial, ["drag"], rows)
    assert "minus pid" in (tmp_path / "sweep.html").read_text()
    assert len(json.loads((tmp_path / "sweep.json").read_text())["rows"]) == 4
    with pytest.raises(InputError, match="cannot vary 'colour'"):
        swept(trial, ["pid"], colour=[1])


def test_a_sweep_of_two_keys_shows_the_randomised_port_policy_coping_where_the_nominal_one_does_not(tmp_path):
    trial = PortTrial(VESSEL, PortProtocol(), 150, 11)
    rows = swept(trial, ["sac", "sac-randomised"], mass=[175000, 350000], turn_rate=[14, 1400])
    assert [(row["value"], row["second"]) for row in rows[::2]] == [
        (175e3, 14),
        (175e3, 1400),
        (350e3, 14),
        (350e3, 1400),
    ]
    assert all(row["success"][0] > 0.85 and row["difference"]["success"][1] > 0.2 for row in rows[1::2])
    assert sweep_report.write_report(tmp_path, trial, ["mass", "turn_rate"], rows)[1][:3] == ["175000", "14", "sac"]
