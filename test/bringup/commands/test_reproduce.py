import json
import os
import signal
import subprocess
import time

import pytest

from auv_lab.studies.sola_published import METRICS, TABLES
from support.files import AUV, auv


def reproduced(study, out, *more):
    done = auv("reproduce", study, "--quick", "--out", out, *more)
    assert done.returncode == 0 and done.stdout.strip() == str(out / "report.html"), done.stderr[-3000:]
    return json.loads((out / "results.json").read_text()), (out / "report.html").read_text(), done.stderr


@pytest.mark.slow
def test_sola_gives_thirteen_metrics_with_intervals_beside_the_published_ones(tmp_path):
    results, page, _ = reproduced("sola", tmp_path, "--jobs", 2)
    assert {"paper-pid", "pid", "sola-23", "sola-16", "sola-10", "sola-4", "compass", "four-values"} < set(
        results["measured"]
    )
    assert all(list(metrics) == list(METRICS) for metrics in results["measured"].values()) and len(METRICS) == 13
    value, low, high = results["measured"]["paper-pid"]["mean_u_norm"]
    assert 500 < low < value < high < 550
    assert all(f"<td>{table.sac_metrics['mean_u_norm']:g}</td>" in page for table in TABLES) and "A quick run" in page
    assert (tmp_path / "runs/sola-4/policy-16.onnx").exists()
    refused = auv("reproduce", "sola", "--out", tmp_path)
    assert refused.returncode == 1 and "holds a run with other settings" in refused.stderr


@pytest.mark.slow
def test_lesy_killed_and_resumed_on_a_local_ray_equals_an_unbroken_study(tmp_path):
    whole, page, _ = reproduced("lesy", tmp_path / "whole", "--jobs", 1)
    assert set(whole["sweeps"]) == {"mass", "turn_rate", "drag", "both"} and page.count("<img") == 4
    assert set(whole["training"]) == {"SAC", "MuZero", "randomised SAC"} and len(whole["findings"]) == 8

    out = tmp_path / "broken"
    command = [*AUV, "reproduce", "lesy", "--quick", "--jobs", "1", "--out", out]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as first:
        while not (finished := list(out.glob("runs/*/policy.onnx"))):
            assert first.poll() is None
            time.sleep(0.05)
        os.killpg(first.pid, signal.SIGKILL)
    written = finished[0].stat().st_mtime_ns
    resumed, _, stderr = reproduced("lesy", out, "--ray")
    assert resumed == whole and finished[0].stat().st_mtime_ns == written and "2 of 3 training runs" in stderr
