# An invented 30 kg vehicle of the kind that student teams build: a box frame with eight T200 thrusters.
format: 1
name: small-auv
frame: flu
size: [0.9, 0.6, 0.4]
mass: 30
inertia: [1.3, 2.4, 2.9]
volume: 0.0304
center_of_buoyancy: [0, 0, 0.03]
water_density: 1000
added_mass: [15, 25, 35, 0.6, 1.2, 1.4]
linear_damping: [5, 8, 10, 0.5, 0.8, 0.8]
quadratic_damping: [90, 140, 210, 2, 5, 5]
max_depth: 30
thruster_model:
  time_constant: 0.1
thruster_curve:  # Blue Robotics' bench data at 16 V
  pwm: [1100, 1200, 1300, 1400, 1472, 1528, 1600, 1700, 1800, 1900]
  thrust: [-39.9, -26.6, -14.1, -4.7, 0, 0, 5.9, 17.9, 33.5, 51.4]
  power: [389, 191, 70, 11, 0, 0, 13, 73, 191, 381]
thrusters:
  - {position: [0.35, 0.25, 0], rpy_deg: [0, 0, -45]}
  - {position: [0.35, -0.25, 0], rpy_deg: [0, 0, 45]}
  - {position: [-0.35, 0.25, 0], rpy_deg: [0, 0, 45]}
  - {position: [-0.35, -0.25, 0], rpy_deg: [0, 0, -45]}
  - {position: [0.22, 0.28, 0.05], direction: [0, 0, 1]}
  - {position: [0.22, -0.28, 0.05], direction: [0, 0, 1]}
  - {position: [-0.22, 0.28, 0.05], direction: [0, 0, 1]}
  - {position: [-0.22, -0.28, 0.05], direction: [0, 0, 1]}
