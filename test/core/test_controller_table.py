import pkgutil

import pytest

from auv_core.controller_table import CONTROLLERS, CONTROLLERS_BY_NAME, controller_for, name_of_role
from auv_core.errors import InputError


@pytest.mark.parametrize("controller", CONTROLLERS, ids=lambda controller: controller.name)
def test_each_row_agrees_with_the_classes_that_it_names(controller, rexrov):
    fallback_role = CONTROLLERS_BY_NAME[controller.fallback].role if controller.fallback else ""
    assert pkgutil.resolve_name(controller.node_class).fallback == fallback_role
    assert "vehicle" in pkgutil.resolve_name(controller.settings_class).model_fields
    assert name_of_role(controller.role) == controller.name
    if controller.law_class:
        assert pkgutil.resolve_name(controller.law_class)(rexrov, 2).period >= 0


@pytest.mark.parametrize("option", ["sac", "sac-compass", "runs/Policy.ONNX"])
def test_every_policy_runs_in_the_sac_node(option):
    assert controller_for(option).node_name == "sac_controller"


@pytest.mark.parametrize("option", ["lqr", "stop", "paper_pid", ""])
def test_any_other_name_is_refused_with_the_choices(option):
    with pytest.raises(InputError, match=r"is not sac, pid, paper-pid, sac-compass, .* or an \.onnx file"):
        controller_for(option)
