"""`auv jog`: drives the vehicle from the keyboard.

A terminal does not tell when a key is let go. So each key sends one command, the key's repeat keeps the vehicle going,
and the stack stops it half a second after the last.
"""

from collections.abc import Iterable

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


def jog(client: Client, keys: Iterable[str], speed: float, turn_rate: float) -> None:
    """Each of `keys` is what one read of the terminal gave, so only its last character counts."""
    client.set_velocity()  # this connects, so that the first key is not kept waiting
    try:
        for key in keys:
            forward, left, up, turn = _DIRECTIONS.get(key[-1:].lower() if key.isalpha() else "", _STOP)
            client.set_velocity(forward * speed, left * speed, up * speed, turn * turn_rate)
    finally:
        client.set_velocity()
