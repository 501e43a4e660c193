"""From what each pulse did to the wiring that explains it, and to advice. Geometry is never the advice."""

from collections.abc import Sequence
from typing import NamedTuple

from auv_bringup.tools.commissioning.diagnosis import Response
from auv_core.errors import InputError
from auv_core.vehicle.wiring import Connection, Wiring


class Finding(NamedTuple):
    """What came of pulsing one thruster of the vehicle file."""

    thruster: int
    connection: Connection  # on which the pulses went out
    response: Response | None
    disabled: bool = False

    @property
    def passed(self) -> bool:
        return self.disabled or self.response == Response(self.thruster, reversed=False)

    @property
    def true_connection(self) -> Connection:
        """That of the thruster which responded."""
        assert self.response
        return Connection(self.connection.channel, self.connection.invert != self.response.reversed)

    @property
    def verdict(self) -> str:
        if self.disabled:
            return "not pulsed: it is disabled"
        if self.passed:
            return "ok"
        if self.response is None:
            return f"no response: check that it is on channel {self.connection.channel}, and the vehicle floats free"
        channel, invert = self.true_connection
        invert_key = f"'invert: {str(invert).lower()}'"
        if self.response.thruster == self.thruster:
            return f"reversed: give it {invert_key}"
        other = f"thruster {self.response.thruster}"
        direction = ", reversed" if self.response.reversed else ""
        return f"acts as {other}{direction}: give {other} 'channel: {channel}' and {invert_key}"


def true_wiring(findings: Sequence[Finding]) -> Wiring:
    """A thruster that never responded keeps its connection or, if another proved to be there, gets a free one."""
    wiring: dict[int, Connection] = {}
    for finding in findings:
        if finding.response is None:
            continue
        thruster = finding.response.thruster
        if thruster in wiring:
            raise InputError(
                f"channels {wiring[thruster].channel} and {finding.connection.channel} both act as thruster "
                f"{thruster}, which no wiring explains; commission again in still water, with the vehicle floating free"
            )
        wiring[thruster] = finding.true_connection

    silent = {finding.thruster: finding.connection for finding in findings if finding.response is None}
    free_channels = [connection.channel for thruster, connection in silent.items() if thruster in wiring]
    for finding in findings:
        if finding.thruster in wiring:
            continue
        channel = finding.connection.channel if finding.thruster in silent else free_channels.pop(0)
        wiring[finding.thruster] = finding.connection._replace(channel=channel)
    return tuple(wiring[finding.thruster] for finding in findings)
