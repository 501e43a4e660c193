# As training, with drag down to a twelfth of the file's.
scaled: true
duration: 25
current_azimuth: [-3.1416, 3.1416]
mass: [0.8, 1.3]
buoyancy: [-0.03, 0.03]
added_mass: [0.5, 1.5]
drag: [0.08, 1.5]
thrust: [0.7, 1.2]
delay: [0, 0.2]
dropout: [0, 0.2]
navigation: 0.5
dead_thruster: 0.2
nominal: 0.3
