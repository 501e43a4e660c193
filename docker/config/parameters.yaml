# Parameters of the nodes in vehicle.compose.yaml; docs/parameters.md lists them all.
/**:
  ros__parameters:
    odom_frame: odom
    base_frame: base_link
    controller: pid
    recording: /home/auv/recordings
