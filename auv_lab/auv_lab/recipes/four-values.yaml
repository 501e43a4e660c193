# From nothing but the goal's offset and bearing, unfiltered, as in the smallest state of Sola et al. 2022.
task: goals
protocol: training-goals
features: [paper_goal_ahead]
senses: raw
privileged: all
rewards: {track: 0}
actor: [64, 64]
critic: [128, 128]
vehicles: 512
batch: 512
n_step: 5
horizon: 4
