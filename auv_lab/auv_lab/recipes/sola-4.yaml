# Without the last action either.
base: sola-23
features: [paper_yaw_error, paper_goal_error]
