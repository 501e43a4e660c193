# The stack with the built-in simulator, Gazebo Harmonic, ros_gz and RViz.
# On a Debian or Ubuntu base with no ROS, it takes the ROS wheels and has only the built-in simulator.
ARG BASE=ros:jazzy-ros-base
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        build-essential ca-certificates python3-dev python3-venv \
        ${ROS_DISTRO:+ros-$ROS_DISTRO-ros-gz ros-$ROS_DISTRO-rviz2} \
    && rm -rf /var/lib/apt/lists/*

ENV AUV_VENV=/opt/auv/.venv AUV_PARTS=sim
COPY . /opt/auv
RUN ln -s /opt/auv/docker/entrypoint.sh /usr/local/bin/auv \
    && PIP_NO_CACHE_DIR=1 auv check bluerov2-heavy \
    && install -d -m 1777 /out

ENV HOME=/tmp
WORKDIR /out
ENTRYPOINT ["auv"]
CMD ["up", "--mission", "example", "--record", "/out"]
