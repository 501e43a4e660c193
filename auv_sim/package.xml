<?xml version="1.0"?>
<package format="3">
  <name>auv_sim</name>
  <version>0.2.0</version>
  <description>Built-in and Gazebo plants, the waypoint task and the simulator node.</description>
  <maintainer email="maintainers@example.org">The AUV stack maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>auv_core</exec_depend>
  <exec_depend>auv_interfaces</exec_depend>
  <exec_depend>auv_runtime</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-gymnasium-pip</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-platformdirs</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
