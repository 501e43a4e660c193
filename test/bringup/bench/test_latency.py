import pytest

from support.files import auv_json

pytestmark = pytest.mark.realtime


def test_the_latency_benchmark_runs_and_no_node_spins_or_swells():
    result = auv_json("bench", "latency", "--ticks", 50)
    assert result["stack"]["ticks"] > 40 and result["relay"]["ticks"] > 40
    assert all(node["cpu_percent"] < 10 and node["memory_mb"] < 150 for node in result["nodes"].values())
