# The default networks, which go on improving for half an hour.
rewards: {dawdling: 3, tilt: 26, lean: 3, energy: 3.6}
