"""From an organizer's table to training rows and hidden rows."""

from scoring.splits.checks import check_scorable
from scoring.splits.files import write_file
from scoring.splits.making import corrected, make_split, read_source
from scoring.splits.sizes import ExtraSizes, PartSize, Sizes
from scoring.splits.split import Split

__all__ = [
    "ExtraSizes",
    "PartSize",
    "Sizes",
    "Split",
    "check_scorable",
    "corrected",
    "make_split",
    "read_source",
    "write_file",
]
