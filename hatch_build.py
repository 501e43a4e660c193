"""Builds the one wheel: dependencies from requirements/, and auv_interfaces through CMake."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


def requirements(*names: str) -> list[str]:
    folder = Path(__file__).parent / "requirements"
    lines = [line for name in names for line in (folder / f"{name}.txt").read_text().splitlines()]
    return [line for line in lines if line and not line.startswith("#")]


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["dependencies"] = requirements("onboard", "sim", "ros")
        metadata["optional-dependencies"] = {name: requirements(name) for name in ("train", "bench", "ray")}


class Interfaces(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        return requirements("ros", "ros-build")

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="auv_interfaces"))
        build, prefix = self._scratch / "build", self._scratch / "prefix"
        spec = find_spec("rosidl_adapter")
        if spec is None or spec.origin is None:
            raise RuntimeError("ROS 2 is needed to build: source it, or install requirements/ros*.txt")
        ros = str(Path(spec.origin).resolve().parents[4])
        prefixes = os.pathsep.join(filter(None, [ros, os.environ.get("AMENT_PREFIX_PATH")]))
        environment = os.environ | {"AMENT_PREFIX_PATH": prefixes, "CMAKE_PREFIX_PATH": prefixes}
        options = {
            "BUILD_TESTING": "OFF",
            "CMAKE_BUILD_TYPE": "MinSizeRel",
            "CMAKE_INSTALL_PREFIX": prefix,
            "CMAKE_INSTALL_RPATH": "$ORIGIN;$ORIGIN/../../..",
            "Python3_EXECUTABLE": sys.executable,
        }
        configure = ["-S", f"{self.root}/auv_interfaces", "-B", str(build), "-Wno-dev"]
        configure += [f"-D{key}={value}" for key, value in options.items()]
        compile_ = ["--build", str(build), "--target", "install", "--parallel", str(os.cpu_count())]
        for arguments in (configure, compile_):
            subprocess.run(["cmake", *arguments], env=environment, check=True)

        (package,) = prefix.glob("**/*-packages/auv_interfaces")
        included = "force_include_editable" if version == "editable" else "force_include"
        build_data[included][str(package)] = "auv_interfaces"
        for path in [*prefix.glob("lib/*.so"), *prefix.glob("share/ament_index/*/*/*")]:
            build_data["shared_data"][str(path)] = str(path.relative_to(prefix))
        for kind in ("msg", "srv", "action"):
            build_data["shared_data"][str(prefix / "share/auv_interfaces" / kind)] = f"share/auv_interfaces/{kind}"
        # With these, `ros2 launch auv_bringup` finds the launch files in an environment made by pip.
        share = {"launch": "auv_bringup/launch", "config": "auv_bringup/config"}
        share["resource/auv_bringup"] = "ament_index/resource_index/packages/auv_bringup"
        build_data["shared_data"].update({f"auv_bringup/{own}": f"share/{there}" for own, there in share.items()})
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._scratch)
