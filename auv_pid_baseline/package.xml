<?xml version="1.0"?>
<package format="3">
  <name>auv_pid_baseline</name>
  <version>0.2.0</version>
  <description>PID laws with thrust allocation, and their lifecycle node.</description>
  <maintainer email="maintainers@example.org">The AUV stack maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>auv_core</exec_depend>
  <exec_depend>auv_runtime</exec_depend>
  <exec_depend>python3-numpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
