# A good policy within seconds.
actor: [64, 64]
critic: [128, 128]
vehicles: 256
batch: 256
n_step: 3
horizon: 2.5
learning_rate: 0.004
decay_updates: 2000
tau: 0.05
