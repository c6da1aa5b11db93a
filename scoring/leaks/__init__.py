"""Ways in which hidden outcomes could be found without predicting them. For organizers only."""

from collections.abc import Sequence

import pandas as pd

from scoring.leaks import duplicates, earlier, entities, giveaways, order
from scoring.leaks.earlier import GivenOut
from scoring.leaks.evidence import Evidence
from scoring.leaks.leak import Fix, Leak
from scoring.splits import Split

__all__ = ["Fix", "GivenOut", "Leak", "find_leaks"]


def find_leaks(table: pd.DataFrame, split: Split, given_out: Sequence[GivenOut] = ()) -> list[Leak]:
    """`table` is the one that `split` was made from."""
    evidence = Evidence.of(table, split)
    checks = (giveaways.find, entities.find, duplicates.find, order.find)
    leaks = [leak for check in checks for leak in check(evidence)]
    return leaks + [leak for other in given_out if (leak := earlier.find(evidence, other))]
