"""The error that tells a user what is wrong with their input."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the place and the cause."""


@contextmanager
def error_context(name: object) -> Iterator[None]:
    """Put `name` in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
