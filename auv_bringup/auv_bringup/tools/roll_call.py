"""Finds out which nodes of a running stack are there, for the commands that need all of them.

DDS often finds one process seconds after another, so a silence proves little. The supervisor has been listening all
along, and says which nodes there are. Each is then waited for.
"""

from auv_core.safety.supervision.peers import SUPERVISOR
from auv_runtime.client import TIMEOUT, Client


def call_the_roll(client: Client, timeout: float = TIMEOUT) -> list[str]:
    """Spin until `client.diagnostics` has every node that is running. Returns those that have not answered."""
    client.listen_to_diagnostics()
    client.wait(lambda: client.diagnostics, "any node", timeout)
    client.session.spin(lambda: not _unanswered(client) and not _is_starting(client), timeout)
    if client.status and client.status.missing_nodes and client.diagnostics.pop(SUPERVISOR, None):
        client.session.spin(lambda: SUPERVISOR in client.diagnostics, timeout)  # the last may be from before the loss
    client.raise_if_interrupted()
    return _unanswered(client)


def _unanswered(client: Client) -> list[str]:
    if client.status is None:
        return [SUPERVISOR]
    return [name for name in (SUPERVISOR, *client.status.nodes) if name not in client.diagnostics]


def _is_starting(client: Client) -> bool:
    """Whether a node can be heard from here, and has not reached the supervisor yet."""
    assert client.status is not None
    return any(name in client.diagnostics for name in client.status.missing_nodes)
