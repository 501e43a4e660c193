import time
import uuid

import pytest
from nav_msgs.msg import Odometry

from auv_core.safety.navigation.rate_limit import RateLimit
from auv_runtime.odometry_input import OdometryInput
from auv_runtime.ros import conversions
from auv_runtime.ros.base_node import OK, BaseNode, Health
from auv_runtime.ros.parameters import CommonSettings
from auv_runtime.session import Session


class Listener(BaseNode):
    def __init__(self, **options):
        super().__init__("listener", CommonSettings, **options)
        self.stamps = []
        OdometryInput(self, lambda odometry: self.stamps.append(conversions.seconds(odometry.header.stamp)), bool)

    def health(self):
        return Health(OK, "", {})


def heard(bursts, use_sim_time):
    """The stamps that get through, when each burst of them arrives while the node is busy."""
    with Session(
        ["--ros-args", "-p", f"use_sim_time:={use_sim_time}"], namespace=f"t{uuid.uuid4().hex[:8]}"
    ) as session:
        node = session.add(Listener)
        publisher = node.create_publisher(Odometry, "odom", 10)
        assert session.spin(publisher.get_subscription_count, 10)
        for burst in bursts:
            for stamp in burst:
                odometry = Odometry()
                odometry.header.stamp = conversions.stamp_of(stamp)
                publisher.publish(odometry)
            time.sleep(0.02)
            session.spin(timeout=0.1)
        return node.stamps


def test_a_node_that_has_fallen_behind_skips_to_the_newest():
    assert heard([[1.0], [1.1, 1.2, 1.4, 1.3], [1.5]], use_sim_time=False) == pytest.approx([1.0, 1.4, 1.5])


def test_quick_odometry_is_thinned_out():
    stamps = [1.001 + 0.005 * step for step in range(9)]
    assert heard([[stamp] for stamp in stamps], use_sim_time=False) == pytest.approx(stamps[::4])


def test_in_simulated_time_every_odometry_gets_through():
    stamps = [1.001 + 0.005 * step for step in range(6)]
    assert heard([stamps], use_sim_time=True) == pytest.approx(stamps)


def test_the_limit_leaves_slower_odometry_and_bad_stamps_to_the_gate():
    limit = RateLimit(50.0)
    assert all(limit.passes(1.8e9 + step / 30) for step in range(300))
    assert all(limit.passes(stamp) for stamp in (5.0, 5.0, 4.999, 5.1))
