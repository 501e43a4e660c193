# SAC for a vessel in random ports.
task: port
protocol: paper
features: [goal_ahead, way, nearness]
privileged: none
actor: [128, 128]
critic: [192, 192]
vehicles: 256
updates_per_step: 2
batch: 512
replay: 500000
n_step: 3
discount: 0.98
learning_rate: 0.002
decay_updates: 8000
tau: 0.03
curve_every: 2000
