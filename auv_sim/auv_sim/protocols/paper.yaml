# Sola et al. 2022, as their published code has it. Every other key keeps its default.
scaled: true
