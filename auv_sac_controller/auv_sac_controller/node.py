"""The SAC policy as a lifecycle node."""

from typing import Any

from auv_core.controller import Controller
from auv_core.settings import setting
from auv_core.surface.vessel import Vessel
from auv_runtime.controller_node import ControllerNode, ControllerSettings
from auv_sac_controller.controller import PolicyLaw
from auv_sac_controller.factory import make_policy_law
from auv_sac_controller.policy import CPU, Policy, policy_path, shipped_policy
from auv_sac_controller.surface.controller import VesselLaw


class SacSettings(ControllerSettings):
    policy: str = setting("", "An ONNX file or a shipped variant; empty for the usual one. Setting it reloads it.")
    execution_provider: str = setting(CPU, "onnxruntime's provider. One that is missing is an error.")
    watch_conduct: bool = setting(True, "Hand over when it shakes, strays or is stuck. Off only to study a policy.")


class SacController(ControllerNode[SacSettings]):
    fallback = "pid"
    slow = frozenset({"policy", "execution_provider"})

    def __init__(self, **options: Any) -> None:
        super().__init__("sac", SacSettings, **options)

    def make_law(self, settings: SacSettings) -> Controller:
        name, provider = settings.policy, settings.execution_provider
        return make_policy_law(
            self.vehicle, Policy(policy_path(name), provider) if name else shipped_policy(self.vehicle, provider)
        )

    def set_up(self) -> None:
        super().set_up()
        self.fallback = "stop" if isinstance(self.vehicle, Vessel) else "pid"

    def watches_conduct(self) -> bool:
        return self.settings.watch_conduct

    def describe(self) -> str:
        law = self.loop.law
        assert isinstance(law, PolicyLaw | VesselLaw)
        return str(law.policy.path) if self.settings.policy else f"shipped policy for {law.policy.metadata.vehicle}"
