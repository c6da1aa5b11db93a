"""Rounds on the form: so many windows of one length, a week apart in the class's schedule."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

import pandas as pd

from scoring.errors import BadInput
from scoring.spec.moments import Moment, read_cut, stretch_of
from scoring.spec.rounds import ROUND_TIMES

WINDOWS = ("rounds_count", "rounds_after", "rounds_length")
FIELDS = (*WINDOWS, *(f"rounds_{key}" for key in ROUND_TIMES))


def initial_of(rounds: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The length stays empty, which keeps the windows as they are."""
    first = rounds[0] if rounds else {}
    times = {key: first.get(key) for key in ROUND_TIMES}
    return {
        "rounds_count": len(rounds) or None,
        "rounds_after": first.get("after"),
        **{f"rounds_{k}": at and datetime.fromisoformat(str(at)) for k, at in times.items()},
    }


def rounds_from(
    answers: Mapping[str, Any], changed: Collection[str], before: Sequence[Mapping[str, Any]]
) -> list[dict[str, Any]]:
    """The definition's rounds. Raises BadInput."""
    rounds, count = [dict(one) for one in before], answers["rounds_count"]
    if not count:
        return []
    if renewed := any(name in changed for name in WINDOWS):
        cuts = _cuts(answers["rounds_after"], answers["rounds_length"], count)
        rounds = [
            {"name": f"round-{place + 1}", "after": cuts[place], "until": cuts[place + 1]}
            for place in range(count)
        ]
    for key in ROUND_TIMES:
        if renewed or f"rounds_{key}" in changed:
            kept = initial_of(before)[f"rounds_{key}"]
            first = answers[f"rounds_{key}"] if f"rounds_{key}" in changed else kept
            for place, one in enumerate(rounds):
                one[key] = first and first + timedelta(weeks=place)
    return rounds


def _cuts(after: str | None, length: str, count: int) -> list[Moment]:
    try:
        start = read_cut(after)
    except ValueError as wanted:
        raise BadInput(f"rounds.after {wanted}.") from None
    stretch = stretch_of(length)
    if not isinstance(start, date):
        if not (step := stretch[0] if stretch else length[:9].isdecimal() and int(length[:9])):
            raise BadInput("rounds.length must be a whole number, as the times are numbers.")
        return [start + place * step for place in range(count + 1)]
    if not stretch:
        raise BadInput("rounds.length must be a stretch of time, such as 1 week or 2 months.")
    step, unit = (3 * stretch[0], "month") if stretch[1] == "quarter" else stretch
    # From the end of the day, so that the month after 30 September ends on the 31st.
    whole_days = not isinstance(start, datetime)
    if whole_days and unit == "hour":
        raise BadInput("rounds.after needs a time of day, for rounds that are counted in hours.")
    day = pd.Timedelta(days=int(whole_days))
    try:
        steps: list[dict[str, Any]] = [{f"{unit}s": n * step} for n in range(count + 1)]
        offsets = (pd.DateOffset(**one) for one in steps)
        cuts = [(pd.Timestamp(start) + day + offset - day).to_pydatetime() for offset in offsets]
    except (ValueError, OverflowError):
        raise BadInput("rounds.length is too long.") from None
    return [cut.date() if whole_days else cut for cut in cuts]
