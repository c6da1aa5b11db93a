"""Tables as people bring them. Names load on first use, so that scoring a file needs no pandas."""

from importlib import import_module
from typing import TYPE_CHECKING

from scoring.tables.limits import TABLE_LIMITS as TABLE_LIMITS
from scoring.tables.limits import Limits as Limits

if TYPE_CHECKING:
    from scoring.tables.columns import Column as Column
    from scoring.tables.columns import ambiguous_dates as ambiguous_dates
    from scoring.tables.columns import describe_columns as describe_columns
    from scoring.tables.frames import read_cells as read_cells
    from scoring.tables.frames import read_table as read_table
    from scoring.tables.outcomes import as_labels as as_labels
    from scoring.tables.outcomes import classes_of as classes_of
    from scoring.tables.outcomes import encode_outcome as encode_outcome
    from scoring.tables.writing import write_csv as write_csv
else:
    _MODULES = {
        "columns": ("Column", "ambiguous_dates", "describe_columns"),
        "frames": ("read_cells", "read_table"),
        "outcomes": ("as_labels", "classes_of", "encode_outcome"),
        "writing": ("write_csv",),
    }

    def __getattr__(name):
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(name)
