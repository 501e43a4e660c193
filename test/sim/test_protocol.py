import pytest

from auv_core.errors import InputError
from auv_sim.protocol import load_protocol
from support.files import write


def test_protocols_scale_to_the_vehicle_and_files_do_not(rexrov, bluerov, tmp_path):
    paper = load_protocol("paper")
    assert paper.fitted(rexrov) == paper.changed(scaled=False)
    assert paper.fitted(bluerov).goal_radius == pytest.approx(3 * 0.58 / 2.6)
    own = load_protocol(write(tmp_path, "p.yaml", "current_speed: 0.3\ndelay: [0, 0.1]"))
    assert own.fitted(bluerov).current_speed == (0.3, 0.3)
    with pytest.raises(InputError, match=r"p\.yaml: delay: should be a number or a rising pair"):
        load_protocol(write(tmp_path, "p.yaml", "delay: 7"))
