# Sola et al. 2022 with the goal box of the paper's text, which reaches both depth limits.
scaled: true
goal_y: [0, 20]
goal_z: [-60, -1]
