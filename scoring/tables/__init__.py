"""From a file's bytes to a typed table, with a record of how it was read.

A file passes once through `files` (its kind), then `delimited` or `formats` (a `Grid` of text).
Predictions leave there. A table goes on to `reading` (its rows and names) and `type_inference`.
"""

from scoring.tables.dates import ambiguous_dates
from scoring.tables.files import is_small
from scoring.tables.labels import as_labels, class_codes, classes_of
from scoring.tables.limits import TABLE_LIMITS, Limits
from scoring.tables.reading import ReadTable, read_and_record, read_cells, read_table
from scoring.tables.writing import write_csv

__all__ = [
    "TABLE_LIMITS",
    "Limits",
    "ReadTable",
    "ambiguous_dates",
    "as_labels",
    "class_codes",
    "classes_of",
    "is_small",
    "read_and_record",
    "read_cells",
    "read_table",
    "write_csv",
]
