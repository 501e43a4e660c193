# For a vehicle that knows only its position and its heading.
base: thorough
senses: compass
privileged: all
actor: [128, 128]
critic: [192, 192]
vehicles: 1024
batch: 768
