"""Assigning rows to the training, public and private parts, for each kind of split."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from pandas.api.types import is_numeric_dtype

from scoring.arrays import Bools, Ints
from scoring.errors import BadInput
from scoring.spec import Spec
from scoring.splits.layout import EITHER, IGNORED, PRIVATE, PUBLIC, TRAIN
from scoring.splits.times import past_the_cut, span_of, times_of
from scoring.tables.labels import as_labels

MAX_STRATA = 20  # numbers with more values than this are cut into tenths
# Long blocks outlast the likeness of neighbouring rows; many blocks steady the standard error.
FEWEST_BLOCKS, MOST_BLOCKS = 20, 60
# With fewer hidden times, a side would have one block and so no standard error.
FEWEST_TIMES = 4
USAGE_WORDS = {
    "train": TRAIN,
    "training": TRAIN,
    "public": PUBLIC,
    "private": PRIVATE,
    "ignored": IGNORED,
    "test": EITHER,
    "hidden": EITHER,
}


@dataclass(frozen=True)
class Design:
    units: Ints  # each row's independent draw, numbered from 0
    assign: Callable[[Generator], Ints]  # each row's usage
    in_blocks: bool = False  # whether the draws are blocks of time


def codes_of(column: pd.Series) -> Ints:
    """A number from 0 for each distinct value, a missing one too."""
    return np.asarray(pd.factorize(column, use_na_sentinel=False)[0], np.intp)


def unit_codes(rows: pd.DataFrame, spec: Spec) -> Ints:
    """Each row's unit, numbered from 0."""
    if spec.unit.column is None:
        return np.arange(len(rows))
    return np.asarray(pd.factorize(rows[spec.unit.column])[0], np.intp)


def pair_codes(first: Ints, second: Ints) -> Ints:
    """A number from 0 for each distinct pair."""
    return np.asarray(pd.factorize(first * (second.max() + 1) + second)[0], np.intp)


def per_unit(values: Ints, units: Ints) -> Ints:
    """Each unit's value, where its rows all have the same."""
    found = np.zeros(units.max() + 1, np.intp)
    found[units] = values
    return found


def hidden_count(spec: Spec, units: int) -> int:
    """How many of `units` to hide. Raises BadInput if that is none or all."""
    asked = spec.split.hidden
    count = asked if isinstance(asked, int) else round(asked * units)
    if not 0 < count < units:
        fault = "none for training" if count else "none hidden"
        raise BadInput(f"split.hidden = {asked} leaves {fault}: there are {units:,} to divide.")
    return count


def public_count(spec: Spec, hidden: int) -> int:
    """How many hidden units are public. Raises BadInput if a wanted part would be empty."""
    share = spec.split.public
    count = round(share * hidden)
    if count == 0 or (count == hidden and share < 1):
        raise BadInput(
            f"split.public = {share} of {hidden:,} hidden leaves the "
            f"{'private' if count else 'public'} part empty. "
            "Hide more, or change split.public."
        )
    return count


