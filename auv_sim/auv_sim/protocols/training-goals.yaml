# The paper's goals, flown all the way in, with a current from any side.
scaled: true
duration: 40
goal_radius: 0.3
current_azimuth: [-3.1416, 3.1416]
