# The vessel as its file has it, in random ports. Every other key keeps its default.
duration: 200
