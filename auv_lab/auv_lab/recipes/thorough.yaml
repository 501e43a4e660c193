# The shipped policies' recipe. It goes on improving for half an hour.
actor: [192, 192]
critic: [256, 256]
vehicles: 2048
batch: 1536
replay: 1000000
n_step: 2
learning_rate: 0.003
decay_updates: 4000
tau: 0.04
final_entropy: -0.6
