# MuZero on the same task. `actor` is its representation, and `critic` its dynamics and its prediction.
base: port
algorithm: muzero
actor: [192]
critic: [128]
replay: 200000
n_step: 5
