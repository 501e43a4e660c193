# The paper's task with one thruster dead, and the controller not told.
scaled: true
dead_thruster: 1
