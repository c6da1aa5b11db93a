"""A file of predictions, checked and aligned to a competition's ids.

`reading` takes the file's grid from `scoring.tables`, and then asks in turn: `layout` for the
header and the ids' column, `ids` for each row's place, and the target, as a `format`, for the
values and hints. Targets find their columns with `choosing`, and read cells with `values`.
"""

from scoring.predictions.expected import Expected, limits_for
from scoring.predictions.reading import Predictions, read_predictions

__all__ = ["Expected", "Predictions", "limits_for", "read_predictions"]
