# A new vessel in each episode, from far lighter and livelier than the port vessel to far more sluggish.
mass: [2000, 3500000]
turn_rate: [7, 2800]
