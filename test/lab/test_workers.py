"""On a real cluster of two nodes, on loopback and with usage statistics off."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest

from auv_lab.workers import private_ray_environment, start_workers
from auv_sac_controller.policy import Policy
from support.files import ROOT, auv, auv_json
from support.ray_jobs import die_once, meet

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ray")]  # one cluster serves them all


@pytest.fixture(scope="module")
def address():
    with tempfile.TemporaryDirectory(prefix="auv") as home, pytest.MonkeyPatch.context() as patch:
        environment = private_ray_environment(Path(home)) | {"PYTHONPATH": str(ROOT / "test"), "RAY_TMPDIR": home}
        for name, value in environment.items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "object_store_memory": 100 << 20}
        cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        try:
            cluster.add_node(**node)
            assert cluster.address.startswith("127.0.0.1:")
            yield cluster.address
        finally:
            cluster.shutdown()


def test_jobs_spread_over_both_nodes_and_a_killed_workers_job_is_redone(address, tmp_path):
    with start_workers(address) as workers:
        assert len({node for _, node in workers([partial(meet, tmp_path, name) for name in "ab"])}) == 2
        ((_, second),) = workers([partial(die_once, tmp_path / "first")])
    assert int((tmp_path / "first").read_text()) not in (second, os.getpid())


def test_evaluations_and_sweeps_equal_the_local_ones(address, tmp_path):
    evaluation = ["evaluate", "--episodes", 260, "--protocol", "harsh"]  # more than one batch
    sweep = ["sweep", "mass", 1e5, 1e6, "--also", "turn_rate=35,70", "--vehicle", "port-vessel", "--episodes", 20]
    for words in (evaluation, [*sweep, "--out", tmp_path]):
        assert auv_json(*words, "--ray", address) == auv_json(*words)


def test_training_runs_equal_the_local_ones(address, tmp_path):
    words = ["train", "--config", "quick", "--updates", 40, "--runs", 2, "--seed", 5, "--out"]
    assert auv(*words, tmp_path / "ray", "--ray", address).returncode == 0
    assert auv(*words, tmp_path / "here").returncode == 0
    here, ray = (
        [Policy(tmp_path / f"{where}/seed-{seed}/policy.onnx").metadata.answers for seed in (5, 6)]
        for where in ("here", "ray")
    )
    assert here == ray and here[0] != here[1]
    assert (tmp_path / "ray/seed-5/losses.csv").read_text() == (tmp_path / "here/seed-5/losses.csv").read_text()


def test_an_error_on_a_worker_is_one_message(address, tmp_path):
    done = auv("train", "--config", "port", "--updates", 1, "--out", tmp_path, "--ray", address)
    assert done.returncode == 1 and "auv: this recipe is for a vessel" in done.stderr and "Traceback" not in done.stderr


def test_rllib_learns_on_our_registered_task(address):
    script = [sys.executable, ROOT / "docs/examples/rllib_port.py", "--iterations", "5", "--runners", "1"]
    done = subprocess.run(
        script, env=os.environ | {"RAY_ADDRESS": address}, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr[-3000:]
    first, *_, last = (json.loads(line) for line in done.stdout.splitlines() if line.startswith("{"))
    assert last["steps"] > 4 * first["steps"] and last["return"] > first["return"] + 50
