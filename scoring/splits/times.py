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

DAY = pd.Timedelta(days=1)


def times_of(rows: pd.DataFrame, spec: Spec) -> pd.Series:
    """The column that a split by time names. Raises BadInput unless it holds dates or numbers."""
    column: pd.Series = rows[str(spec.split.column)]
    if is_datetime64_any_dtype(column):
        column = column.dt.tz_localize(None)
    elif not is_numeric_dtype(column):
        raise BadInput(f"split.column “{column.name}” must hold dates or numbers to split by time.")
    return column


def follow(times: pd.Series, moment: Moment, key: str) -> Bools:
    """Mark the times after a moment, which `key` gave. Among dates, a day or a year is whole."""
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
    if unit == "quarter":
        count, unit = 3 * count, "month"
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


def span_of(times: pd.Series) -> str:
    """“2012-09-01 to 2012-09-30”, or the one time that there is."""
    return " to ".join(dict.fromkeys(written_times(pd.Series([times.min(), times.max()]))))
