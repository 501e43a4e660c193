"""The SAC policy as a lifecycle node."""

from typing import Any

from sensor_msgs.msg import LaserScan

from auv_core.controller import Controller
from auv_core.errors import InputError
from auv_core.settings import setting
from auv_core.surface.scans import scan_to_rays
from auv_runtime.controller_node import ControllerNode, ControllerSettings
from auv_runtime.sensor_input import SensorInput
from auv_sac_controller.controller import PolicyLaw
from auv_sac_controller.factory import make_policy_law
from auv_sac_controller.policy import CPU, Policy, policy_path, shipped_policy
from auv_sac_controller.surface.controller import VesselLaw

_SCAN_TIMEOUT = 1.0  # s between the stamps of the odometry and of the latest scan: one decision of a vessel's policy


class SacSettings(ControllerSettings):
    policy: str = setting("", "An ONNX file or a shipped variant; empty for the usual one. Setting it reloads it.")
    execution_provider: str = setting(CPU, "onnxruntime's provider. One that is missing is an error.")


class SacController(ControllerNode[SacSettings]):
    fallback = "pid"
    reload_parameters = frozenset({"policy", "execution_provider"})

    def __init__(self, **options: Any) -> None:
        super().__init__("sac", SacSettings, **options)

    def make_law(self, settings: SacSettings) -> Controller:
        if settings.policy:
            policy = Policy(policy_path(settings.policy), settings.execution_provider)
        else:
            policy = shipped_policy(self.vehicle, settings.execution_provider)
        return make_policy_law(self.vehicle, policy)

    def set_up(self) -> None:
        super().set_up()
        self.fallback = "stop" if isinstance(self.loop.law, VesselLaw) else "pid"

    def sensor_inputs(self) -> list[SensorInput]:
        if isinstance(self.loop.law, VesselLaw):
            return [SensorInput("scan", LaserScan, _SCAN_TIMEOUT, self._deliver_scan)]
        return []

    def follows_position_only(self) -> bool:
        law = self.loop.law
        return isinstance(law, PolicyLaw) and "heading_error" not in law.policy.metadata.features

    def describe(self) -> str:
        law = self.loop.law
        assert isinstance(law, PolicyLaw | VesselLaw)
        return str(law.policy.path) if self.settings.policy else f"shipped policy for {law.policy.metadata.vehicle}"

    def _deliver_scan(self, scan: LaserScan) -> None:
        law = self.loop.law
        assert isinstance(law, VesselLaw)
        base_frame = self.settings.base_frame.lstrip("/")
        if scan.header.frame_id.lstrip("/") != base_frame:
            raise InputError(f"its frame is '{scan.header.frame_id}', and base_frame is '{base_frame}'")
        limits = (scan.range_min, scan.range_max)
        ranges = scan_to_rays(scan.ranges, scan.angle_min, scan.angle_increment, limits, law.rays, law.reach)
        law.set_ranges(ranges[None])
