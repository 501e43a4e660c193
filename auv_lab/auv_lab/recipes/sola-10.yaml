# Without the velocities either.
base: sola-23
features: [paper_yaw_error, paper_goal_error, paper_last_action]
