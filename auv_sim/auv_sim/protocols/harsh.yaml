# The paper's task, on a vehicle that is not its model and with a current from any side.
scaled: true
current_azimuth: [-3.1416, 3.1416]
mass: [0.8, 1.3]
buoyancy: [-0.03, 0.03]
added_mass: [0.5, 1.5]
drag: [0.5, 1.5]
thrust: [0.7, 1.2]
delay: [0, 0.2]
dropout: [0, 0.2]
navigation: 0.5
