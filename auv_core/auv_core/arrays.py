"""Names for the NumPy arrays that are passed around. The first axis counts the vehicles of a batch."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Observations = NDArray[np.float32]  # a policy's input
