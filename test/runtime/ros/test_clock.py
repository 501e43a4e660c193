"""A real node's ROS clock, set by hand, beside a wall clock that the test turns."""

import pytest
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time

from auv_runtime.ros.clock import DeadlineClock
from auv_runtime.session import Session


class Rig:
    def __init__(self, session, use_sim_time):
        overrides = [Parameter("use_sim_time", value=use_sim_time)]
        self.node = session.add(lambda **options: Node("timed", parameter_overrides=overrides, **options))
        self.wall = 1000.0
        self.clock = DeadlineClock(self.node, lambda: self.wall)

    def read(self, wall_step, simulated=None):
        self.wall += wall_step
        if simulated is not None:
            self.node.get_clock().set_ros_time_override(Time(seconds=simulated))
        return self.clock.now()


@pytest.fixture
def session():
    with Session() as session:
        yield session


def test_on_a_vehicle_it_is_the_wall_clock(session):
    rig = Rig(session, use_sim_time=False)
    assert (rig.read(0.5), rig.read(7.0), rig.clock.raw()) == (1000.5, 1007.5, 1007.5)


def test_it_follows_simulated_time_from_the_first_that_it_hears(session):
    rig = Rig(session, use_sim_time=True)
    assert [rig.read(0.01, simulated) for simulated in (500, 502, 502, 503)] == pytest.approx([0, 2, 2, 3])
    assert rig.clock.raw() == pytest.approx(503)


def test_it_never_goes_back_with_simulated_time(session):
    rig = Rig(session, use_sim_time=True)
    assert [rig.read(0.01, simulated) for simulated in (500, 505, 1, 2)] == pytest.approx([0, 5, 5, 6])


def test_once_simulated_time_has_stood_for_a_second_the_wall_clock_takes_over(session):
    rig = Rig(session, use_sim_time=True)
    rig.read(0.0, 5)
    readings = [rig.read(0.0625) for _ in range(32)]
    assert readings[15] == 0 and readings[-1] == pytest.approx(1.0)
    assert rig.read(0.0625, 5.5) == pytest.approx(1.5)


def test_being_held_up_is_not_taken_for_a_stopped_simulator(session):
    rig = Rig(session, use_sim_time=True)
    rig.read(0.0, 5)
    assert rig.read(30.0) == 0
