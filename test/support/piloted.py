"""The BlueROV2 through the nodes, with 100 ms of delay, in a current of 0.15 m/s."""

import math

import numpy as np
from geometry_msgs.msg import PoseStamped

from auv_core import frames
from auv_runtime.ros import conversions

START = (0.0, 0.0, -5.0)


def in_a_pool(composed, controller, **parameters):
    conditions = {"start": list(START), "delay": 0.1, "current": [0.09, 0.12, 0.0]}
    rig = composed(controller, "bluerov2-heavy", **(conditions | parameters))
    rig.wait(3)
    return rig


def true_states(rig, seconds, each_step=lambda t: None):
    """Rows of the time from now, x, y, z, yaw and tilt."""
    rows, began = [], rig.simulator.time

    def on_step():
        attitude = rig.simulator.world.state[0, 3:7]
        rows.append([rig.simulator.time - began, *rig.position, frames.yaw_of(attitude), frames.tilt_of(attitude)])
        each_step(rig.simulator.time - began)

    rig.simulator.on_step = on_step
    rig.wait(seconds)
    rig.simulator.on_step = lambda: None
    return np.array(rows)


def pose_message(position, yaw=0.0, frame="odom", stamp=0.0):
    goal = PoseStamped()
    goal.header.frame_id, goal.header.stamp = frame, conversions.stamp_of(stamp)
    goal.pose.position = conversions.point_of(position)
    goal.pose.orientation.z, goal.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return goal


def rms(values):
    return float(np.sqrt(np.mean(np.square(values).reshape(len(values), -1).sum(1))))


def degrees_off(yaws, headings):
    return np.degrees(np.abs(np.angle(np.exp(1j * (np.asarray(yaws) - headings)))))
