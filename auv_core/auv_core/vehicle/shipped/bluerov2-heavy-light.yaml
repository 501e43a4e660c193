# The other published parameter set of the BlueROV2 Heavy, as given by MarineGym (MIT).
# It has an eighth of the surge drag of the shipped one: a plant that the controllers must survive.
format: 1
name: bluerov2-heavy-light
frame: frd
size: [0.46, 0.58, 0.25]
mass: 11.5
inertia: [0.16, 0.16, 0.16]
volume: 0.011702
center_of_buoyancy: [0, 0, -0.02]
water_density: 1000
added_mass: [5.5, 12.7, 14.57, 0.12, 0.12, 0.12]
linear_damping: [4.03, 6.22, 5.18, 0.07, 0.07, 0.07]
quadratic_damping: [18.18, 21.66, 36.99, 1.55, 1.55, 1.55]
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
