<?xml version="1.0"?>
<package format="3">
  <name>auv_runtime</name>
  <version>0.2.0</version>
  <description>The controller lifecycle base, supervisor, mission server, thruster driver and recorder.</description>
  <maintainer email="maintainers@example.org">The AUV stack maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- From pip: mcap. See requirements/onboard.txt. -->
  <exec_depend>auv_core</exec_depend>
  <exec_depend>auv_interfaces</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
