"""The largest legal mission, sent to `auv up` in real time."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from nav_msgs.msg import Path

from auv_core.guidance.route import MAX_WAYPOINTS, Waypoint
from auv_interfaces.action import FollowWaypoints
from auv_interfaces.msg import Reference, ThrusterCommand
from auv_runtime.client import connect
from auv_runtime.ros.conversions import seconds
from auv_runtime.ros.qos import LATCHED
from support.auv_up import auv_up, children_of

pytestmark = pytest.mark.realtime

Result = FollowWaypoints.Result
HUGE = [Waypoint((50.0 + index, float(index % 2), -20.0)) for index in range(MAX_WAYPOINTS)]
BAD_AT_ITS_END = [*HUGE[:-1], Waypoint((0.0, 0.0, 5.0))]


def test_it_neither_delays_control_nor_ends_a_mission_even_on_a_slow_computer(monkeypatch):
    with auv_up(monkeypatch, "--controller", "pid") as process, connect(os.environ["AUV_NAMESPACE"]) as client:
        spin, sent_at, feedback, plans = client.session.spin, [], [], []

        def on_command(_, info):
            sent_at.append(1e-9 * info["source_timestamp"])  # this process is itself busy with the mission

        client.wait(lambda: client.status and not client.status.not_ready, "the stack", timeout=60)
        client.connect_missions()
        client.arm()
        client.create_subscription(ThrusterCommand, "thruster_command", on_command, 1000)
        client.create_subscription(Path, "plan", plans.append, LATCHED)
        spin(timeout=2)

        _, running = client.follow_waypoints(HUGE, feedback.append)
        client.wait(lambda: feedback and plans, "the mission")
        assert len(plans[0].poses) <= 1001 and plans[0].poses[-1].pose.position.x == HUGE[-1].position[0]
        _, refused = client.follow_waypoints(BAD_AT_ITS_END)
        client.wait(refused.done, "the refusal")
        assert refused.result().result.error_code == Result.OUT_OF_BOUNDS
        spin(timeout=1)
        assert client.status.armed and client.status.fault_count == 0 and not running.done()
        assert np.diff(sent_at).max() < 0.25

        # On a slow computer, the server is silent for seconds as it reads such a goal.
        server = children_of(process)["mission"]
        references_at, slowed = [], True
        client.create_subscription(
            Reference, "reference", lambda each: references_at.append(seconds(each.header.stamp)), 100
        )
        client.wait(lambda: references_at, "a reference")

        def slow_down():
            while slowed:
                server.suspend()
                time.sleep(0.2)
                server.resume()
                time.sleep(0.05)

        with ThreadPoolExecutor() as pool:
            pool.submit(slow_down)
            try:
                _, refused = client.follow_waypoints(BAD_AT_ITS_END)
                client.wait(refused.done, "the refusal", timeout=60)
            finally:
                slowed = False
        spin(timeout=1)
        remaining = feedback[-1].remaining
        assert spin(lambda: feedback[-1].remaining < remaining - 1, timeout=10) and not running.done()
        assert np.diff(references_at).max() > 2 and client.status.armed
