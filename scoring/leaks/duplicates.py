"""Hidden rows that are copies of training rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype

from scoring.leaks.checked_rows import CheckedRows, describing
from scoring.leaks.leak import Leak
from scoring.splits.strategies import codes_of, pair_codes
from scoring.wording import format_share

FEWEST_COPIES = 2  # rounded measurements match once now and then, as two of Fisher's irises do


def find(checked: CheckedRows) -> Iterator[Leak]:
    """Report hidden rows that copy training rows, if there are more than chance explains."""
    spec, hidden = checked.spec, int((~checked.training).sum())
    described = [
        n for n in describing(spec, checked.table.columns) if not _numbers_rows(checked, n)
    ]
    columns = [*spec.data.outcomes, *described]
    if not described or not _copies(checked, columns):
        return
    checked = _distinctive_rows(checked, columns)
    copies = _copies(checked, columns)
    if copies < max(FEWEST_COPIES, hidden / 1000) or _by_coincidence(checked, columns, copies):
        return
    yield Leak(
        "duplicate_rows",
        f"Rows are duplicated across the split: {copies:,} of the {hidden:,} hidden rows "
        f"({format_share(copies / hidden)}) can be found, with the outcome, among the training "
        "rows. Remove the copies from the table.",
        [],
    )


def _numbers_rows(checked: CheckedRows, name: str) -> bool:
    """A serial number or code differs even between copies."""
    column = checked.table[name]
    if is_float_dtype(column) or column.dtype.kind == "M":
        return False
    return column.head(1_000).is_unique and column.is_unique


def _distinctive_rows(checked: CheckedRows, columns: list[str]) -> CheckedRows:
    """Those that no other row should equal by chance.

    A column's default, such as 0, counts for nothing: defaults come together, in rows of zeros.
    """
    size = len(checked.rows)
    equal_by_chance = np.full(size, float(size))
    for name in columns:
        codes = codes_of(checked.column(name))
        counts = np.bincount(codes)
        share = np.maximum(counts - 1, 1) / size
        if counts.max() >= size / 20:
            share[counts.argmax()] = 1
        equal_by_chance *= share[codes]
    keep = equal_by_chance < 0.05
    rows, training = checked.rows[keep], checked.training[keep]
    return replace(checked, rows=rows, training=training, outcome=checked.outcome[keep])


def _copies(
    checked: CheckedRows, columns: list[str], rng: np.random.Generator | None = None
) -> int:
    """Hidden rows equal to a training row; given `rng`, with each column shuffled on its own."""
    size = len(checked.rows)
    alive, keys = np.arange(size), np.zeros(size, np.intp)
    for name in columns:  # rows drop out as soon as they differ, so most columns cost nothing
        if not len(alive):
            break
        rows = rng.choice(size, len(alive), replace=False) if rng else alive
        keys = pair_codes(keys, codes_of(checked.column(name, rows)))
        training = np.bincount(keys, checked.training[alive])
        on_both_sides = ((training > 0) & (training < np.bincount(keys)))[keys]
        alive, keys = alive[on_both_sides], keys[on_both_sides]
    return int((~checked.training[alive]).sum())


def _by_coincidence(checked: CheckedRows, columns: list[str], copies: int) -> bool:
    """Columns with few values make equal rows that are no copies."""
    rng, rounds = np.random.default_rng(0), min(20, 1 + 20_000 // len(checked.rows))
    if copies <= 10 * np.mean([_copies(checked, columns, rng) for _ in range(rounds)]):
        return True
    # Where rows match by coincidence, more miss by a single column, at that column's own odds.
    odds = {name: _odds_of_a_match(checked.column(name).head(1_000)) for name in columns}
    tried = sorted(columns, key=lambda name: -odds[name])[: max(3, rounds)]
    near = {name: _copies(checked, [n for n in columns if n != name]) - copies for name in tried}
    per_odds = np.average(list(near.values()), weights=[odds[name] for name in tried])
    return bool(copies <= 5 * per_odds * sum(odds.values()))


def _odds_of_a_match(column: pd.Series) -> float:
    """That two rows drawn at random share their value; at most even, as for a fair coin."""
    chance = float((column.value_counts(normalize=True, dropna=False) ** 2).sum())
    return chance / (1 - chance) if chance < 0.5 else 1.0
