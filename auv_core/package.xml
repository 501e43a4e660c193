<?xml version="1.0"?>
<package format="3">
  <name>auv_core</name>
  <version>0.2.0</version>
  <description>Vehicle description, state filter, guidance, allocation and supervision, with no ROS.</description>
  <maintainer email="maintainers@example.org">The AUV stack maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- From pip: charset-normalizer, and pydantic 2 where the system has 1. See requirements/onboard.txt. -->
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-pymap3d</exec_depend>
  <exec_depend>python3-shapely</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
