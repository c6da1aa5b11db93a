"""Ways in which hidden outcomes could be found without predicting them. For organizers only."""

import pandas as pd

from scoring.leaks import duplicates, entities, giveaways, order
from scoring.leaks.evidence import Evidence
from scoring.leaks.leak import Fix, Leak
from scoring.splits import Split

__all__ = ["Fix", "Leak", "find_leaks"]


def find_leaks(table: pd.DataFrame, split: Split) -> list[Leak]:
    """Run every leak check on `split`, which was made from `table`.

    The check against other splits is separate: see `earlier.find`.
    """
    evidence = Evidence.of(table, split)
    checks = (giveaways.find, entities.find, duplicates.find, order.find)
    return [leak for check in checks for leak in check(evidence)]
