"""Is A really better than B?"""

from collections.abc import Iterator

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import Chart
from competition.debrief.content import PairPart
from competition.debrief.parts import opening_pair
from competition.debrief.queries import Debrief
from competition.debrief.slides.reveal import final_scores
from competition.debrief.slides.slide import Menu, Slide, StillComputing, unnamed, with_sign
from competition.leaderboard.content import ScoredRow
from scoring.debrief.disclosure import FEWEST_UNITS
from scoring.wording import count_of, format_score, plural


def pair(debrief: Debrief) -> Iterator[Slide]:
    if debrief.competition.per_team or len(debrief.rows) < 2 or debrief.of_class.job:
        return
    opening = zip("ab", opening_pair(debrief.board.standings), strict=True)
    menus = [Menu(debrief, side, side.upper(), debrief.rows, key) for side, key in opening]
    a, b = (menu.chosen for menu in menus)
    asked = debrief.of_pair(a, b)
    if asked.job:
        raise StillComputing(asked.job)
    found = asked.content
    yield Slide(
        "Is A really better than B?",
        _verdict(debrief, a, b, found),
        f"If two or three of these {plural(debrief.unit)} were different, who would be ahead?",
        final_scores(debrief, "pair", [a, b])
        if found.problem
        else _waterfall(debrief, a, b, found),
        "Any bars add up to the difference. Its line is a 95% paired t interval, "
        f"which covers less often than that on a few skewed errors.{unnamed(debrief)}",
        menus=menus,
    )


def _verdict(debrief: Debrief, a: ScoredRow, b: ScoredRow, found: PairPart) -> str:
    if found.problem:
        return f"These two can't be compared row by row. {found.problem}"
    if not found.drivers:
        return f"{a.team} and {b.team} do equally well on each of {debrief.final_units}."
    if not found.lead:
        return f"{a.team} and {b.team} tie on {debrief.final_units}, with different errors."
    ahead, behind = (a, b) if found.lead > 0 else (b, a)
    lead = format_score(abs(found.lead), found.se)
    verdict = "beyond" if found.clear else "within"
    if found.clear and abs(found.lead) < found.margin:
        verdict = "errors so much larger that it is beyond"
    # On very few units even a win on each is no surprise, whatever the interval says.
    if found.units == 1 or (not found.clear and abs(found.lead) > found.margin):
        return f"{ahead.team} leads {behind.team}, but on only {debrief.final_units}."
    return (
        f"{ahead.team} leads {behind.team} by {lead} in {debrief.metric.label}: "
        f"{verdict} the noise of {debrief.final_units}."
    )


def _steps(debrief: Debrief, found: PairPart) -> list[tuple[str, float]]:
    """The parts of the lead. With two entries' predictions, one row's part gives its outcome."""
    if not debrief.shows_outcomes:
        sides = dict(zip("AB", found.sides, strict=True))
        if any(0 < count < FEWEST_UNITS for count, _ in sides.values()):
            return []
        return [
            (f"{count_of(n, debrief.unit)} for {s}", part) for s, (n, part) in sides.items() if n
        ]
    steps = list(found.drivers)
    if others := found.units - len(steps):
        differing = sum(count for count, _ in found.sides)
        rest = found.lead - sum(part for _, part in steps) if differing > len(steps) else 0.0
        steps.append((count_of(others, f"other {debrief.unit}" if steps else debrief.unit), rest))
    return steps


def _waterfall(debrief: Debrief, a: ScoredRow, b: ScoredRow, found: PairPart) -> Chart:
    lead, steps = found.lead, _steps(debrief, found)
    rows: list[d.Point] = []
    end = 0.0
    for name, part in steps:
        start, end, tone = end, end + part, "accent" if part > 0 else "warning"
        rows.append({"label": name, "part": part, "from": start, "to": end, "tone": tone})
    interval = {"low": lead - found.margin, "high": lead + found.margin}
    rows.append(
        {"label": "The whole difference", "part": lead, "score": lead, "tone": "ink", **interval}
    )
    lines = d.Lines({**row, "note": with_sign(row["part"])} for row in rows)
    axis = Axis.spanning([0, *interval.values(), *(row.get("to", 0) for row in rows)])
    title = ["← B is better   ·   A is better →", f"A is {a.team}, and B is {b.team}"]
    bars = d.span("from", "to", title, axis) | {"color": d.TONE}
    spec = lines.plot(
        d.layer("bar", bars, height={"band": 0.62}, cornerRadius=2),
        *d.dots(title, axis),
        d.margin_notes(),
        d.line_at(0),
    )
    columns = {
        "label": "Unit",
        "part": "Part of A's lead",
        "low": "Interval from",
        "high": "Interval to",
    }
    label = "The difference between two entries, unit by unit"
    return Chart("pair", label, spec, columns, lines.rows)
