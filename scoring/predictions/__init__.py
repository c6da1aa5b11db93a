"""A file of predictions, checked and aligned to a competition's ids.

The reader loads on first use, so that a web process can ask for limits without numpy or Arrow.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from scoring.predictions.limits import limits_for as limits_for

if TYPE_CHECKING:
    from scoring.predictions.expected import Expected as Expected
    from scoring.predictions.reading import Predictions as Predictions
    from scoring.predictions.reading import read_predictions as read_predictions
else:
    _MODULES = {"Expected": "expected", "Predictions": "reading", "read_predictions": "reading"}

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(name)
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
