"""A batch of vehicles flown as a controller node flies one, with a selector for each, and with no ROS."""

import math

import numpy as np

from auv_core import frames
from auv_core.control.loop import ControlLoop
from auv_core.guidance.selector import ReferenceSelector
from auv_core.guidance.supervisor_state import SupervisorState
from auv_core.state import ATTITUDE
from auv_pid_baseline.pid import Pid
from auv_sim.closed_loop import ClosedLoop

ARMED = SupervisorState(armed=True, arming=1)


class GuidedFlight:
    """`too_deep` is the error of each vehicle's depth reading, in metres."""

    def __init__(self, vehicle, world, too_deep=0.0, law=None):
        count = len(world.state)
        self.vehicle, self.world, self.too_deep = vehicle, world, too_deep
        self.selectors = [ReferenceSelector(vehicle) for _ in range(count)]
        self.loop = ControlLoop(vehicle, law or Pid(vehicle, count), count)
        self.closed_loop = ClosedLoop(self.loop, self._advance, world.dt)
        self.closed_loop.restart(world.all_rows, self.reading())
        self.legs = []
        self.time = 0.0
        self.max_tilt_deg = 0.0  # of any vehicle, from the truth

    def fly(self, seconds, supervisor=ARMED, mission_leg=None, each_step=lambda: None):
        """The true z and the power, each as steps x vehicles. Power is in watts where the vehicle's file tells."""
        heights, powers = [], []
        for _ in range(round(seconds / self.world.dt)):
            self.legs = []
            estimates = self.loop.protection.filter.estimate.tolist()
            for selector, estimate, thrust in zip(self.selectors, estimates, self.closed_loop.thrust, strict=True):
                selector.supervisor = supervisor
                if mission_leg:
                    selector.on_mission_leg(self.time, supervisor.arming, mission_leg)
                self.legs.append(selector.select(self.time, estimate, thrust))
            self.loop.note_surface(np.array([selector.may_be_surfaced for selector in self.selectors]))
            self.closed_loop.step(np.array([leg.values() for leg in self.legs]))
            self.time += self.world.dt
            each_step()
            tilts = [frames.tilt_of(frames.quat_at(state, ATTITUDE)) for state in self.world.state.tolist()]
            self.max_tilt_deg = max(self.max_tilt_deg, math.degrees(max(tilts)))
            heights.append(self.world.state[:, 2].copy())
            powers.append([self._power(thrust) for thrust in self.closed_loop.thrust])
        return np.array(heights), np.array(powers)

    def _power(self, thrust):
        watts = self.vehicle.electrical_power(thrust)
        return float(self.vehicle.power(thrust) if watts is None else watts)

    def _advance(self, thrust):
        self.world.step(thrust)
        return self.reading()

    def reading(self):
        measured = self.world.sensors.measured.copy()
        measured[:, 2] -= self.too_deep
        return measured
