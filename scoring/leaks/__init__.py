"""Ways in which hidden outcomes could be found without predicting them. For organizers only."""

import pandas as pd

from scoring.leaks import duplicates, entities, giveaways, order
from scoring.leaks.checked_rows import CheckedRows
from scoring.leaks.leak import Fix, Leak
from scoring.splits import Split

__all__ = ["Fix", "Leak", "find_leaks"]


def find_leaks(table: pd.DataFrame, split: Split) -> list[Leak]:
    """Run every leak check on `split`, which was made from `table`.

    The check against other splits is separate: see `earlier.find`.
    """
    checks = (giveaways.find, entities.find, duplicates.find, order.find)
    found: dict[object, Leak] = {}
    for checked in (CheckedRows.of(table, own) for own in split.by_outcome):
        for leak in (leak for check in checks for leak in check(checked)):
            # Copied rows and shared entities would be reported for every outcome.
            of_one_outcome = leak.kind == "input_gives_outcome"
            found[leak.message if of_one_outcome else (leak.kind, *leak.columns)] = leak
    return list(found.values())
