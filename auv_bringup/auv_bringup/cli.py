"""The `auv` command."""

import os
import sys

import typer

from auv_bringup.commands import bench, flying, inspecting, lab, operating, training

app = typer.Typer(
    help="Fly an AUV through waypoints with a SAC policy or a PID, on ROS 2.",
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None,
)  # fmt: skip
for _commands in (flying, inspecting, operating, training, lab, bench):
    app.add_typer(_commands.app)

_EXTRAS = {
    "torch": "train",
    "onnx": "train",
    "safetensors": "train",
    "stable_baselines3": "bench",
    "sbx": "bench",
    "ray": "ray",
}


def _with_ray_address(words: list[str]) -> list[str]:
    """typer has no option whose value may be left out."""
    return [
        "--ray=local" if word == "--ray" and ":" not in after and after not in ("auto", "local") else word
        for word, after in zip(words, [*words[1:], ""], strict=False)
    ]


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are tiny, and idle threads spin
    os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "[{severity}] {name}: {message}")
    os.environ["RCUTILS_LOGGING_USE_STDOUT"] = "0"  # stdout is for results
    from auv_core.errors import InputError

    words = sys.argv[1:]
    split = words.index("--ros-args") if "--ros-args" in words else len(words)
    try:
        app(_with_ray_address(words[:split]), prog_name="auv", obj=words[split:])
    except InputError as error:
        sys.exit(f"auv: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"auv: {error.filename}: {error.strerror}")
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        sys.exit(f"auv: this needs {error.name}; in a clone, run: pip install '.[{_EXTRAS[error.name]}]'")
