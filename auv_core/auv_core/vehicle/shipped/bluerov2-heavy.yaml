# BlueROV2 Heavy. Figures from von Benzon et al. 2022 (JMSE 10, 1898) as given by
# ViktorNfa/bluerov2_dynamics (MIT), and Blue Robotics' bench data for the T200 at 16 V.
format: 1
name: bluerov2-heavy
frame: frd
size: [0.46, 0.58, 0.25]
mass: 13.5
inertia: [0.26, 0.23, 0.37]
volume: 0.0134
center_of_buoyancy: [0, 0, -0.01]
water_density: 1000
added_mass: [6.36, 7.12, 18.68, 0.189, 0.135, 0.222]
linear_damping: [13.7, 0, 33, 0, 0.8, 0]
quadratic_damping: [141, 217, 190, 1.19, 0.47, 1.5]
max_depth: 100
thruster_model:
  rotor_constant: 0.00038
  time_constant: 0.05
  dead_band: 0.4
thruster_curve:
  pwm: [1100, 1200, 1300, 1400, 1472, 1528, 1600, 1700, 1800, 1900]
  thrust: [-39.9, -26.6, -14.1, -4.7, 0, 0, 5.9, 17.9, 33.5, 51.4]
  power: [389, 191, 70, 11, 0, 0, 13, 73, 191, 381]
thrusters:
  - {position: [0.156, 0.111, 0.085], direction: [0.707, -0.707, 0]}
  - {position: [0.156, -0.111, 0.085], direction: [0.707, 0.707, 0]}
  - {position: [-0.156, 0.111, 0.085], direction: [-0.707, -0.707, 0]}
  - {position: [-0.156, -0.111, 0.085], direction: [-0.707, 0.707, 0]}
  - {position: [0.12, 0.218, 0], direction: [0, 0, -1]}
  - {position: [0.12, -0.218, 0], direction: [0, 0, -1]}
  - {position: [-0.12, 0.218, 0], direction: [0, 0, -1]}
  - {position: [-0.12, -0.218, 0], direction: [0, 0, -1]}
