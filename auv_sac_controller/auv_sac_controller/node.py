"""The SAC policy as a lifecycle node."""

from pathlib import Path
from typing import Any

from auv_core.controller import Controller
from auv_core.settings import setting
from auv_runtime.controller_node import ControllerNode, ControllerSettings
from auv_sac_controller.policy import CPU, Policy, PolicyLaw, shipped_policy


class SacSettings(ControllerSettings):
    policy: str = setting("", "An ONNX policy file; empty for the shipped one. Setting it again reloads it.")
    execution_provider: str = setting(CPU, "onnxruntime's provider. One that is missing is an error.")


class SacController(ControllerNode[SacSettings]):
    fallback = "pid"
    slow = frozenset({"policy", "execution_provider"})

    def __init__(self, **options: Any) -> None:
        super().__init__("sac", SacSettings, **options)

    def make_law(self, settings: SacSettings) -> Controller:
        path, provider = Path(settings.policy).expanduser(), settings.execution_provider
        return PolicyLaw(
            self.vehicle, Policy(path, provider) if settings.policy else shipped_policy(self.vehicle, provider)
        )

    def describe(self) -> str:
        law = self.loop.law
        assert isinstance(law, PolicyLaw)
        return str(law.policy.path) if self.settings.policy else f"shipped policy for {law.policy.card.vehicle}"
