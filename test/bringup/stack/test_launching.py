"""The bridge's configuration, the launch files and the Compose files, held against the nodes."""

import ast
import os
import signal
import subprocess
import sys
import uuid
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
import yaml

from auv_bringup.stack.composition import Stack
from auv_bringup.stack.launch_run import Launch
from auv_core.errors import InputError
from auv_core.guidance.route import Waypoint
from auv_runtime.client import connect
from auv_sim.gazebo import world_files
from support.files import ROOT


@pytest.mark.parametrize("vehicle", ["rexrov2", "bluerov2-heavy"])
def test_the_bridge_joins_the_worlds_topics_to_the_nodes(composed, tmp_path, vehicle):
    rig = composed("pid", vehicle)
    namespace = rig.client.get_namespace()
    paths = world_files.write_files(tmp_path, Stack(vehicle, "pid").vehicle, [namespace])
    world, bridge = ElementTree.parse(paths[0]).find("world"), yaml.safe_load(paths[1].read_text())

    # The topics that Gazebo's systems derive from their SDF.
    (model,) = (model for model in world.iter("model") if model.find("plugin") is not None)
    offered = {f"/world/{world.get('name')}/clock": "GZ_TO_ROS"}
    for plugin in model.iter("plugin"):
        system, model_name = plugin.get("name").rpartition(":")[2], plugin.findtext("namespace")
        if system == "Thruster":
            assert model.find(f"joint[@name='{plugin.findtext('joint_name')}']") is not None
            offered[f"/model/{model_name}/joint/{plugin.findtext('joint_name')}/cmd_thrust"] = "ROS_TO_GZ"
        elif system == "OdometryPublisher":
            offered[f"/model/{model.get('name')}/odometry"] = "GZ_TO_ROS"
        elif not model_name.endswith("_still"):
            offered[f"/model/{model_name}/ocean_current"] = "ROS_TO_GZ"
    assert {entry["gz_topic_name"]: entry["direction"] for entry in bridge} == offered

    driver = dict(rig.client.get_publisher_names_and_types_by_node("thruster_driver", namespace))
    subscriptions = dict(rig.client.get_subscriber_names_and_types_by_node("supervisor", namespace))
    expected = {name: types for name, types in driver.items() if name.endswith("/thrust")}
    expected |= {f"{namespace}/odom": subscriptions[f"{namespace}/odom"], "/clock": subscriptions[f"{namespace}/clock"]}
    expected[f"{namespace}/current"] = ["geometry_msgs/msg/Vector3"]
    assert {entry["ros_topic_name"]: [entry["ros_type_name"]] for entry in bridge} == expected


def test_the_vehicles_compose_file_runs_every_node_with_restart_and_a_health_check():
    services = yaml.safe_load((ROOT / "docker/vehicle.compose.yaml").read_text())["services"]
    assert set(services) == set(Stack("rexrov2", "pid", "none", {"recording": "here"}).nodes)
    for name, service in services.items():
        assert service["command"] == [name]
        assert service["healthcheck"]["test"][-1] == name
        assert service["restart"] == "unless-stopped"


@pytest.mark.parametrize("file", ["compose.yaml", "vehicle.compose.yaml"])
def test_one_service_builds_the_image_and_the_others_do_not_pull_it(file):
    services = yaml.safe_load((ROOT / "docker" / file).read_text())["services"].values()
    (builder,) = (service for service in services if "build" in service)
    for service in services:
        assert service["image"] == builder["image"]
        assert (service.get("pull_policy") == "never") == (service is not builder)


def test_the_vehicles_containers_join_only_a_domain_that_was_chosen_for_them():
    for service in yaml.safe_load((ROOT / "docker/vehicle.compose.yaml").read_text())["services"].values():
        assert service["environment"]["ROS_DOMAIN_ID"].startswith("${AUV_DOMAIN_ID:?")


