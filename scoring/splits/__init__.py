"""From an organizer's table to training rows and hidden rows."""

from scoring.splits.checks import check_scorable
from scoring.splits.corrections import corrected, corrected_by_row
from scoring.splits.files import write_file
from scoring.splits.making import make_split, read_source
from scoring.splits.sizes import ExtraSizes, PartSize, Sizes
from scoring.splits.split import Split

__all__ = [
    "ExtraSizes",
    "PartSize",
    "Sizes",
    "Split",
    "check_scorable",
    "corrected",
    "corrected_by_row",
    "make_split",
    "read_source",
    "write_file",
]
