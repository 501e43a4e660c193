# The defaults. It goes on improving for a quarter of an hour.
protocol: training
