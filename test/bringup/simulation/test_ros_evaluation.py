import pytest

from support.files import auv_json


@pytest.mark.slow
def test_evaluate_gives_the_same_through_the_ros_nodes():
    direct, through = (auv_json("evaluate", "--episodes", 4, "--speed", 1, *more) for more in ([], ["--ros"]))
    assert direct["success_rate"] == through["success_rate"] == 1
    assert all(through[name] == pytest.approx(direct[name], rel=0.1) for name in ("mean_steps", "mean_energy"))
