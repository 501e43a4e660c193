# The vessel of Lesy, Anwar and Mercelis. The mass and the turn rate are theirs; they publish none of the rest.
format: 1
kind: vessel
name: port-vessel
mass: 175000
turn_rate: 70       # mrad/s^2 at full rudder
max_thrust: 70000   # ahead and astern
radius: 5           # of the disc that stands for the hull
rays: 45
range: 150
