"""The `auv` command."""

import os
import sys
from itertools import zip_longest

import typer

from auv_bringup.commands import bench, commissioning, flying, inspecting, lab, launching, operating, piloting, training
from auv_core.errors import InputError

# For each optional module, the extra that installs it.
_EXTRAS = {
    "torch": "train",
    "onnx": "train",
    "safetensors": "train",
    "stable_baselines3": "bench",
    "sbx": "bench",
    "ray": "ray",
}

app = typer.Typer(
    help="Fly an AUV through waypoints with a SAC policy or a PID, on ROS 2.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _commands in (flying, inspecting, operating, piloting, commissioning, training, lab, bench, launching):
    app.add_typer(_commands.app)


def main() -> None:
    _set_environment()
    words = sys.argv[1:]
    ros_start = words.index("--ros-args") if "--ros-args" in words else len(words)
    try:
        from auv_runtime.ros import transport  # importing auv_runtime refuses a ROS that is too old

        transport.declare_new_process()
        app(_with_ray_address(words[:ros_start]), prog_name="auv", obj=words[ros_start:])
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


def _set_environment() -> None:
    """numpy and rclpy read these as they start, so neither may be imported before a command runs."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are tiny, and idle threads spin
    os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "[{severity}] {name}: {message}")
    os.environ["RCUTILS_LOGGING_USE_STDOUT"] = "0"  # stdout is for results


def _with_ray_address(words: list[str]) -> list[str]:
    """Turn a bare `--ray` into `--ray=local`, because typer has no option whose value may be left out."""
    completed = []
    for word, next_word in zip_longest(words, words[1:], fillvalue=""):
        address_follows = ":" in next_word or next_word in ("auto", "local")
        completed.append("--ray=local" if word == "--ray" and not address_follows else word)
    return completed
