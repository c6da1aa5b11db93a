"""Hidden rows that are copies of training rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype

from scoring.leaks.evidence import Evidence
from scoring.leaks.leak import Leak, percent
from scoring.splits.dealing import pair_codes

FEW_VALUES = 20


def find(evidence: Evidence) -> Iterator[Leak]:
    spec, hidden = evidence.spec, int((~evidence.training).sum())
    labels = (spec.data.id, spec.split.column if spec.split.kind == "column" else None)
    described = [
        name
        for name in evidence.table.columns
        if name not in (spec.data.outcome, *labels) and not _numbers_rows(evidence, name)
    ]
    columns = [spec.data.outcome, *described]
    copies = _copies(evidence, columns)
    if not described or copies < hidden / 1000 or _by_coincidence(evidence, columns, copies):
        return
    yield Leak(
        "duplicate_rows",
        f"Rows are duplicated across the split: {copies:,} of the {hidden:,} hidden rows "
        f"({percent(copies / hidden)}) can be found, with the outcome, among the training rows. "
        "Remove the copies from the table.",
        [],
    )


def _numbers_rows(evidence: Evidence, name: str) -> bool:
    """A serial number or code differs even between copies."""
    column = evidence.table[name]
    if is_float_dtype(column) or column.dtype.kind == "M":
        return False
    return column.head(1_000).is_unique and column.is_unique


def _copies(evidence: Evidence, columns: list[str], rng: np.random.Generator | None = None) -> int:
    """Hidden rows equal to a training row; given `rng`, with each column shuffled on its own."""
    size = len(evidence.rows)
    alive, keys = np.arange(size), np.zeros(size, np.intp)
    for name in columns:  # rows drop out as soon as they differ, so most columns cost nothing
        rows = rng.choice(size, len(alive), replace=False) if rng else alive
        keys = pair_codes(keys, pd.factorize(evidence.column(name, rows), use_na_sentinel=False)[0])
        training = np.bincount(keys, evidence.training[alive])
        on_both_sides = ((training > 0) & (training < np.bincount(keys)))[keys]
        alive, keys = alive[on_both_sides], keys[on_both_sides]
        if not len(alive):
            break
    return int((~evidence.training[alive]).sum())


def _by_coincidence(evidence: Evidence, columns: list[str], copies: int) -> bool:
    """Columns with few values make equal rows that are no copies."""
    rng, rounds = np.random.default_rng(0), min(20, 1 + 20_000 // len(evidence.rows))
    if copies <= 10 * np.mean([_copies(evidence, columns, rng) for _ in range(rounds)]):
        return True
    # Where rows match by coincidence, many others miss by a single such column.
    coarse = [name for name in columns if evidence.table[name].head(1_000).nunique() <= FEW_VALUES]
    tried = coarse[: max(3, rounds)]
    near = sum(_copies(evidence, [n for n in columns if n != name]) - copies for name in tried)
    return near * len(coarse) > len(tried) * copies / 4
