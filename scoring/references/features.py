"""Inputs of any type as a matrix of numbers, scaled and filled in from the training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy  # which loads scipy.sparse at its first use
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from scoring.arrays import LARGEST, Floats, Ints

MAX_INDICATORS = 200  # the commonest categories and words in the training rows
MAX_TEXT = 1_000  # characters of a text that are searched for words


@dataclass(frozen=True)
class Inputs:
    """Every row, in a form that doesn't depend on which are for training."""

    numbers: Floats  # NaN where missing
    indicators: "scipy.sparse.csr_array | None"  # a column for each category and each word

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """Encode a table's columns as numbers, and as indicators of categories and words."""
        numbers, marks = [], []
        for _, column in frame.reset_index(drop=True).items():
            if is_datetime64_any_dtype(column):
                times = column.dt.tz_localize(None)
                numbers.append(finite_numbers(times))
                marks += [
                    _categories(p) for p in (times.dt.month, times.dt.day_of_week, times.dt.hour)
                ]
            elif is_numeric_dtype(column):
                numbers.append(finite_numbers(column))
            else:
                marks.append(_words(column) if _is_prose(column) else _categories(column))
        matrix = np.column_stack(numbers) if numbers else np.empty((len(frame), 0))
        return cls(matrix, scipy.sparse.hstack(marks, format="csr") if marks else None)


def finite_numbers(column: pd.Series) -> Floats:
    """Numbers, or dates as days; NaN for what is missing or out of all bounds."""
    if is_datetime64_any_dtype(column):
        column = (column.dt.tz_localize(None) - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    numbers = column.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.abs(numbers) <= LARGEST, numbers, np.nan)


def _is_prose(column: pd.Series) -> bool:
    first = column.dropna().head(1_000).astype("str")
    return first.nunique() > max(20, len(first) / 2) and first.str.count(" ").mean() >= 1


def _categories(column: pd.Series) -> "scipy.sparse.csr_array":
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    return _marks(np.arange(len(column)), codes, len(column))


def _words(column: pd.Series) -> "scipy.sparse.csr_array":
    texts = pa.array(column.astype("str").fillna("").str.slice(0, MAX_TEXT).str.lower())
    lists = pc.split_pattern_regex(texts, r"[^\pL\pN]+")
    codes = pd.factorize(pc.list_flatten(lists).to_pandas())[0]
    return _marks(pc.list_parent_indices(lists).to_numpy(), codes, len(column))


def _marks(rows: Ints, columns: Ints, height: int) -> "scipy.sparse.csr_array":
    shape = (height, int(columns.max(initial=0)) + 1)
    return scipy.sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


class Features:
    """Standardized numbers, then 0/1 columns: for gaps in the numbers, categories and words."""

    def __init__(self, inputs: Inputs, training: Ints) -> None:
        self.inputs = inputs
        numbers = inputs.numbers[training]
        known = ~np.isnan(numbers)
        varies = np.fmax.reduce(numbers, axis=0) > np.fmin.reduce(numbers, axis=0)
        self.varying = np.flatnonzero(varies)
        self.gappy = np.flatnonzero(known.any(axis=0) & ~known.all(axis=0))
        self.centre = np.nanmean(numbers[:, varies], axis=0)
        self.scale = np.maximum(np.nanstd(numbers[:, varies], axis=0), 1 / LARGEST)
        self.common = np.empty(0, np.intp)
        if inputs.indicators is not None:
            counts = np.bincount(inputs.indicators[training].indices)
            # What occurs once can only be memorized, and what always occurs says nothing.
            useful = np.flatnonzero((counts > 1) & (counts < len(training)))
            self.common = useful[np.argsort(-counts[useful], kind="stable")[:MAX_INDICATORS]]

    def of(self, rows: Ints) -> Floats:
        """The model's matrix for these rows: standardized numbers, gaps, then indicators."""
        numbers = self.inputs.numbers[rows]
        scaled = (numbers[:, self.varying] - self.centre) / self.scale
        parts = [np.where(np.isnan(scaled), 0.0, scaled), np.isnan(numbers[:, self.gappy])]
        if self.inputs.indicators is not None:
            parts.append(self.inputs.indicators[rows][:, self.common].toarray())
        return np.hstack(parts, dtype=np.float64)
