"""The supervisor's logic on a clock that the test turns, with the test playing every other node."""

from auv_core.control.open_loop_lift import OpenLoopLift
from auv_core.estimation.odometry import OdometrySample
from auv_core.faults import FaultReport
from auv_core.safety.navigation.covariance_monitor import Variances
from auv_core.safety.supervision import Supervision
from auv_core.safety.supervision.parameters import SupervisorParameters
from auv_core.vehicle import Vehicle
from auv_core.vehicle.loading import load_any_vehicle

HEALTHY = Variances(0.01, 0.001, 0.01, 0.001)


class Rig:
    def __init__(self, vehicle="rexrov2", period=0.1, arm=True, **parameters):
        self.vehicle, self.period, self.log = load_any_vehicle(str(vehicle)), period, []
        parameters = SupervisorParameters(**{"controller": "sac", "require_driver": False} | parameters)
        lift = OpenLoopLift(self.vehicle) if isinstance(self.vehicle, Vehicle) else None
        self.supervision = Supervision(self.vehicle, parameters, self.log.append, lift)
        self.candidates = self.supervision.arbiter.candidates
        self.candidates["pid"].fallback, self.candidates["pid"].can_surface = "sac", True
        if "sac" in self.candidates:
            self.candidates["sac"].fallback = "pid"
        self.now = self.stamp = 0.0
        self.stamp_pace = 1.0
        self.state = [0.0, 0.0, -20.0, 0.0, 0.0, 0.0, 1.0, *[0.0] * 6]
        self.reports = {}  # the fault code that each controller puts in its commands
        for _ in range(3):
            self.tick()
        if arm:
            self.supervision.arm(self.now)

    @property
    def codes(self):
        return [fault.code for fault in self.log]

    def odometry(self, dt, variances=HEALTHY):
        sample = OdometrySample(self.stamp, dt, self.state)
        self.supervision.on_odometry(sample, variances, self.now, self.now)

    def tick(self, sac=100.0, pid=-100.0, variances=HEALTHY):
        """One odometry period. A thrust of None is no answer. Returns the output, or else the safety zero."""
        self.supervision.check_deadlines(self.now + self.period / 2)
        self.now += self.period
        self.supervision.check_deadlines(self.now - 1e-3)
        last, self.stamp = self.stamp, self.stamp + self.period * self.stamp_pace
        self.odometry(self.stamp - last, variances)
        for name, thrust in (("sac", sac), ("pid", pid)):
            if thrust is not None and name in self.candidates:
                fault = FaultReport(self.reports[name], "flies badly") if name in self.reports else None
                self.supervision.arbiter.on_command(name, self.stamp, [thrust] * self.vehicle.actuator_count, fault)
        self.supervision.check_deadlines(self.now + 1e-3)
        return self.supervision.answer() or self.supervision.safety_output()

    def run(self, seconds, **options):
        """Returns the last output."""
        return [self.tick(**options) for _ in range(round(seconds / self.period))][-1]

    def silence(self, seconds):
        """No odometry."""
        for _ in range(round(seconds / self.period)):
            self.now += self.period
            self.stamp += self.period
            self.supervision.check_deadlines(self.now)
