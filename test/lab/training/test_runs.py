import csv
import math
import subprocess
import sys

import pytest

from auv_lab.training.runs import CHECKPOINT, CURVE, LOSSES, POLICY, Run, write_run_files
from auv_lab.training.trainer import Trainer
from support.training import tiny_setup


def read_losses(folder):
    return list(csv.DictReader((folder / LOSSES).read_text().splitlines()))


@pytest.mark.parametrize(
    ("algorithm", "names"),
    [
        ("sac", ["critic_loss", "actor_loss", "temperature", "entropy"]),
        ("value-sac", ["critic_loss", "value_loss", "actor_loss", "entropy"]),
        ("muzero", ["value_loss", "policy_loss", "reward_loss", "continue_loss", "consistency_loss"]),
    ],
)
def test_each_algorithm_logs_its_losses_to_a_file_and_the_progress_bar(tmp_path, capsys, algorithm, names):
    Run(*tiny_setup(algorithm), updates=20).perform(tmp_path)
    (row,) = read_losses(tmp_path)
    assert list(row) == ["updates", *names] and row["updates"] == "20"
    assert all(math.isfinite(float(value)) for value in row.values())
    progress_bar = capsys.readouterr().err
    assert all(name.replace("_", " ") in progress_bar for name in names)


def test_a_resumed_job_returns_the_earlier_losses_too_with_only_the_checkpoint_to_go_on(tmp_path):
    vehicle, recipe = tiny_setup(vehicles=512)
    first = Run(vehicle, recipe, updates=130)()
    assert set(first) == {CHECKPOINT, POLICY, CURVE, LOSSES}
    second = Run(vehicle, None, updates=220, checkpoint=(tmp_path / "absent", first[CHECKPOINT]))()
    assert second[LOSSES].startswith(first[LOSSES])
    write_run_files(tmp_path, second)
    assert [row["updates"] for row in read_losses(tmp_path)] == ["100", "130", "200", "220"]


def test_an_interrupted_run_writes_its_files(tmp_path, monkeypatch):
    advance = Trainer.advance

    def advance_and_interrupt(trainer):
        advance(trainer)
        raise KeyboardInterrupt

    monkeypatch.setattr(Trainer, "advance", advance_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        Run(*tiny_setup()).perform(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {CHECKPOINT, POLICY, CURVE, LOSSES}
    assert [row["updates"] for row in read_losses(tmp_path)] == ["10"]


def test_handing_out_runs_needs_no_torch():
    script = "import sys, auv_lab.training.runs; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
