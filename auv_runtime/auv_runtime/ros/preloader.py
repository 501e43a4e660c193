"""Lets a slow parameter change be prepared on another thread while control goes on."""

from collections.abc import Callable
from concurrent.futures import Future as Job
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.task import Future

from auv_runtime.ros.parameters import plain

T = TypeVar("T")


class Preloader(Generic[T]):
    """Runs `load` on the changes of any request that touches `names`, before rclpy handles it.

    rclpy validates parameters synchronously, so its two services are made to wait for the worker.
    """

    def __init__(self, node: Node, names: frozenset[str], load: Callable[[dict[str, Any]], T]) -> None:
        self.ready: Job[T] | None = None  # the outcome, while its request is being handled
        self._names, self._load = names, load
        self._worker = ThreadPoolExecutor(1)
        self._node = node
        self._installed = False

    def install(self) -> None:
        """Call once the node has its executor. Jazzy's experimental one cannot wait in a service;
        it runs only simulations, which lose nothing by loading in place."""
        if self._installed or not self._names or not isinstance(self._node.executor, SingleThreadedExecutor):
            return
        self._installed, group = True, MutuallyExclusiveCallbackGroup()
        for service in self._node.services:
            if service.srv_name.endswith(("/set_parameters", "/set_parameters_atomically")):
                service.callback = self._after_loading(service.callback)
                service.callback_group = group  # or the waiting request would hold up every other callback
                group.add_entity(service)

    def _after_loading(self, handle: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        async def callback(request: Any, response: Any) -> Any:
            given = map(Parameter.from_parameter_msg, request.parameters)
            if changes := {each.name: plain(each.value) for each in given if each.name in self._names}:
                job, loaded = self._worker.submit(self._load, changes), Future()
                job.add_done_callback(lambda _: self._node.executor.create_task(loaded.set_result, None))
                await loaded
                self.ready = job
            try:
                return handle(request, response)
            finally:
                self.ready = None

        return callback
