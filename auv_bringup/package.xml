<?xml version="1.0"?>
<package format="3">
  <name>auv_bringup</name>
  <version>0.2.0</version>
  <description>The auv command, launch files and benchmarks of the running stack.</description>
  <maintainer email="maintainers@example.org">The AUV stack maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Optional, so that a vehicle can do without: auv_sim, auv_lab, ros_gz_bridge and rviz2. -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>auv_core</exec_depend>
  <exec_depend>auv_interfaces</exec_depend>
  <exec_depend>auv_pid_baseline</exec_depend>
  <exec_depend>auv_runtime</exec_depend>
  <exec_depend>auv_sac_controller</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-typer</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
