"""Reading an organizer's file of outcomes: the id and the outcome, for some hidden rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_numeric_dtype

from scoring.arrays import Bools, Ints
from scoring.errors import BadInput
from scoring.predictions.expected import Expected
from scoring.predictions.layout import some_ids
from scoring.spec import Reading
from scoring.splits import Split
from scoring.splits.layout import ROW, UPLOADED, USAGE
from scoring.tables.cells import MISSING, Cells, matches
from scoring.tables.dates import DateOrder, whole_readings
from scoring.tables.grid import name_key
from scoring.tables.reading import read_and_record
from scoring.targets import Target
from scoring.wording import SHOWN, listed, quoted

INFINITE = r"(?i)[-+]?(inf|infinity|[\d.]+e\+?\d{3,})"


def read_outcomes(data: bytes, split: Split, at: float) -> pd.DataFrame:
    """A file's outcomes, as `later` takes them. Those of rows that had none came `at` this time.

    A row whose outcome is empty is skipped. Raises BadInput with all the file's problems.
    """
    spec, expected, parts = split.spec, split.expected(), split.target.parts
    id_column, *columns = _columns(read_and_record(data).frame, expected, spec.data.outcomes)
    texts = [
        column
        for column, part in zip(columns, parts, strict=True)
        if not is_numeric_dtype(part.written(split.frame[part.outcome].head(1)))
    ]
    codes = zip(columns, map(spec.reading.missing_in, spec.data.outcomes), strict=True)
    reading = Reading(missing={column: own for column, own in codes if own})
    table = read_and_record(data, reading, text_columns=[id_column, *texts])
    if unclear := [table.undecided[name] for name in columns if name in table.undecided]:
        raise BadInput(*unclear)
    if table.frame[columns].isna().any(axis=None):  # a table's reader takes infinity for missing
        written = read_and_record(data, reading, text_columns=[id_column, *columns]).frame
        for name in columns:
            infinite = written[name].str.fullmatch(INFINITE) & table.frame[name].isna()
            table.frame[name] = table.frame[name].astype(object).mask(infinite, "infinity")
    rows = table.frame[table.frame[columns].notna().any(axis=1)].reset_index(drop=True)
    ids = _cells(rows[id_column])
    found = _find(ids, expected, spec.data.date_order)
    problems = list(_id_problems(ids, found, expected))
    outcomes = pd.DataFrame(
        {
            part.outcome: _values(rows[column], part, ids, problems)
            for column, part in zip(columns, parts, strict=True)
        }
    )
    if problems:
        raise BadInput(*problems)
    positions = split.test_positions()[found]
    waiting = (split.frame[USAGE] != split.sides).to_numpy()[positions]
    outcomes = outcomes.set_axis(split.frame[ROW].to_numpy()[positions])
    given = outcomes.notna().any(axis=1)
    if not given.any():
        raise BadInput(f"The file has no outcome: {listed([*map(quoted, columns)])} is empty.")
    return outcomes.assign(**{UPLOADED: np.where(waiting, at, np.nan)})[given]


def _columns(frame: pd.DataFrame, expected: Expected, outcomes: list[str]) -> list[str]:
    """The id's and then the outcomes', by name, or else by place where only two are in use."""
    names, wanted = list(frame.columns), [expected.id_column, *outcomes]
    by_key = {name_key(name): name for name in names}
    found = [name if name in names else by_key.get(name_key(name)) for name in wanted]
    used = [name for name in names if name in found or frame[name].notna().any()]
    if len(used) == len(wanted) == 2:
        others = (name for name in used if name not in found)
        return [name or next(others) for name in found]
    if absent := [quoted(name) for name, own in zip(wanted, found, strict=True) if not own]:
        raise BadInput(
            f"The file has no column {listed(absent)}. It needs the ids of test.csv under "
            f"{quoted(wanted[0])}, and their outcomes under {listed([*map(quoted, outcomes)])}."
        )
    return list(filter(None, found))


def _cells(column: pd.Series) -> Cells:
    return pa.array(column.fillna("").astype(object), pa.string())


def _find(ids: Cells, expected: Expected, order: DateOrder | None) -> Ints:
    """Some of the dates may be hidden rows when read either way, as 01/02 and 02/01 are."""
    readings = whole_readings(ids) if len(ids) else {}
    each = {
        name: expected.index.find(pa.array(dates).cast(pa.string()))
        for name, dates in readings.items()
    }
    fitting = [found for found in each.values() if found.min() >= 0]
    if len(fitting) == 2 and (fitting[0] != fitting[1]).any():
        if order:
            return each[order]
        example = ids[int((fitting[0] != fitting[1]).argmax())].as_py()
        raise BadInput(
            f"Ids such as {quoted(example)} can be read day first or month first. "
            "Write them year first, as in 2024-01-31."
        )
    return expected.index.find(ids)


def _id_problems(ids: Cells, found: Ints, expected: Expected) -> Iterator[str]:
    training: Bools = (found < 0) & (expected.training_index.find(ids) >= 0)
    if training.any():
        yield (
            f"The file has {some_ids(ids, training)} from the training rows. Leave them out. "
            "To change a training outcome, use Correct and rescore."
        )
    if (unknown := (found < 0) & ~training).any():
        yield (
            f"The file has {some_ids(ids, unknown)} that test.csv doesn't have. "
            f"Take the ids from its column {quoted(expected.id_column)}."
        )
    if (repeated := np.bincount(found[found >= 0], minlength=1) > 1).any():
        yield f"The file repeats {some_ids(expected.ids, repeated)}. Give each id one row."


def _values(column: pd.Series, target: Target, ids: Cells, problems: list[str]) -> pd.Series:
    """In their written form. It adds to `problems` those that can't be outcomes."""
    codes, different = pd.factorize(column)
    values, wrong = [], 0
    for code, cell in enumerate(different.tolist()):
        try:
            values.append(target.correction(text := str(cell).strip()))
        except ValueError as wanted:
            values.append(None)
            if wrong < SHOWN and not matches(pa.array([text]), MISSING)[0]:
                wrong, name = wrong + 1, ids[int((codes == code).argmax())].as_py()
                problems.append(
                    f"{quoted(target.outcome)} must be {wanted}, but is {quoted(text)} "
                    f"for the id {quoted(name)}."
                )
    return target.written(pd.Series([*values, None]).take(codes).reset_index(drop=True))
