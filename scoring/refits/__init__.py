"""Each team's own method, fitted again on shared splits of the training rows.

`folds` draws the splits, `reading` reads a team's predictions for them, and `scorer` turns those
into `results`. `boards` and `methods` compare results, and `honesty` says which to doubt.
"""

from scoring.refits.boards import SplitsBoard, SplitsRow, revealed_board, splits_board
from scoring.refits.folds import Folds, refit_count
from scoring.refits.honesty import implausible
from scoring.refits.methods import Lead, MethodRow, lead, side_by_side
from scoring.refits.movement import MOVEMENT_NOTE, movement_label
from scoring.refits.reading import RefitReader
from scoring.refits.results import CrossValidated, RefitEntry, Revealed
from scoring.refits.scorer import RefitScorer, refit_reference

__all__ = [
    "MOVEMENT_NOTE",
    "CrossValidated",
    "Folds",
    "Lead",
    "MethodRow",
    "RefitEntry",
    "RefitReader",
    "RefitScorer",
    "Revealed",
    "SplitsBoard",
    "SplitsRow",
    "implausible",
    "lead",
    "movement_label",
    "refit_count",
    "refit_reference",
    "revealed_board",
    "side_by_side",
    "splits_board",
]
