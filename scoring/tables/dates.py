"""Dates in common spellings. A month is its first day, and times with an offset become UTC."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Values
from scoring.tables.cells import Cells, distinct, matches, trimmed

DateOrder = Literal["day_first", "month_first"]

_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th|\.)?"
_DAY_AND_TIME = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<day>.{0,30}?)(?:(?:t|,? +)"
    r"(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?\pZ?(?:am|pm)? ?(?:z|utc|gmt|[-+][\d:]{2,5})?))?$"
)
# Each spelling, rewritten with the year first, so that pandas has nothing left to guess.
_SPELLINGS = (
    (r"^(\d\d?[-/]\d\d?[-/]|\d\d\.\d\d\.)(\d\d)$", r"\1~\2"),
    (rf"^(\d.*{_NAME}[-/, ]*|{_NAME}.*\d\D+)(\d\d)$", r"\1~\2"),
    (r"~(69|[7-9]\d)$", r"19\1"),
    (r"~(\d\d)$", r"20\1"),
    (r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$", r"\1-\2-\3"),
    (r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})$", r"\3-\1?\2"),
    (rf"^{_DAY}[-/ ]?({_NAME})[-/, ]*(\d{{4}})$", r"\3-\2-\1"),
    (rf"^({_NAME})[-/ ]{_DAY}[-/, ]+(\d{{4}})$", r"\3-\1-\2"),
    (rf"^(\d{{4}})[-/ ]({_NAME})[-/ ]{_DAY}$", r"\1-\2-\3"),
    (rf"^({_NAME}|\d\d)[-/ ]((?:1[6-9]|2[01])\d\d)$", r"\2-\1-1"),
    (rf"^((?:1[6-9]|2[01])\d\d)[-/ m]({_NAME}|\d\d)$", r"\1-\2-1"),
    (r"-sept\.?-", "-sep-"),
    (r"([a-z])\.-", r"\1-"),
)


def date_readings(cells: Cells) -> dict[DateOrder, Values]:
    """The cells read day first and month first, with NaT where one is no date that way."""
    try:
        cells[:1].cast(pa.timestamp("us"))  # a cast that fails is slow, so let it fail on one
        iso = np.asarray(cells.cast(pa.timestamp("us")))
        return {"day_first": iso, "month_first": iso}
    except pa.ArrowInvalid:
        parts = pc.extract_regex(pc.ascii_lower(trimmed(cells)), _DAY_AND_TIME).flatten()
    (days, day_of), (times, time_of) = (distinct(part.fill_null("")) for part in parts)
    for pattern, replacement in _SPELLINGS:
        days = pc.replace_substring_regex(days, pattern, replacement)
    clock = "2000-01-01 " + times.to_pandas().str.replace(r"\pZ", " ", regex=True)
    moments = pd.to_datetime(clock.str.strip(), format="mixed", errors="coerce", utc=True)
    time = (moments - pd.Timestamp("2000-01-01", tz="UTC")).to_numpy("m8[us]")[time_of]
    orders: dict[DateOrder, str] = {"day_first": r"-\2-\1", "month_first": r"-\1-\2"}
    return {
        order: _days(pc.replace_substring_regex(days, r"-(\d+)\?(\d+)$", swap))[day_of] + time
        for order, swap in orders.items()
    }


def whole_readings(cells: Cells) -> dict[DateOrder, Values]:
    """The different readings under which every cell is a date: none, one or two."""
    could_be = matches(cells[:1], r"\d\D.*\d\d|\d\d\D.*\d|^\pL+.?.\d{4}$|^\d{4}.\pL").any()
    if not could_be or all(np.isnat(dates).any() for dates in date_readings(cells[:20]).values()):
        return {}
    whole = {way: dates for way, dates in date_readings(cells).items() if not np.isnat(dates).any()}
    if len(whole) == 2 and np.array_equal(whole["day_first"], whole["month_first"]):
        del whole["month_first"]
    # 2008-09 and 2009-10, with no other month among them, are spans of two years.
    seasons = {f"{year:02}-{year + 1:02}" for year in range(12)}
    different = {text[2:].replace("/", "-") for text in cells.unique()[:13].to_pylist()}
    return {} if different <= seasons else whole


def ambiguous_dates(frame: pd.DataFrame) -> list[str]:
    """The columns whose order of day and month is still open."""
    return [str(name) for name, series in frame.items() if is_ambiguous(series)]


def is_ambiguous(series: pd.Series) -> bool:
    """Whether a column is still text because its dates read day first and month first."""
    if not isinstance(series.dtype, pd.StringDtype):
        return False
    cells = pa.chunked_array(pa.array(series.dropna())).combine_chunks().cast(pa.string())
    return len(whole_readings(cells)) == 2


def _days(cells: Cells) -> Values:
    texts = cells.to_pandas()
    ways = (pd.to_datetime(texts, format=f"%Y-%{month}-%d", errors="coerce") for month in "mbB")
    return np.asarray(np.fmax.reduce([days.to_numpy("M8[us]") for days in ways]))
