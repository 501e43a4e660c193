"""How thrusters are wired, which is apart from where they are and which way they push. No controller sees it."""

from typing import NamedTuple

import numpy as np

from auv_core.arrays import Array


class Connection(NamedTuple):
    channel: int  # the number in the thruster's topics
    invert: bool = False  # its motor turns backwards

    @property
    def sign(self) -> float:
        return -1.0 if self.invert else 1.0


Wiring = tuple[Connection, ...]  # in the order of the thrusters


def straight_wiring(thrusters: int) -> Wiring:
    """Each on the channel of its own index, and none inverted."""
    return tuple(Connection(index) for index in range(thrusters))


def miswiring(assumed: Wiring, actual: Wiring) -> Array:
    """The matrix by which a row of commands is multiplied on its way to thrusters that are not wired as assumed."""
    matrix = np.zeros((len(assumed), len(actual)))
    for commanded, output in enumerate(assumed):
        for driven, motor in enumerate(actual):
            if output.channel == motor.channel:
                matrix[commanded, driven] = output.sign * motor.sign
    return matrix
