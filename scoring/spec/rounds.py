"""The tables `[[rounds]]`: the windows through which a cut by time rolls forward."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any

from pydantic import Field

from scoring.spec.moments import Moment
from scoring.spec.rules import Deadline, Rules, Start, schedule_problems
from scoring.spec.section import MAX_SLUG, SLUG, Section, repeats
from scoring.spec.split import DEFAULT_HIDDEN, SplitDesign

MAX_ROUNDS = 52
ROUND_TIMES = ("opens", "closes", "reveals")


class Round(Section):
    name: str = Field(pattern=SLUG, max_length=30)
    after: Moment
    until: Moment | None = None  # left out: where the next one starts, or the table ends
    opens: Start = None
    closes: Deadline = None
    reveals: Start = None


def rules_of_round(rules: Rules, rounds: Sequence[Round], place: int) -> Rules:
    """The whole's opening is the first round's, and its other times are the last one's."""
    first, last = place == 0, place == len(rounds) - 1
    inherits = {"opens": first, "closes": last, "late_until": last, "reveals": last}
    times = {
        key: getattr(rounds[place], key, None) or (getattr(rules, key) if inherited else None)
        for key, inherited in inherits.items()
    }
    return rules.model_copy(update=times)


def round_problems(
    rounds: Sequence[Round], slug: str, split: SplitDesign, rules: Rules
) -> Iterator[str]:
    """A sentence for each way in which rounds don't follow one another, or don't suit the split."""
    if not rounds:
        return
    if split.kind != "time":
        yield "Rounds need a split by time: set split.kind to “time”."
    given = [key for key in ("after", "last", "until") if getattr(split, key) is not None]
    for key in given + ["hidden"] * (split.hidden != DEFAULT_HIDDEN):
        yield f"split.{key} has no use beside rounds, which say where to cut. Remove it."
    yield from repeats("rounds", (one.name for one in rounds))
    if len(longest := f"{slug}-{max((one.name for one in rounds), key=len)}") > MAX_SLUG:
        yield f"A round's slug can have {MAX_SLUG} characters, and “{longest}” has more."
    cuts = [cut for one in rounds for cut in (one.after, one.until) if cut is not None]
    if len({isinstance(cut, date) for cut in cuts}) > 1:
        yield "The rounds must all be cut by dates, or all by numbers."
        return
    for place, one in enumerate(rounds):
        if one.until is not None and _end(one.until) <= _end(one.after):
            yield f"Round “{one.name}” is empty: its until must be later than its after."
        for problem in schedule_problems(rules_of_round(rules, rounds, place)):
            yield f"In round “{one.name}”, {problem.replace('rules.', '')}"
    for early, late in pairwise(rounds):
        end = early.after if early.until is None else early.until
        if _end(late.after) < _end(end) or late.after == early.after:
            yield (
                f"Rounds “{early.name}” and “{late.name}” overlap: “{late.name}” starts after "
                f"{late.after}, before “{early.name}” has ended. List them in order."
            )
        shown, closes = early.reveals or early.closes, late.closes or late.reveals
        if shown and closes and bool(shown.tzinfo) == bool(closes.tzinfo) and closes <= shown:
            yield f"Round “{late.name}” would close before “{early.name}” is revealed."


def _end(cut: Moment) -> Any:
    """A day counts whole."""
    return datetime.combine(cut, time.max) if type(cut) is date else cut
