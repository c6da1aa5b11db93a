"""Hidden outcomes that the files of another competition, or of an earlier split, give away."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from scoring.arrays import Bools, Values
from scoring.leaks import giveaways, order
from scoring.leaks.checked_rows import CheckedRows, describing
from scoring.leaks.leak import Leak, quoted_names
from scoring.splits import Split
from scoring.splits.layout import IGNORED, ROW, TEST, TRAIN, USAGE, file_name, tests_of
from scoring.splits.selecting import kept_columns
from scoring.tables.labels import as_labels
from scoring.wording import format_share, joined

KIND = "already_given_out"
MAX_COLUMNS = 40
FEWEST_COMMON_ROWS = 20  # from which to tell that two splits are of the same table


@dataclass(frozen=True)
class GivenOut:
    """What one competition has given its class."""

    title: str | None  # None for the one that is being checked
    splits: Sequence[tuple[Split, Collection[str]]]  # each with the names of its files that are out
    running: Split | None = None  # its split, while those hidden outcomes still decide a result


@dataclass(frozen=True)
class _Rows:
    """A split with a key for each row, by which the same row is known in another split."""

    split: Split
    keys: Values
    exact: bool  # the keys are places in one table, and not hashes of the cells


def find(
    checked: CheckedRows,
    split: Split,
    files: Collection[str],
    other: GivenOut,
    whole: Split | None = None,
) -> Leak | None:
    """What `other` gives away of `split`, and what `files` of `split` would give away of it.

    Of several outcomes, it is given each in turn, with the `whole` split whose files those are.
    """
    outcome, tests = split.target.outcome, hidden_rows(split)
    whose = f"“{other.title}”" if other.title else "An earlier split of this competition"
    cells = checked.table.iloc[split.frame[ROW]]
    given: dict[str, Bools] = {}  # by column, the hidden rows in which it is known
    sentences, columns, harmed = [], [], 0
    for theirs, names in other.splits:
        if not (pair := _paired(split, cells, theirs)):
            continue
        for column, rows in _known(pair[0], pair[1], names):
            given[column] = given.get(column, False) | rows
        if theirs is other.running:
            harmed = _outcomes_known(pair[1], replace(pair[0], split=whole or split), files)

    def these(rows: Bools) -> str:
        parts = []
        for name, hidden in tests.items():
            count, total = int((rows & hidden).sum()), int(hidden.sum())
            what = f"the {total:,} rows of the extra test “{name}”"
            what = what if name else f"these {total:,} hidden rows"
            if count:
                parts.append(f"{count:,} of {what} ({format_share(count / total)})")
        return joined(parts)

    if outcome in given:
        shares_later = any(one is other.running and "solution.csv" in n for one, n in other.splits)
        verb = "gives out, by its reveal," if shares_later else "already gave out"
        sentences.append(
            f"{whose} {verb} the outcomes of {these(given[outcome])}. "
            "Students who have its files can copy them."
        )
        columns.append(outcome)
    ids = {theirs.spec.data.id for theirs, _ in other.splits}
    if telling := _telling_columns(checked, [name for name in given if name != outcome], ids):
        rows = np.logical_or.reduce([given[name] for name in telling])
        sentences.append(
            f"{whose} gave out {quoted_names(telling)} for {these(rows)}. "
            f"Students who have its files can work out “{outcome}” from that."
        )
        columns += telling
    if harmed:
        sentences.append(
            f"This competition's files would give out {harmed:,} of the hidden outcomes of "
            f"{whose}, which isn't revealed yet."
        )
    return Leak(KIND, " ".join(sentences), columns) if sentences else None


def outcomes_given_away(split: Split, files: Collection[str], other: Split) -> int:
    """How many of the hidden outcomes of `other` can be read in those files of `split`."""
    pair = _paired(split, split.frame, other)
    return _outcomes_known(pair[1], pair[0], files) if pair else 0


def _outcomes_known(hiding: _Rows, giving: _Rows, files: Collection[str]) -> int:
    outcomes = hiding.split.spec.data.outcomes
    known = [rows for name, rows in _known(hiding, giving, files) if name in outcomes]
    return int(np.logical_or.reduce(known).sum())


def hidden_rows(split: Split) -> dict[str, Bools]:
    """By extra test, with its own under "". Under per_team, every row is hidden from some team."""
    test, usage = split.frame[TEST].to_numpy(), split.frame[USAGE].to_numpy()
    hidden = (usage != IGNORED) & ((usage != TRAIN) | (split.spec.split.kind == "per_team"))
    return {name: hidden & (test == number) for number, name in enumerate(tests_of(split.spec))}


def _paired(ours: Split, cells: pd.DataFrame, theirs: Split) -> tuple[_Rows, _Rows] | None:
    """`cells` has a row for each of ours. None if no column could tell which rows are the same."""
    spec = theirs.spec
    shared = [name for name in kept_columns(spec) if name in cells.columns]
    outcomes = [name for name in shared if name in (*ours.spec.data.outcomes, *spec.data.outcomes)]
    described = [name for name in describing(spec, shared) if name not in outcomes]
    described = described or [name for name in shared if name == spec.data.id]
    if not described:
        return None
    columns = [*outcomes, *described[:: 1 + len(described) // MAX_COLUMNS]]
    hashes = _fingerprints(cells[columns]), _fingerprints(theirs.frame[columns])
    places = ours.frame[ROW].to_numpy(), theirs.frame[ROW].to_numpy()
    _, here, there = np.intersect1d(*places, return_indices=True)
    enough = len(here) >= min(FEWEST_COMMON_ROWS, len(cells))
    same_table = bool(enough and (hashes[0][here] == hashes[1][there]).mean() >= 0.95)
    keys = places if same_table else hashes
    return _Rows(ours, keys[0], same_table), _Rows(theirs, keys[1], same_table)


def _known(hiding: _Rows, giving: _Rows, files: Collection[str]) -> Iterator[tuple[str, Bools]]:
    """Each column that the files show for some hidden rows of `hiding`, with those rows."""
    tests = hidden_rows(hiding.split)
    for columns, rows in _contents(giving.split, files):
        given = giving.keys[rows]
        shown = _among(hiding.keys, given)
        for hidden in tests.values():
            found = hidden & shown
            if found.any() and (hiding.exact or _beats_chance(hiding, hidden, found, len(given))):
                yield from ((column, found) for column in columns)


def _beats_chance(hiding: _Rows, hidden: Bools, found: Bools, given: int) -> bool:
    """Its own training rows show how often different rows are equal by coincidence."""
    training = hiding.split.frame[USAGE].to_numpy() == TRAIN
    chance = _among(hiding.keys[hidden & ~training], hiding.keys[training]).mean()
    share = found[hidden].mean()
    return bool(share >= 0.01 and share > 3 * chance * max(1, given / training.sum()))


def _contents(split: Split, files: Collection[str]) -> list[tuple[list[str], Bools]]:
    """Sets of columns, each with the rows for which the files show them."""
    data, test = split.spec.data, split.frame[TEST].to_numpy()
    training = (split.frame[USAGE].to_numpy() == TRAIN) & (test == 0)
    per_team = split.spec.split.kind == "per_team"  # then the teams' files cover all its rows
    train = (training | (per_team & (test == 0))) & ("train.csv" in files)
    inputs, outcomes = train.copy(), train.copy()
    for number, name in enumerate(tests_of(split.spec)):
        rows = (test == number) & (per_team | ~training)
        inputs |= rows & (file_name("test", name) in files)
        # Under per_team an extra test is scored at once and without limit, which tells as much.
        outcomes |= rows & (file_name("test" if per_team and name else "solution", name) in files)
    with_id = [*data.inputs, *([data.id] if data.id else [])]
    weight = [data.weight] if data.weight else []  # which only a solution is sure to show
    return [
        (with_id, inputs),
        (data.train_only, train),
        (data.outcomes, outcomes),
        ([*weight, *split.spec.score.columns], outcomes & ~train),
    ]


def _telling_columns(
    checked: CheckedRows, given: Sequence[str], ids: Collection[str | None]
) -> list[str]:
    """Those that this competition withholds, and that would be a leak as its inputs or its id."""
    data = checked.spec.data
    withheld = [n for n in given if n in checked.table and n not in (*data.inputs, data.id)]
    if not withheld:
        return []

    as_inputs = checked.with_data(inputs=[*data.inputs, *withheld], id=None)
    leaks = [*giveaways.find(as_inputs), *order.find(as_inputs)]
    leaks += [leak for n in withheld if n in ids for leak in order.find(checked.with_data(id=n))]
    return [name for name in withheld if any(name in leak.columns for leak in leaks)]


def _fingerprints(rows: pd.DataFrame) -> Values:
    """Equal for equal rows, though a table was saved again with fewer digits or other types."""
    with np.errstate(over="ignore"):
        alike = {
            name: column.astype(np.float32) if is_numeric_dtype(column) else as_labels(column)
            for name, column in rows.reset_index(drop=True).items()
        }
    return pd.util.hash_pandas_object(pd.DataFrame(alike), index=False).to_numpy()


def _among(these: Values, those: Values) -> Bools:
    return pd.Series(these).isin(those).to_numpy()
