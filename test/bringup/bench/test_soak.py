from support.files import auv_json


def test_a_short_soak_finds_nothing():
    result = auv_json("bench", "soak", "--hours", 0.2, "--faults", 10)
    assert result["commands"] > 6000 and not result["unsafe"] and not result["false_fallbacks"]
