"""A lifecycle node that survives illegal transitions and says why a transition failed."""

import traceback
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNodeMixin, LifecycleState, TransitionCallbackReturn

from auv_core.errors import InputError
from auv_runtime.ros.base_node import BaseNode
from auv_runtime.ros.parameters import S


class LifecycleBaseNode(LifecycleNodeMixin, BaseNode[S]):
    def __init__(self, name: str, model: type[S], **options: Any) -> None:
        self.state, self.error = "unconfigured", ""
        BaseNode.__init__(self, name, model, **options)
        LifecycleNodeMixin.__init__(self)
        self._change_state = self._service_change_state.callback
        self._service_change_state.callback = self._change_state_if_legal

    def set_up(self) -> None:
        """Build everything from the parameters; raise InputError to fail the transition."""

    def entered(self) -> None:
        """Called after every transition, failed ones too, with `state` and `error` up to date."""

    def running(self) -> bool:
        return self.state != "unconfigured"

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self.set_up()
        except Exception as error:  # rclpy would swallow it without a word
            reason = str(error) if isinstance(error, InputError) else traceback.format_exc()
            if reason != self.error:
                self.get_logger().error(f"cannot configure: {reason}")
            self.error = reason
            self.entered()
            return TransitionCallbackReturn.FAILURE
        return self._enter("inactive")

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter("active")

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter("inactive")

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter("unconfigured")

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._enter("finalized")

    def _enter(self, state: str) -> TransitionCallbackReturn:
        self.state, self.error = state, ""
        self.entered()
        return TransitionCallbackReturn.SUCCESS

    def _change_state_if_legal(self, request: ChangeState.Request, response: ChangeState.Response) -> Any:
        """On Jazzy, rclpy lets an illegal transition raise out of the executor."""
        wanted, legal = request.transition, self._state_machine.available_transitions
        if any(wanted.label == each[1] if wanted.label else wanted.id == each[0] for each in legal):
            return self._change_state(request, response)
        self.get_logger().warning(f"transition {wanted.label or wanted.id} is not possible while {self.state}")
        response.success = False
        return response
