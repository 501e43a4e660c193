# Without the position, the angles and the pitch error.
base: sola-23
features: [paper_velocity, paper_rate, paper_yaw_error, paper_goal_error, paper_last_action]
