"""Reading and writing files: bytes, text and validated YAML."""

import gc
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
import pydantic
import yaml

from auv_core.errors import InputError, error_context

MAX_QUOTED_LENGTH = 40  # characters of a bad value that an error message repeats, so that it stays one line

_MEBIBYTE = 1 << 20
_MAX_FILE_SIZE = 64 * _MEBIBYTE  # a file is read whole, so a wrong path must not be able to fill the memory
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

# Plainer words for some of pydantic's types of error.
_UNKNOWN_KEY = "extra_forbidden"
_CAUSES = {_UNKNOWN_KEY: "unknown key", "missing": "missing", "model_type": "should be a mapping of keys to values"}

Model = TypeVar("Model", bound=pydantic.BaseModel)


class StrictModel(pydantic.BaseModel):
    """A part of a file, in which a misspelt key or a non-finite number is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_SIZE + 1)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})") from None
    if len(data) > _MAX_FILE_SIZE:
        raise InputError(f"is larger than the limit of {_MAX_FILE_SIZE // _MEBIBYTE} MiB")
    return data


def write_atomically(path: Path, data: bytes) -> None:
    """An interruption leaves the old file or the new one, never a part."""
    draft = path.with_name(f"{path.name}.partial")
    draft.write_bytes(data)
    draft.replace(path)


def read_text(path: Path) -> str:
    """In whichever of the usual encodings fits, preferring UTF-8."""
    # A threshold of 1 keeps every decoding, however little it looks like prose.
    decodings = charset_normalizer.from_bytes(read_bytes(path), cp_isolation=_ENCODINGS, threshold=1)
    best = min(decodings, key=lambda decoding: "utf_8" not in decoding.could_be_from_charset, default=None)
    if best is None or "\0" in str(best):
        raise InputError("is not a text file")
    text = str(best)
    if not text.strip():
        raise InputError("is empty")
    return text


class _Loader(yaml.CBaseLoader):
    """Makes keys lower case, and leaves values as text for pydantic to convert.

    YAML's own rules would read `1e3` as text and `010` as eight.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            key = str(key_node.value).lower()
            if key in mapping:
                raise InputError(f"line {key_node.start_mark.line + 1}: '{key}' is given twice")
            mapping[key] = self.construct_object(value_node)
        return mapping


def parse_yaml(text: str) -> Any:
    gc.disable()  # garbage collection would double the time that a long mission takes to parse
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"line {line}: not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"not valid YAML ({str(error).splitlines()[0]})") from None
    finally:
        gc.enable()


def validate(model: type[Model], data: Any) -> Model:
    """`data` as a `model`, or an error that names the first wrong entry, counting from 1."""
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as error:
        raise InputError(_explain(error)) from None


def _explain(error: pydantic.ValidationError) -> str:
    # A misspelt key is reported both as unknown and as missing. The unknown one shows the user the cause.
    first = min(error.errors(), key=lambda details: details["type"] != _UNKNOWN_KEY)
    place = ", ".join(f"entry {key + 1}" if isinstance(key, int) else key for key in first["loc"])
    cause = _CAUSES.get(first["type"], first["msg"].removeprefix("Value error, "))
    if isinstance(first["input"], str | float | int) and first["type"] != _UNKNOWN_KEY:
        cause += f" (got {str(first['input'])[:MAX_QUOTED_LENGTH]!r})"
    return f"{place}: {cause}" if place else cause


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
        return validate(model, parse_yaml(read_text(path)))
