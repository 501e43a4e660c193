# The SAC of Sola et al. 2022, with the settings of their published code, on their first state vector.
features: [paper_position, paper_angles, paper_velocity, paper_rate, paper_pitch_error, paper_yaw_error,
           paper_goal_error, paper_last_action]
task: sola
algorithm: value-sac
protocol: paper
senses: raw
privileged: none
period: 0.1
actor: [256, 256]
critic: [256, 256]
vehicles: 1
updates_per_step: 1
batch: 256
replay: 5000000
warm_up: 2000
n_step: 1
discount: 0.99
learning_rate: 0.0003
decay_updates: 1000000000000
tau: 0.005
temperature: 1
curve_every: 100
keep_policies: true
