import pytest

from auv_bringup.bench.latency import summarise
from support.files import auv_json


@pytest.mark.realtime
def test_the_latency_benchmark_runs_and_no_node_spins_or_swells():
    result = auv_json("bench", "latency", "--ticks", 50)
    assert result["stack"]["ticks"] > 40 and result["relay"]["ticks"] > 40
    for name, node in result["nodes"].items():
        assert node["cpu_percent"] < 10 and node["memory_mb"] < 150, name


@pytest.mark.realtime
def test_the_latency_benchmark_flies_a_quick_vehicle_without_finding_its_thrusters_dead():
    result = auv_json("bench", "latency", "--vehicle", "bluerov2-heavy", "--ticks", 120)
    assert result["stack"]["ticks"] > 96 and result["relay"]["ticks"] > 96
    for node in result["nodes"].values():  # this vehicle's odometry comes at 20 Hz
        assert node["cpu_percent"] / 20 < 1 and node["memory_mb"] < 150


def test_unanswered_ticks_count_as_the_slowest():
    answered = [float(each) for each in range(1, 199)]
    assert summarise([None, None, *answered]) == {"median_ms": 100, "p99_ms": 198, "ticks": 198, "unanswered": 2}
    assert summarise([None, None, None, *answered])["p99_ms"] is None