def imported_modules(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    return modules | {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}


def test_the_launch_files_need_only_ros_and_the_standard_library(tmp_path):
    """`ros2 launch` runs them under the system's Python, which has none of the libraries that pip installed."""
    files = [*ROOT.glob("auv_bringup/launch/*.py"), ROOT / "auv_bringup/auv_bringup/stack/launching.py"]
    modules = set().union(*map(imported_modules, files)) - {"auv_bringup.stack.launching"}
    modules = {name for name in modules if name.split(".")[0] not in ("launch", "launch_ros")}
    assert "auv_bringup.stack.launch_run" in modules
    (tmp_path / "ament_index_python").symlink_to(find_spec("ament_index_python").submodule_search_locations[0])
    paths = f"{ROOT}/auv_bringup:{ROOT}/auv_core:{tmp_path}"
    without_site_packages = [sys.executable, "-S", "-c", f"import {', '.join(modules)}"]
    subprocess.run(without_site_packages, env=os.environ | {"PYTHONPATH": paths}, check=True)


def launch_with(folder, simulated, **values):
    names = ["vehicle", "controller", "policy", "namespace", "record", "arm", "plant"]
    return Launch(dict.fromkeys(names, "") | values, folder, simulated)


def test_a_launch_on_a_vehicle_starts_disarmed_with_no_part_of_a_simulation(tmp_path):
    plan = launch_with(tmp_path, False, vehicle="bluerov2-heavy", controller="pid", record="my data").plan("none")
    assert plan.nodes == Stack("bluerov2-heavy", "pid", "none", {"recording": "my data"}).nodes
    assert plan.parameters["arm"] is False and plan.parameters["recording"] == "my data"
    assert not plan.parameters.keys() & {"use_sim_time", "state_folder"}


def test_a_launch_in_gazebo_keeps_its_state_apart_and_simulates_the_plant(tmp_path):
    values = {"vehicle": "bluerov2-heavy", "controller": "sac", "plant": "bluerov2-heavy-light"}
    launch = launch_with(tmp_path, True, **values, namespace="a, b", arm="True")
    plan = launch.plan("none")
    assert "viewer" in plan.nodes and "simulator" not in plan.nodes
    assert (
        plan.parameters.items() >= (values | {"arm": True, "use_sim_time": True, "state_folder": str(tmp_path)}).items()
    )
    expected = world_files.write_files(tmp_path / "expected", Stack(values["plant"], "pid").vehicle, ["a", "b"])
    assert [Path(path).read_text() for path in launch.write_gazebo_files()] == [path.read_text() for path in expected]


def test_a_launch_names_a_bad_vehicle(tmp_path):
    with pytest.raises(InputError, match=r"none\.yaml"):
        launch_with(tmp_path, False, vehicle="none.yaml", controller="pid").plan("none")


@pytest.mark.realtime
@pytest.mark.skipif(not find_spec("launch_ros"), reason="launch_ros is not installed; it comes only with a full ROS 2")
def test_two_simulated_vehicles_fly_side_by_side_and_a_killed_node_respawns():
    namespaces = [f"t{uuid.uuid4().hex[:8]}" for _ in range(2)]
    code = "import sys; from ros2launch.api import launch_a_launch_file as go\n"
    code += "go(launch_file_path=sys.argv[1], launch_file_arguments=sys.argv[2:])"
    words = [
        ROOT / "auv_bringup/launch/sim.launch.py",
        f"namespace:={','.join(namespaces)}",
        "arm:=true",
        "controller:=pid",
    ]
    with subprocess.Popen([sys.executable, "-c", code, *words], start_new_session=True) as launch:
        try:
            for namespace in namespaces:
                with connect(namespace) as client:
                    client.wait(lambda: client.status and client.status.armed, "arming", timeout=60)
                    client.write_parameters("sac_controller", filter_bandwidth=1.5)
                    (victim,) = (
                        p
                        for p in psutil.Process(launch.pid).children()
                        if {"sac_controller", f"__ns:=/{namespace}"} <= set(p.cmdline())
                    )
                    victim.kill()
                    _, result = client.follow_waypoints([Waypoint((5.0, 0.0, -20.0))])
                    client.wait(result.done, "the mission", timeout=60)
                    assert result.result().result.reached == 1
                with connect(namespace) as client:
                    assert client.read_parameters("sac_controller")["filter_bandwidth"] == 1.5
        finally:
            os.killpg(launch.pid, signal.SIGINT)
