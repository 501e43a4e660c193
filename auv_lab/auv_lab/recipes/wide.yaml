# As thorough, for a vehicle whose drag may be far less than its file says.
protocol: training-wide
rewards: {overspeed: 2}
