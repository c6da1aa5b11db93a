"""The kept hash table of `scoring/predictions/lookup.py`, against what the libraries offer."""

import io
import time
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from benchmarks.speed import inputs
from benchmarks.speed.measure import report
from scoring.predictions import read_predictions
from scoring.spec import validate_spec
from scoring.splits import make_split, write_file


class ArrowLookup:
    def __init__(self, ids):
        self.ids = ids

    def find_all(self, cells):
        return np.asarray(pc.index_in(cells, self.ids).fill_null(-1), np.intp)


class PandasLookup:
    def __init__(self, ids):
        self.index = pd.Index(ids.to_pandas())

    def find_all(self, cells):
        return self.index.get_indexer(cells.to_pandas())


def main():
    for rows, rounds in ((10_000, 21), (1_000_000, 3)):
        spec = validate_spec(inputs.definition("ids", rows, numeric_ids=False))
        split = make_split(inputs.table(rows + 1000), spec, int(inputs.rng.integers(2**31)))
        test = pd.read_csv(io.BytesIO(write_file(split, "test.csv")))
        data = inputs.SAVED_BY["clean"](inputs.predictions(test, shuffled=True))
        kept, values = reading(data, split, rounds)
        for name, lookup in (("Arrow's index_in", ArrowLookup), ("a pandas index", PandasLookup)):
            with mock.patch("scoring.predictions.ids.TextTable", lookup):
                theirs, their_values = reading(data, split, rounds)
            assert np.array_equal(values, their_values)
            report(f"{rows:,} rows, opaque ids, shuffled", kept, theirs, name, faster=True)


def reading(data, split, rounds):
    """The median CPU time to read a file once the index is built, and its predictions."""
    expected, times = split.expected(), []
    values = read_predictions(data, expected).values
    for _ in range(rounds):
        started = time.process_time()
        read_predictions(data, expected)
        times.append(time.process_time() - started)
    return np.median(times), values
