"""Ways in which hidden outcomes could be found without predicting them. For organizers only."""

import pandas as pd

from scoring.leaks import duplicates, entities, giveaways, order
from scoring.leaks.evidence import Evidence
from scoring.leaks.leak import Fix, Leak
from scoring.splits import Split

__all__ = ["Fix", "Leak", "find_leaks"]

OF_ONE_OUTCOME = ("input_gives_outcome",)


def find_leaks(table: pd.DataFrame, split: Split) -> list[Leak]:
    """Run every leak check on `split`, which was made from `table`.

    The check against other splits is separate: see `earlier.find`.
    """
    checks = (giveaways.find, entities.find, duplicates.find, order.find)
    evidences = (Evidence.of(table, own) for own in split.by_outcome)
    found = (leak for evidence in evidences for check in checks for leak in check(evidence))
    # Copied rows and shared entities would be reported for every outcome.
    return list(
        {
            leak.message if leak.kind in OF_ONE_OUTCOME else (leak.kind, *leak.columns): leak
            for leak in found
        }.values()
    )
