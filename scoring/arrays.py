"""Names for the array types that `scoring` passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
# Outcomes and predictions: floats, class codes, or a matrix with a column for each class.
Values = NDArray[Any]
