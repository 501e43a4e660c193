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

from auv_runtime.ros import rclpy_internals
from auv_runtime.ros.parameters import plain
from auv_runtime.ros.rclpy_internals import ServiceCallback

T = TypeVar("T")


class Preloader(Generic[T]):
    """Runs `load` on the changes of any request that touches `names`, before rclpy handles it.

    rclpy validates parameters synchronously, so its two services are made to wait for the worker.
    """

    def __init__(self, node: Node, names: frozenset[str], load: Callable[[dict[str, Any]], T]) -> None:
        self.finished_job: Job[T] | None = None  # while its request is being handled
        self._node = node
        self._names = names
        self._load = load
        self._worker = ThreadPoolExecutor(1)
        self._installed = False

    def install(self) -> None:
        """Call once the node has its executor.

        Jazzy's experimental executor cannot wait in a service. It runs only simulations, which lose nothing by
        loading in place.
        """
        if self._installed or not self._names or not isinstance(self._node.executor, SingleThreadedExecutor):
            return
        self._installed = True
        group = MutuallyExclusiveCallbackGroup()  # in the default one, a waiting request would hold up every callback
        for service in rclpy_internals.set_parameter_services(self._node):
            rclpy_internals.wrap_callback(service, self._after_loading)
            rclpy_internals.move_to_group(service, group)

    def _after_loading(self, handle: ServiceCallback) -> ServiceCallback:
        async def callback(request: Any, response: Any) -> Any:
            parameters = [Parameter.from_parameter_msg(message) for message in request.parameters]
            changes = {given.name: plain(given.value) for given in parameters if given.name in self._names}
            if changes:
                loaded = Future()
                job = self._worker.submit(self._load, changes)
                job.add_done_callback(lambda _: self._node.executor.create_task(loaded.set_result, None))
                await loaded
                self.finished_job = job
            try:
                return handle(request, response)
            finally:
                self.finished_job = None

        return callback
