# An invented hovering AUV, to start your own vehicle file from. docs/vehicles.md explains each key.
# With no thruster off the long axis vertically, it cannot roll itself: buoyancy keeps it upright.
format: 1
name: hover-auv
frame: flu
size: [1.5, 0.6, 0.45]
mass: 85
inertia: [2.6, 14, 15]
volume: 0.0835
center_of_buoyancy: [0, 0, 0.06]
water_density: 1025
added_mass: [14, 60, 75, 0.8, 9, 8]
linear_damping: [6, 15, 18, 1.5, 5, 4]
quadratic_damping: [55, 190, 260, 2, 28, 22]
max_depth: 200
thruster_model:
  max_thrust: 90
  max_reverse: 70
  time_constant: 0.1
thrusters:
  - {position: [-0.7, 0.25, 0], direction: [1, 0, 0]}
  - {position: [-0.7, -0.25, 0], direction: [1, 0, 0]}
  - {position: [0.05, 0, 0], direction: [0, 1, 0]}
  - {position: [0.5, 0, 0], direction: [0, 0, 1]}
  - {position: [-0.5, 0, 0], direction: [0, 0, 1]}
