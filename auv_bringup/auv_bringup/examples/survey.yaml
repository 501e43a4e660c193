# Two survey lanes with a dive between them, then a look at one spot. Metres, east-north-up.
inertial_frame_id: world
waypoints:
  - point: [5, 0, -10]
  - point: [35, 0, -10]
  - point: [35, 10, -14]
  - point: [5, 10, -14]
  - point: [5, 20, -18]
  - point: [25, 20, -18]
    max_forward_speed: 0.5
    heading: 0.785
    use_fixed_heading: true
    dwell: 10
