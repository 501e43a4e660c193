<?xml version="1.0"?>
<package format="3">
  <name>auv_lab</name>
  <version>0.2.0</version>
  <description>Training, export, evaluation, sweeps and reports.</description>
  <maintainer email="maintainers@example.org">The AUV stack maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- From pip: mcap, mcap-ros2-support and zstandard (requirements/sim.txt); to train, requirements/train.txt. -->
  <exec_depend>auv_core</exec_depend>
  <exec_depend>auv_pid_baseline</exec_depend>
  <exec_depend>auv_sac_controller</exec_depend>
  <exec_depend>auv_sim</exec_depend>
  <exec_depend>python3-gymnasium-pip</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
