"""The stack's controllers. To add one, write its law and its node, and give it a row in `CONTROLLERS`.

Classes are named as "module:Class", for `pkgutil.resolve_name`. Their packages are built on this one, and a program
that only needs a control law must not have to import ROS.
"""

from typing import NamedTuple

from auv_core.errors import InputError


class ControllerSpec(NamedTuple):
    name: str  # as `--controller` takes it
    node_class: str
    settings_class: str
    # Called with an underwater vehicle and a batch size. It is empty if the name alone does not make a law: SAC's
    # comes from a policy file, and `stop` is only ever a fallback.
    law_class: str = ""
    # The name of the controller that is started beside this one to take over from it; empty for none.
    fallback: str = ""
    vessel_fallback: str = ""

    @property
    def role(self) -> str:
        """Its name in the supervisor's parameters and in messages. A ROS name cannot hold a hyphen."""
        return self.name.replace("-", "_")

    @property
    def node_name(self) -> str:
        return f"{self.role}_controller"


PID = ControllerSpec(
    name="pid",
    node_class="auv_pid_baseline.node:PidController",
    settings_class="auv_pid_baseline.node:PidSettings",
    law_class="auv_pid_baseline.pid:Pid",
    fallback="sac",
)
SAC = ControllerSpec(
    name="sac",
    node_class="auv_sac_controller.node:SacController",
    settings_class="auv_sac_controller.node:SacSettings",
    fallback="pid",
    vessel_fallback="stop",
)
CONTROLLERS = (
    PID,
    SAC,
    ControllerSpec(
        name="paper-pid",
        node_class="auv_pid_baseline.node:PaperPidController",
        settings_class="auv_runtime.controller_node:ControllerSettings",
        law_class="auv_pid_baseline.paper_pid:PaperPid",
        fallback="pid",
    ),
    ControllerSpec(
        name="stop",
        node_class="auv_pid_baseline.node:StopController",
        settings_class="auv_runtime.controller_node:ControllerSettings",
    ),
)

# Shipped policies besides each vehicle's usual one. They run in SAC's node.
POLICY_VARIANTS = ("sac-compass", "sac-four-values", "sac-randomised")

CONTROLLERS_BY_NAME = {controller.name: controller for controller in CONTROLLERS}
# The controllers that `--controller` takes by name.
SELECTABLE_NAMES = (SAC.name, *(controller.name for controller in CONTROLLERS if controller.law_class))


def controller_for(option: str) -> ControllerSpec:
    """The controller that runs a value of `--controller`: a name, a shipped variant or a policy file."""
    if option in SELECTABLE_NAMES:
        return CONTROLLERS_BY_NAME[option]
    if names_a_policy(option):
        return SAC
    raise unknown_controller(option)


def names_a_policy(option: str) -> bool:
    return option == SAC.name or option in POLICY_VARIANTS or option.lower().endswith(".onnx")


def unknown_controller(option: str) -> InputError:
    names = ", ".join([*SELECTABLE_NAMES, *POLICY_VARIANTS])
    return InputError(f"controller '{option}' is not {names} or an .onnx file")


def name_of_role(role: str) -> str:
    """The inverse of `ControllerSpec.role`."""
    return role.replace("_", "-")
