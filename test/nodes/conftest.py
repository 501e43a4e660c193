from support.apart import apart, processes  # noqa: F401
from support.composed import composed  # noqa: F401
