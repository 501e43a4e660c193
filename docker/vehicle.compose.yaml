# The stack on a vehicle, each node in a container of its own. It starts disarmed. From this folder:
#   AUV_VEHICLE=bluerov2-heavy AUV_DOMAIN_ID=42 docker compose -f vehicle.compose.yaml up -d
# Your own vehicle and policy files go in ./config, which the nodes see as /config.
name: auv

x-node: &node
  image: auv-onboard
  pull_policy: never  # the supervisor's service builds it, once for all
  restart: unless-stopped
  init: true
  network_mode: host
  environment:
    AUV_VEHICLE: ${AUV_VEHICLE:?set AUV_VEHICLE to a shipped name or to /config/FILE}
    # Never the host's own ROS_DOMAIN_ID by default: Humble nodes can crash as soon as a Jazzy node joins their domain.
    ROS_DOMAIN_ID: ${AUV_DOMAIN_ID:?set AUV_DOMAIN_ID to a ROS domain that has no Humble nodes}
    # Shared memory does not cross containers or users, and fails without a word.
    FASTDDS_BUILTIN_TRANSPORTS: UDPv4
  entrypoint: [sh, -c, 'exec auv node "$$0" --ros-args --params-file /config/parameters.yaml -p "vehicle:=$$AUV_VEHICLE"']
  volumes:
    - ./config:/config:ro
    - state:/home/auv/.ros  # the emergency stop and live changes
    - recordings:/home/auv/recordings

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 30s

services:
  supervisor:
    <<: *node
    build:
      context: ..
      dockerfile: docker/onboard.Dockerfile
      args:
        BASE: ${BASE:-ros:jazzy-ros-core}
    pull_policy: missing
    command: [supervisor]
    healthcheck: {<<: *health, test: [CMD, auv, status, --node, supervisor]}
  thruster_driver:
    <<: *node
    command: [thruster_driver]
    healthcheck: {<<: *health, test: [CMD, auv, status, --node, thruster_driver]}
  mission:
    <<: *node
    command: [mission]
    healthcheck: {<<: *health, test: [CMD, auv, status, --node, mission]}
  pid_controller:
    <<: *node
    command: [pid_controller]
    healthcheck: {<<: *health, test: [CMD, auv, status, --node, pid_controller]}
  sac_controller:
    <<: *node
    command: [sac_controller]
    healthcheck: {<<: *health, test: [CMD, auv, status, --node, sac_controller]}
  recorder:
    <<: *node
    command: [recorder]
    healthcheck: {<<: *health, test: [CMD, auv, status, --node, recorder]}

volumes:
  state:
  recordings:
