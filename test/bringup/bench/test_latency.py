import pytest

from support.files import auv_json

pytestmark = pytest.mark.realtime


def test_the_latency_benchmark_runs_and_no_node_spins_or_swells():
    result = auv_json("bench", "latency", "--vehicle", "bluerov2-heavy", "--ticks", 120)
    assert result["stack"]["ticks"] > 96 and result["relay"]["ticks"] > 96
    for node in result["nodes"].values():  # this vehicle's odometry comes at 20 Hz
        assert node["cpu_percent"] / 20 < 1 and node["memory_mb"] < 150
