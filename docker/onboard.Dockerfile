# The on-board nodes alone, for amd64 and arm64: no torch, no simulator, no compiler, not root.
# On amd64, a Debian or Ubuntu base with no ROS also works, and takes the ROS wheels.
ARG BASE=ros:jazzy-ros-core

FROM ${BASE} AS runtime
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3 libpython3-dev \
    && rm -rf /var/lib/apt/lists/*
ENV AUV_VENV=/opt/auv/.venv AUV_PARTS=""

FROM runtime AS build
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        build-essential ca-certificates cmake python3-dev python3-venv
COPY . /opt/auv
RUN PIP_NO_CACHE_DIR=1 /opt/auv/docker/entrypoint.sh exec pip uninstall --yes cmake hatchling \
    && /opt/auv/docker/entrypoint.sh exec python -m compileall -q /opt/auv/auv_* \
    && rm -rf /opt/auv/docs /opt/auv/test /opt/auv/.venv/include

FROM runtime
COPY --from=build /opt/auv /opt/auv
RUN ln -s /opt/auv/docker/entrypoint.sh /usr/local/bin/auv \
    && useradd --create-home --uid 10001 auv \
    && install -d -o auv /home/auv/.ros /home/auv/recordings
USER auv
WORKDIR /home/auv
ENTRYPOINT ["auv"]
CMD ["selfcheck"]
