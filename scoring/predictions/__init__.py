"""A file of predictions, checked and aligned to a competition's ids.

`reading` takes the file's grid from `scoring.tables`, and then asks in turn: `layout` for the
header and the ids' column, `ids` for each row's place, `choosing` for the predictions' columns,
`values` for their values, and `hints` for likely slips.
"""

from scoring.predictions.expected import Expected, limits_for
from scoring.predictions.reading import Predictions, read_predictions

__all__ = ["Expected", "Predictions", "limits_for", "read_predictions"]
