"""Dates in common spellings. Times with an offset become UTC."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.arrays import Values
from scoring.tables.cells import Cells, distinct, filled, is_empty, matches, pick, to_numpy, trimmed

DateOrder = Literal["day_first", "month_first"]

_MONTHS = [
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
]
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)
}
_NAME = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?P<fraction>\.\d{1,9})?)?\pZ?(?P<half>am|pm)?"
    r" ?(?:z|utc|gmt|(?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_SPELLINGS = [
    rf"^{_WEEKDAY}{date}{_TIME}$"
    for date in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<first>\d\d?)[-/](?P<next>\d\d?)[-/]{_YEAR}",
        r"(?P<first>\d\d?)\. ?(?P<next>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<first>\d\d)\.(?P<next>\d\d)\.(?P<year>\d\d)",
        rf"{_DAY}[-/ ]?{_NAME}[-/, ]*{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}[-/, ]+{_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_NAME}[- ](?P<year>\d{{4}})",
    )
]
_NOT_A_DATE = np.datetime64("NaT", "us")


def date_readings(cells: Cells) -> dict[DateOrder, Values]:
    """The cells read day first and month first, with NaT where one is no date that way."""
    try:
        cells[:1].cast(pa.timestamp("us"))
        iso = to_numpy(cells.cast(pa.timestamp("us")).cast(pa.int64())).view("M8[us]")
        return {"day_first": iso, "month_first": iso}
    except pa.ArrowInvalid:
        pass
    different, rows = distinct(cells)
    different = pc.ascii_lower(trimmed(different))
    day_first, month_first = np.full((2, len(different)), _NOT_A_DATE)
    for spelling in _SPELLINGS:
        left = np.flatnonzero(np.isnat(day_first) & np.isnat(month_first))
        found = pc.extract_regex(pick(different, left), spelling)
        places = left[to_numpy(found.is_valid())]
        if len(places):
            parts = dict(zip(found.type.names, found.drop_null().flatten(), strict=True))
            first, second = parts.get("first"), parts.get("next")
            day_first[places] = _assemble({"day": first, "month": second} | parts)
            month_first[places] = _assemble({"day": second, "month": first} | parts)
    return {"day_first": day_first[rows], "month_first": month_first[rows]}


def whole_readings(cells: Cells) -> dict[DateOrder, Values]:
    """The different readings under which every cell is a date: none, one or two."""
    if not len(cells) or not matches(cells[:1], r"\d.*[-/. a-zA-Z].*\d|^\pL+.?.\d{4}$")[0]:
        return {}
    if all(np.isnat(dates).any() for dates in date_readings(cells[:20]).values()):
        return {}
    whole = {way: dates for way, dates in date_readings(cells).items() if not np.isnat(dates).any()}
    if len(whole) == 2 and np.array_equal(whole["day_first"], whole["month_first"]):
        del whole["month_first"]
    return whole


def _integers(cells: Cells | None, absent: int = 0) -> Values:
    if cells is None:
        return np.array(absent)
    return filled(pc.if_else(is_empty(cells), None, cells).cast(pa.int64()), absent)


def _assemble(parts: dict[str, Cells | None]) -> Values:
    months = parts["month"]
    assert months is not None
    names, rows = distinct(months)
    month = np.array([_MONTH_NUMBERS.get(name) or int(name) for name in names.to_pylist()])[rows]
    year, day = _integers(parts["year"]), _integers(parts["day"], 1)
    year = np.where(year < 69, year + 2000, np.where(year < 100, year + 1900, year))
    hour, minute, second = (_integers(parts[name]) for name in ("hour", "minute", "second"))
    valid = (month >= 1) & (month <= 12) & (hour < 24) & (minute < 60) & (second < 60)
    hour = np.where(is_empty(parts["half"]), hour, hour % 12 + 12 * matches(parts["half"], "pm"))
    zone = 60 * _integers(parts["zone_hour"]) + _integers(parts["zone_minute"])
    minutes = 60 * hour + minute - np.where(matches(parts["sign"], "-"), -zone, zone)
    micros = _integers(pc.utf8_rpad(pc.utf8_slice_codeunits(parts["fraction"], 1, 7), 6, "0"))
    start = (12 * (year - 1970) + month - 1).astype("M8[M]")
    days = start.astype("M8[D]") + (day - 1).astype("m8[D]")
    valid &= days.astype("M8[M]") == start
    time = ((60 * minutes + second) * 10**6 + micros).astype("m8[us]")
    return np.where(valid, days + time, _NOT_A_DATE)
