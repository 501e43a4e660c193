from auv_core.observations.layout import Layout


def test_terms_lie_side_by_side_and_the_last_takes_the_rest():
    layout = Layout()
    offsets = [layout.add("error", width=3), layout.add("tilt", width=2), layout.add_last("thrust")]
    assert offsets == [0, 3, 5]
    assert layout.width(last_width=8) == 13
    assert layout.columns(last_width=8) == {"error": slice(0, 3), "tilt": slice(3, 5), "thrust": slice(5, 13)}
