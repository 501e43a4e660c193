# As port, on a new vessel in each episode. The policy feels how the vessel responds; only the critics are told.
base: port
protocol: randomised
features: [goal_ahead, way, nearness, response]
privileged: truth
vehicles: 512
replay: 1000000
