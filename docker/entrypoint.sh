#!/bin/bash
# Sources ROS 2 if the base image has it, then runs `./run ARGS`. Also installed as `auv`.
for setup in /opt/ros/*/setup.bash; do
  [[ -e $setup ]] && source "$setup"
done
exec /opt/auv/run "$@"
