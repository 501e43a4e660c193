"""A lifecycle node that survives illegal transitions and says why a transition failed."""

import traceback
from enum import Enum
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNodeMixin, LifecycleState, TransitionCallbackReturn

from auv_core.errors import InputError
from auv_runtime.ros import rclpy_internals
from auv_runtime.ros.base_node import BaseNode
from auv_runtime.ros.parameters import SettingsT
from auv_runtime.ros.rclpy_internals import ServiceCallback


class PrimaryState(str, Enum):
    """ROS 2's primary lifecycle states, by their labels."""

    UNCONFIGURED = "unconfigured"
    INACTIVE = "inactive"
    ACTIVE = "active"
    FINALIZED = "finalized"


class LifecycleBaseNode(LifecycleNodeMixin, BaseNode[SettingsT]):
    def __init__(self, name: str, settings_class: type[SettingsT], **options: Any) -> None:
        self.state = PrimaryState.UNCONFIGURED
        self.error = ""  # why the last transition failed
        BaseNode.__init__(self, name, settings_class, **options)
        LifecycleNodeMixin.__init__(self)
        rclpy_internals.wrap_callback(rclpy_internals.change_state_service(self), self._refusing_illegal)

    def set_up(self) -> None:
        """Build everything from the parameters; raise InputError to fail the transition."""

    def after_transition(self) -> None:
        """Called after failed ones too, with `state` and `error` up to date."""

    def is_configured(self) -> bool:
        return self.state is not PrimaryState.UNCONFIGURED

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self.set_up()
        except Exception as error:  # rclpy would swallow it without a word
            reason = str(error) if isinstance(error, InputError) else traceback.format_exc()
            if reason != self.error:  # the supervisor tries again and again
                self.get_logger().error(f"cannot configure: {reason}")
            self.error = reason
            self.after_transition()
            return TransitionCallbackReturn.FAILURE
        return self._enter(PrimaryState.INACTIVE)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter(PrimaryState.ACTIVE)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter(PrimaryState.INACTIVE)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter(PrimaryState.UNCONFIGURED)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter(PrimaryState.FINALIZED)

    def _enter(self, state: PrimaryState) -> TransitionCallbackReturn:
        self.state = state
        self.error = ""
        self.after_transition()
        return TransitionCallbackReturn.SUCCESS

    def _refusing_illegal(self, change_state: ServiceCallback) -> ServiceCallback:
        """On Jazzy, rclpy lets an illegal transition raise out of the executor."""

        def callback(request: ChangeState.Request, response: ChangeState.Response) -> Any:
            transition = request.transition
            if rclpy_internals.is_legal_transition(self, transition):
                return change_state(request, response)
            name = transition.label or transition.id
            self.get_logger().warning(f"transition {name} is not possible while {self.state.value}")
            response.success = False
            return response

        return callback
