# RexROV 2. Figures from uuvsimulator/rexrov2 (Apache-2.0), which credits Berg 2012.
format: 1
name: rexrov2
frame: flu
size: [2.6, 1.5, 1.6]
mass: 1862.87
inertia:
  - [525.39, 1.44, 33.41]
  - [1.44, 794.20, 2.6]
  - [33.41, 2.6, 691.23]
volume: 1.83826
center_of_buoyancy: [0, 0, 0.3]
water_density: 1028
added_mass:  # the source gives this with z down; here it is with z up
  - [779.79, 6.8773, 103.32, 8.5426, 165.54, 7.8033]
  - [6.8773, 1222, 51.29, -409.44, -5.8488, 62.726]
  - [103.32, 51.29, 3659.9, -6.1112, -386.42, 10.774]
  - [8.5426, -409.44, -6.1112, 534.9, 10.027, -21.019]
  - [165.54, -5.8488, -386.42, 10.027, 842.69, -1.1162]
  - [7.8033, 62.726, 10.774, -21.019, -1.1162, 224.32]
linear_damping: [74.82, 69.48, 728.4, 268.8, 309.77, 105]
quadratic_damping: [748.22, 992.53, 1821.01, 672, 774.44, 523.27]
max_depth: 1000
thruster_model:
  max_thrust: 1540
  rotor_constant: 0.026546960744430276
  time_constant: 0.05
thrusters:
  - {position: [0.4878, 0, 0.2373], rpy_deg: [0, 0, 90]}
  - {position: [-0.8217, 0, 0.589], rpy_deg: [0, -75, 0]}
  - {position: [0.8654, -0.5322, 0.5332], rpy_deg: [0, -67.5, 90]}
  - {position: [0.8654, 0.5322, 0.5332], rpy_deg: [0, 67.5, 90]}
  - {position: [-0.7076, 0.5129, 0.2404], rpy_deg: [0, 0, 25]}
  - {position: [-0.7076, -0.5129, 0.2404], rpy_deg: [0, 0, -25]}
