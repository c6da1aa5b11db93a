"""A split's column of times: which rows follow a cut, and how its times are written."""

from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from scoring.arrays import Bools
from scoring.errors import BadInput
from scoring.spec import Spec, SplitDesign
from scoring.spec.moments import Moment, stretch_of
from scoring.tables.labels import as_labels

DAY = pd.Timedelta(days=1)
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
# Days and months that are written as whole numbers: their least, their greatest and their form.
COMPACT = ((1800_01_01, 2199_12_31, "%Y%m%d"), (1800_01, 2199_12, "%Y%m"))
QUARTER = r"(?i)^\s*(?:(\d{4})[-/ :]?q([1-4])|q([1-4])[-/ ]?(\d{4}))\s*$"


def times_of(rows: pd.DataFrame, spec: Spec) -> pd.Series:
    """The column that a split by time names. Raises BadInput unless it holds dates or numbers.

    20120930, 201209 and “2012 Q3” are dates here, though the students' files keep them as they are.
    """
    column: pd.Series = rows[str(spec.split.column)]
    if is_datetime64_any_dtype(column):
        return pd.Series(column.dt.tz_localize(None))
    numbers = is_numeric_dtype(column)
    if (dates := _compact_dates(column) if numbers else _quarters(column)) is not None:
        return dates
    if not numbers:
        raise BadInput(f"split.column “{column.name}” must hold dates or numbers to split by time.")
    return column


def _compact_dates(column: pd.Series) -> pd.Series | None:
    if "week" in str(column.name).lower() or not column.count():  # 201209 is then the ninth week
        return None
    for least, greatest, form in COMPACT:
        if least <= column.min() and column.max() <= greatest:
            numbers = column.dropna().drop_duplicates()
            texts = written_times(numbers)
            return _with_dates(column, numbers, pd.to_datetime(texts, format=form, errors="coerce"))
    return None


def _quarters(column: pd.Series) -> pd.Series | None:
    texts = column.dropna().drop_duplicates()
    parts = texts.astype("str").str.extract(QUARTER).astype(float)
    months = 100 * parts[0].fillna(parts[3]) + 3 * parts[1].fillna(parts[2]) - 2
    dates = pd.to_datetime(written_times(months), format="%Y%m", errors="coerce")
    return _with_dates(column, texts, dates)


def _with_dates(column: pd.Series, values: pd.Series, dates: pd.Series) -> pd.Series | None:
    """The column with each of its values' dates in their place, if all have one."""
    if dates.empty or dates.isna().any():
        return None
    found = dates.set_axis(pd.Index(values.tolist())).reindex(column)
    return pd.Series(found.to_numpy(), column.index, name=column.name)


def follow(times: pd.Series, moment: Moment, key: str) -> Bools:
    """Mark the times after a moment, which `key` gave. A day, a month or a year is whole."""
    if not is_datetime64_any_dtype(times):
        if isinstance(moment, date):
            raise BadInput(
                f"{key} is a date, but “{times.name}” holds numbers, from {span_of(times)}. "
                "Give one of those, or have the column read as dates."
            )
        return np.asarray(times > moment)
    if isinstance(moment, datetime):
        return np.asarray(times > moment)
    if isinstance(moment, date):
        return np.asarray(times >= pd.Timestamp(moment) + DAY)
    if (start := _compact_dates(pd.Series([moment]))) is not None:
        is_day = moment >= COMPACT[0][0]
        return np.asarray(times >= start.iloc[0] + (DAY if is_day else pd.DateOffset(months=1)))
    if not isinstance(moment, int) or not 1000 <= moment <= 9000:
        raise BadInput(f"{key} must be a day such as 2012-09-30, as “{times.name}” holds dates.")
    return np.asarray(times.dt.year > moment)


def past_the_cut(times: pd.Series, design: SplitDesign) -> Bools | None:
    """Mark the times that `after` or `last` hides; None if the split is cut by a count."""
    if design.after is not None:
        return follow(times, design.after, "split.after")
    if not (stretch := stretch_of(design.last or "")):
        return None
    count, unit = stretch
    if not is_datetime64_any_dtype(times):
        if unit not in str(times.name).lower():
            raise BadInput(
                f"split.last counts {unit}s, but “{times.name}” holds plain numbers, from "
                f"{span_of(times)}. Give the last one to train on as split.after."
            )
        return np.asarray(times > times.max() - count)
    if unit == "hour":
        return np.asarray(times > times.max() - pd.Timedelta(hours=count))
    if unit in MONTHS_IN:
        count, unit = MONTHS_IN[unit] * count, "month"
        months = 12 * times.dt.year + times.dt.month
        if months.nunique() == times.nunique():  # its day may vary, as the last working day does
            return np.asarray(months > months.max() - count)
    # From the end of the last day, so that the three months to 30 November start on 1 September.
    end = times.max().normalize() + DAY
    length: dict[str, Any] = {f"{unit}s": count}
    try:
        return np.asarray(times >= end - pd.DateOffset(**length))
    except (ValueError, OverflowError):  # before any date
        return np.ones(len(times), bool)


def written_times(times: pd.Series) -> pd.Series:
    """As text, all in one form: dates have a time of day only if some need it."""
    if is_datetime64_any_dtype(times):
        return times.astype("str")
    return times.map("{:.15g}".format).astype("str")


def time_ids(rows: pd.DataFrame, spec: Spec) -> pd.Series:
    """The rows' ids, where the time is the id. Only dates are written anew."""
    column = rows[str(spec.split.column)]
    if is_datetime64_any_dtype(column):
        return written_times(times_of(rows, spec))
    return written_times(column) if is_numeric_dtype(column) else as_labels(column)


def span_of(times: pd.Series) -> str:
    """“2012-09-01 to 2012-09-30”, or the one time that there is."""
    return " to ".join(dict.fromkeys(written_times(pd.Series([times.min(), times.max()]))))
