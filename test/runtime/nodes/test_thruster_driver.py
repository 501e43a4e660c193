import numpy as np
import pytest
from std_msgs.msg import Float64, UInt16
from visualization_msgs.msg import MarkerArray

from auv_core.topics import output_topic, thruster_topic
from auv_runtime.nodes.viewer import Viewer
from auv_sim.node import ThrustCutoff


def listen(rig, kind, topic):
    heard = []
    rig.client.create_subscription(kind, topic, heard.append, 100)
    assert rig.wait(20, lambda: heard)
    return heard


def test_it_also_publishes_rotor_speed_and_pwm_and_stopped_is_neutral(composed):
    rig = composed("pid", "bluerov2-heavy")
    rig.send((50, 0, -4.5))
    rig.wait(3)
    topics = ((Float64, "thrust"), (Float64, "rotor_speed"), (UInt16, "pwm"))
    thrust, rotor, pwm = (
        listen(rig, kind, output_topic(thruster_topic(0, name), simulated=True)) for kind, name in topics
    )
    rig.wait(1)
    # Each topic is heard in its own time, so the last messages of two need not be of one command.
    assert pytest.approx(0.00038 * rotor[-2].data ** 2) in [each.data for each in thrust[-3:]]
    assert 1560 < np.mean([each.data for each in pwm[-10:]]) < 1750
    assert rig.health("thruster_driver").values["energy_wh"] > 0.01
    rig.client.disarm()
    rig.wait(0.5)
    assert (thrust[-1].data, rotor[-1].data, pwm[-1].data) == (0, 0, 1500)


def test_the_plant_cuts_thrust_half_a_second_after_the_driver_goes_quiet(composed):
    rig = composed("pid", real_time_factor=5.0, noise=0)
    rig.send((200, 0, -20))
    rig.wait(2)
    rig.session.executor.remove_node(rig.nodes["thruster_driver"])
    rig.wait(0.3)
    assert rig.simulator.world.actuators.power[0] > 0.1
    rig.wait(0.4)
    assert rig.simulator.world.actuators.power[0] == 0


def test_the_cutoff_for_gazebo_zeroes_a_silent_thruster(composed):
    rig = composed("pid", real_time_factor=2.0)
    rig.session.add(ThrustCutoff)
    rig.send((200, 0, -20))
    rig.wait(1)
    heard = listen(rig, Float64, output_topic(thruster_topic(4), simulated=True))
    rig.wait(2)
    assert all(each.data for each in heard)
    rig.session.executor.remove_node(rig.nodes["thruster_driver"])
    assert rig.wait(1.0, lambda: heard[-1].data == 0)


def test_the_viewer_draws_the_hull_and_an_arrow_for_each_thruster(composed):
    rig = composed("pid", real_time_factor=5.0)
    rig.session.add(Viewer)
    hull, *arrows = listen(rig, MarkerArray, "markers")[-1].markers
    assert (hull.scale.x, len(arrows)) == (2.6, 6) and abs(arrows[0].points[0].z + 19.8) < 0.6
