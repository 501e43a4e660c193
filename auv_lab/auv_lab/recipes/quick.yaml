# A good policy within seconds.
actor: [64, 64]
critic: [128, 128]
vehicles: 256
batch: 256
replay: 200000
n_step: 3
learning_rate: 0.004
decay_updates: 2000
tau: 0.05
