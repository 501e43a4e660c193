# Hold position and heading for two minutes in a steady current from any side.
scaled: true
station: true
duration: 120
current_speed: 0.5
current_azimuth: [-3.1416, 3.1416]
current_elevation: 0
current_period: 1000