def _evenly(size: int, count: int, rng: Generator) -> Bools:
    """`count` of `size` places, evenly spaced from a random start, so every run gets its share."""
    return np.diff((np.arange(size + 1) * count + rng.integers(size)) // size) > 0


def at_random(units: Ints, spec: Spec, strata: Ints | None = None) -> Design:
    """The design that hides whole units at random, evenly across `strata` if they are given."""
    size = int(units.max()) + 1
    hidden = hidden_count(spec, size)
    public = public_count(spec, hidden)

    def assign(rng: Generator) -> Ints:
        order = rng.permutation(size)
        if strata is not None:
            order = order[np.argsort(strata[order], kind="stable")]
        chosen = order[_evenly(size, hidden, rng)]
        usage = np.full(size, TRAIN)
        usage[chosen] = np.where(_evenly(hidden, public, rng), PUBLIC, PRIVATE)
        return usage[units]

    return Design(units, assign)


def strata_of(column: pd.Series, units: Ints) -> Ints:
    """Each unit's stratum: its commonest value or, of many numbers, its mean's tenth."""
    if is_numeric_dtype(column) and column.nunique() > MAX_STRATA:
        ranks = column.astype(float).groupby(units).mean().rank(pct=True)
        return np.asarray(np.ceil(10 * ranks.fillna(0).to_numpy()), np.intp)
    values = codes_of(column)
    # A unit's stratum is its commonest value: written last, in order of count.
    pairs = pair_codes(units, values)
    order = np.argsort(np.bincount(pairs)[pairs], kind="stable")
    return per_unit(values[order], units[order])


def with_sides_drawn(usage: Ints, units: Ints, spec: Spec) -> Callable[[Generator], Ints]:
    """A function that makes the undecided units public or private at random, and moves no other."""
    undecided = usage == EITHER
    if not undecided.any():
        return lambda _: usage
    distinct, own = np.unique(units[undecided], return_inverse=True)
    public = public_count(spec, len(distinct))

    def assign(rng: Generator) -> Ints:
        assigned = usage.copy()
        sides = np.where(rng.permutation(len(distinct)) < public, PUBLIC, PRIVATE)
        assigned[undecided] = sides[own]
        return assigned

    return assign


def stated_usage(column: pd.Series) -> Ints:
    """Each row's usage as the organizer's column states it, or -1 for an unknown word."""
    codes, words = pd.factorize(as_labels(column))
    usages = [USAGE_WORDS.get(word.strip().lower(), -1) for word in words]
    return np.array([*usages, -1], np.intp)[codes]


def by_column(rows: pd.DataFrame, units: Ints, spec: Spec) -> Design:
    """The design that follows the organizer's own column of Train, Public, Private and Ignored."""
    column = rows[str(spec.split.column)]
    usage = stated_usage(column)
    if (usage < 0).any():
        stray = column.iloc[int(usage.argmin())]
        raise BadInput(
            f"split.column “{column.name}” must hold Train, Public, Private or Ignored, "
            f"but has {'an empty cell' if pd.isna(stray) else f'“{str(stray)[:60]}”'}."
        )
    for needed, word in (([TRAIN], "Train"), ([PUBLIC, EITHER], "Public")):
        if not np.isin(usage, needed).any():
            raise BadInput(f"split.column “{column.name}” marks no row with an outcome as {word}.")
    return Design(units, with_sides_drawn(usage, units, spec))


def reshuffled(usage: Ints, units: Ints) -> Design:
    """The design that redraws an organizer's own division, with parts of the same sizes."""
    pieces = pair_codes(units, usage)
    stated = per_unit(usage, pieces)
    scored = stated != IGNORED

    def assign(rng: Generator) -> Ints:
        assigned = stated.copy()
        assigned[scored] = rng.permutation(stated[scored])
        return assigned[pieces]

    return Design(units, assign)


def time_ranks(rows: pd.DataFrame, units: Ints, spec: Spec) -> Ints:
    """Each row's time, ranked from 0. Units that follow one another share their first time."""
    column = times_of(rows, spec)
    if empty := int(column.isna().sum()):
        raise BadInput(f"split.column “{column.name}” has no time in {empty:,} of its rows.")
    ranks = np.asarray(pd.factorize(column, sort=True)[0], np.intp)
    if spec.unit.column is None:
        return ranks
    spans = pd.Series(ranks).groupby(units).agg(["min", "max"])
    starts, ends = spans.sort_values(["min", "max"]).to_numpy().T
    if len(spans) == 1 or (starts[1:] < ends[:-1]).any():  # each unit is a series
        return ranks
    return np.unique(spans["min"].to_numpy(), return_inverse=True)[1][units]


def block_count(span: int) -> int:
    """How many blocks a run of so many times is cut into."""
    return min(span, max(FEWEST_BLOCKS, min(MOST_BLOCKS, math.isqrt(span))))


def _first_hidden(rows: pd.DataFrame, times: Ints, units: Ints, spec: Spec) -> int:
    """The earliest of the `time_ranks` that are hidden."""
    if not times.any():
        raise BadInput(f"split.column “{spec.split.column}” has only one time, so none is later.")
    column = times_of(rows, spec)
    if (hidden := past_the_cut(column, spec.split)) is None:
        # Rows of one time stay together, so the cut falls where the count comes nearest.
        counts = np.bincount(per_unit(times, pair_codes(units, times)))
        later = counts.sum() - np.cumsum(counts)[:-1]
        return 1 + int(np.abs(later - hidden_count(spec, int(counts.sum()))).argmin())
    if not hidden.any() or not times[hidden].min():
        raise BadInput(
            f"split.{'last' if spec.split.last else 'after'} leaves "
            f"{'nothing for training' if hidden.any() else 'nothing hidden'}: "
            f"“{column.name}” runs from {span_of(column)}."
        )
    return int(times[hidden].min())


def by_time(rows: pd.DataFrame, units: Ints, spec: Spec) -> Design:
    """The design that hides the latest rows, of which the earliest or random blocks are public.

    A single hidden time has no earlier part, so its units are dealt at random.
    """
    times = time_ranks(rows, units, spec)
    steps = times - _first_hidden(rows, times, units, spec)
    span = int(steps.max()) + 1
    if in_blocks := span >= FEWEST_TIMES:
        steps = steps * block_count(span) // span
        units = steps - steps.min()
    if spec.split.public_rows == "random" or span == 1:
        assign = with_sides_drawn(np.where(steps < 0, TRAIN, EITHER), units, spec)
        return Design(units, assign, in_blocks)
    public = public_count(spec, int(steps.max()) + 1)
    usage = np.select([steps < 0, steps < public], [TRAIN, PUBLIC], PRIVATE)
    return Design(units, lambda _: usage, in_blocks)


def design_for(rows: pd.DataFrame, spec: Spec) -> Design:
    """The design that `split.kind` names, for these rows."""
    units = unit_codes(rows, spec)
    match spec.split.kind:
        case "random" | "per_team":
            return at_random(units, spec)
        case "stratified":
            column = rows[spec.split.column or spec.data.outcomes[0]]
            return at_random(units, spec, strata_of(column, units))
        case "time":
            return by_time(rows, units, spec)
        case "column":
            return by_column(rows, units, spec)
