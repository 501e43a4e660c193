# Flies the example mission in real time, then holds station. From this folder:
#   docker compose up                                              the log shows each waypoint
#   docker compose exec sim auv status
#   docker compose exec sim auv set mission max_speed 0.4          a live change
#   docker compose --profile rviz up                               with a window, under X11
name: auv-sim
services:
  sim:
    image: auv-sim
    build:
      context: ..
      dockerfile: docker/sim.Dockerfile
      args:
        BASE: ${BASE:-ros:jazzy-ros-base}
    init: true
    ipc: shareable
    volumes:
      - ./out:/out
    healthcheck:
      test: [CMD, auv, status, --node, supervisor]
      interval: 30s
      start_period: 60s

  rviz:
    profiles: [rviz]
    image: auv-sim
    pull_policy: never  # the service above builds it
    command: [exec, rviz2, -d, /opt/auv/auv_bringup/config/auv.rviz]
    network_mode: service:sim
    ipc: service:sim
    environment:
      DISPLAY: ${DISPLAY:-:0}
    volumes:
      - /tmp/.X11-unix:/tmp/.X11-unix:ro
