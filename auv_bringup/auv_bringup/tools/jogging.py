"""`auv jog`: drives the vehicle from the keyboard.

A terminal does not tell when a key is let go. So each key sends one command, the key's repeat keeps the vehicle going,
and the stack stops it half a second after the last.
"""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from auv_core.errors import InputError
from auv_runtime.client import Client

# Forward, left, up and anticlockwise.
_DIRECTIONS = {
    "w": (1, 0, 0, 0),
    "s": (-1, 0, 0, 0),
    "a": (0, 1, 0, 0),
    "d": (0, -1, 0, 0),
    "r": (0, 0, 1, 0),
    "f": (0, 0, -1, 0),
    "q": (0, 0, 0, 1),
    "e": (0, 0, 0, -1),
}
_STOP = (0, 0, 0, 0)
KEYS = "Hold w/s for forward/back, a/d for left/right, r/f for up/down, q/e to turn. Any other key stops; Ctrl-C ends."

_POLL = 0.1  # s between looks for Ctrl-C
_MAX_READ = 1024  # bytes; one read takes all that is waiting, so that no backlog of keys can drive the vehicle


@contextmanager
def keyboard(client: Client) -> Iterator[Iterator[str]]:
    """What is typed, at once and with no echo, until Ctrl-C or the terminal's end."""
    if not sys.stdin.isatty():
        raise InputError("jog reads the keyboard, so it needs a terminal")
    terminal = sys.stdin.fileno()

    def keys() -> Iterator[str]:
        while not client.session.interrupted:
            if select.select([terminal], [], [], _POLL)[0]:
                if not (typed := os.read(terminal, _MAX_READ)):
                    return
                yield typed.decode(errors="replace")

    settings = termios.tcgetattr(terminal)
    tty.setcbreak(terminal)
    try:
        yield keys()
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)


def jog(client: Client, keys: Iterable[str], speed: float, turn_rate: float) -> None:
    """Each of `keys` is what one read of the terminal gave, so only its last character counts."""
    client.set_velocity()  # this connects, so that the first key is not kept waiting
    try:
        for key in keys:
            forward, left, up, turn = _DIRECTIONS.get(key[-1:].lower() if key.isalpha() else "", _STOP)
            client.set_velocity(forward * speed, left * speed, up * speed, turn * turn_rate)
    finally:
        client.session.interrupted = False  # the stop needs the session to spin again
        client.set_velocity()
