"""Reading and writing files: bytes, text and validated YAML."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
import pydantic

from auv_core.errors import InputError, error_context
from auv_core.io.documents import parse_yaml
from auv_core.io.foreign import refuse_foreign_format

MAX_QUOTED_LENGTH = 40  # characters of a bad value that an error message repeats, so that it stays one line

_MEBIBYTE = 1 << 20
MAX_FILE_SIZE = 64 * _MEBIBYTE  # a file is read whole, so a wrong path must not be able to fill the memory
# A vehicle, a thrust curve, a protocol or a recipe has a few kilobytes and a few hundred values.
_MAX_SMALL_FILE_SIZE = _MEBIBYTE
_MAX_SMALL_FILE_VALUES = 50_000
_MAX_PROBLEMS = 20  # that one message lists; enough for every key of a vehicle file
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

# Plainer words for some of pydantic's types of error.
_UNKNOWN_KEY = "extra_forbidden"
_CAUSES = {_UNKNOWN_KEY: "unknown key", "missing": "missing", "model_type": "should be a mapping of keys to values"}

Model = TypeVar("Model", bound=pydantic.BaseModel)


class StrictModel(pydantic.BaseModel):
    """A part of a file, in which a misspelt key or a non-finite number is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


def read_bytes(path: Path, max_size: int = MAX_FILE_SIZE) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_size + 1)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})") from None
    if len(data) > max_size:
        raise InputError(f"is larger than the limit of {max_size // _MEBIBYTE} MiB")
    return data


def write_atomically(path: Path, data: bytes) -> None:
    """An interruption leaves the old file or the new one, never a part."""
    draft = path.with_name(f"{path.name}.partial")
    draft.write_bytes(data)
    draft.replace(path)


def read_text(path: Path, max_size: int = _MAX_SMALL_FILE_SIZE) -> str:
    """In whichever of the usual encodings fits, preferring UTF-8."""
    data = read_bytes(path, max_size)
    refuse_foreign_format(path, data)
    # With no threshold it keeps every decoding, however little it looks like prose.
    decodings = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    best = min(decodings, key=lambda decoding: "utf_8" not in decoding.could_be_from_charset, default=None)
    if best is None or "\0" in str(best):
        raise InputError("is not a text file")
    text = str(best).replace("\N{NO-BREAK SPACE}", " ")  # as text copied from a web page has
    if not text.strip():
        raise InputError("is empty")
    return text


def read_yaml(path: Path) -> Any:
    """The data of a small file, such as a vehicle's."""
    return parse_small_yaml(read_text(path))


def parse_small_yaml(text: str) -> Any:
    return parse_yaml(text, _MAX_SMALL_FILE_VALUES)


def validate(model: type[Model], data: Any, other_problems: Sequence[str] = ()) -> Model:
    """`data` as a `model`, or an error that names every wrong entry, counting from 1.

    `other_problems` are those that the caller has found, so that the user is told of all at once.
    """
    try:
        valid = model.model_validate(data)
    except pydantic.ValidationError as error:
        # A misspelt key is reported both as unknown and as missing. The unknown one shows the user the cause.
        errors = sorted(error.errors(include_url=False), key=lambda details: details["type"] != _UNKNOWN_KEY)
        raise InputError(_listed([*map(_explain, errors), *other_problems])) from None
    if other_problems:
        raise InputError(_listed(other_problems))
    return valid


def _explain(details: Any) -> str:
    keys = (f"entry {key + 1}" if isinstance(key, int) else key[:MAX_QUOTED_LENGTH] for key in details["loc"])
    place = ", ".join(keys)
    cause = _CAUSES.get(details["type"], details["msg"].removeprefix("Value error, "))
    if isinstance(details["input"], str | float | int) and details["type"] != _UNKNOWN_KEY:
        cause += f" (got {str(details['input'])[:MAX_QUOTED_LENGTH]!r})"
    return f"{place}: {cause}" if place else cause


def _listed(problems: Sequence[str]) -> str:
    left_out = len(problems) - _MAX_PROBLEMS
    return "; ".join(problems[:_MAX_PROBLEMS]) + (f"; and {left_out} more" if left_out > 0 else "")


def named_file(name: str | Path, folder: Path, suffix: str) -> Path:
    """The shipped file of that name in `folder`, or else the path `name`."""
    shipped = {path.stem: path for path in sorted(folder.glob(f"*{suffix}"))}
    path = shipped.get(str(name), Path(name).expanduser())
    if not path.exists():
        raise InputError(f"{name}: no such file, and not one of {', '.join(shipped)}")
    return path


def load_named(model: type[Model], name: str | Path, folder: Path) -> Model:
    """The shipped YAML file of that name in `folder`, or the user's, as a `model`."""
    path = named_file(name, folder, ".yaml")
    with error_context(name):
        return validate(model, read_yaml(path))
