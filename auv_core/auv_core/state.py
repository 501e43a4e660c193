"""The layout of a state row and of an estimate row."""

# A state row: position in the world, attitude, and the body's velocity over the ground.
POSITION, ATTITUDE, VELOCITY, RATE = 0, 3, 7, 10
STATE_SIZE = 13

MAX_COORDINATE = 2e7  # m; UTM northings stay under it

# An estimate row is a state row, then the unexplained acceleration in the body frame.
DISTURBANCE = STATE_SIZE
ESTIMATE_SIZE = STATE_SIZE + 6
