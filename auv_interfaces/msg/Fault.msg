# The values of every fault code in these messages. docs/safety.md says what each one leads to.

uint16 NONE=0

# From the operator, or the vehicle's own alarms.
uint16 EMERGENCY_STOP=10
uint16 ABORT=11
uint16 DIVE_TIMEOUT=12
uint16 HEARTBEAT_LOST=13

# Navigation.
uint16 ODOMETRY_LOST=20
uint16 NAVIGATION_LOST=21
uint16 TWIST_FRAME_MISMATCH=22

# One controller cannot fly.
uint16 CONTROLLER_NOT_RUNNING=30
uint16 CONTROLLER_NOT_CONFIGURED=31
uint16 CONTROLLER_RESTARTED=32
uint16 CONTROLLER_LATE=33
uint16 CONTROLLER_EXCEPTION=34
uint16 INVALID_COMMAND=35
uint16 INPUT_LOST=36
uint16 POSITION_REQUIRED=37

# One controller flies badly.
uint16 OUTSIDE_ENVELOPE=40
uint16 OSCILLATION=41
uint16 OFF_TRACK=42
uint16 NO_PROGRESS=43

# No controller can fly.
uint16 NO_CONTROLLER=50
uint16 NO_CONTROLLER_TIMEOUT=51
uint16 RESTART_WITHOUT_FALLBACK=52

# Thrusters and their driver.
uint16 DRIVER_NOT_RUNNING=60
uint16 DRIVER_RESTARTED=61
uint16 THRUSTER_DEAD=62
