"""Did intervals and quantiles hold as often as they promised?"""

from collections.abc import Iterator

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, MUTED, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Menu, Slide, damaged
from scoring.debrief.coverage import Coverage
from scoring.wording import count_of, format_number

TONES = {"too seldom": "warning", "as promised": "accent", "too often": "muted"}


def _actual(row: d.Point) -> str:
    """With a decimal where it has one, so that 94.6% doesn't read as a kept 95%."""
    return f"{round(row['score'], 1):g}%"


def _verdict(own: Coverage) -> str:
    if own.high < own.promised:
        return "too seldom"
    return "too often" if own.low > own.promised else "as promised"


def _rows(debrief: Debrief, *, ranges: bool) -> list[d.Point]:
    """One for each promise of a range, or else of a bound, in the board's order. In percent."""
    found = debrief.of_class.content.coverages
    return [
        {
            "key": row.key,
            "label": row.team,
            "reference": row.reference,
            "promised": round(100 * own.promised, 8),
            "score": 100 * own.actual,
            "low": 100 * own.low,
            "high": 100 * own.high,
            "width": own.width,
            "verdict": _verdict(own),
        }
        for row in debrief.rows
        for own in found.get(row.key, ())
        if (own.width is not None) == ranges
    ]


def ranges(debrief: Debrief) -> Iterator[Slide]:
    """Each entry's intervals, or the range between its outermost quantiles."""
    if not (entries := _rows(debrief, ranges=True)):
        return
    promised, teams = entries[0]["promised"], [row for row in entries if not row["reference"]]
    for row in entries:
        row |= {"tone": TONES[row["verdict"]], "note": f"width {format_number(row['width'])}"}
    narrowest = min(teams or entries, key=lambda row: row["width"])
    lines = d.Lines(entries, d.leading(entries, [*teams[:1], narrowest]))
    title = f"Outcomes within their intervals, in % ({promised:g}% were promised)"
    axis = Axis.spanning([promised, *lines.bar_ends])
    spec = lines.plot(d.line_at(promised), *d.dots(title, axis), d.margin_notes())
    columns = {"label": "Entry", "promised": "Promised, %", "score": "Held, %"}
    columns |= {**d.INTERVAL_COLUMNS, "width": "Mean width"}
    outermost = " An interval runs from the lowest quantile to the highest."
    yield Slide(
        "Did the intervals hold?",
        _ranges_finding(teams or entries, narrowest),
        "Anyone can cover more by going wider. What does it take to be narrow and still hold?",
        Chart("coverage", "Promised and actual coverage, beside width", spec, columns, lines.rows),
        f"On {_units(debrief)}, in the board's order. The dashed line is the promise, and bars are "
        "95% confidence intervals. Orange bars lie wholly below the line, and grey ones above."
        + outermost * bool(_rows(debrief, ranges=False))
        + lines.undrawn
        + damaged(debrief),
    )


def _units(debrief: Debrief) -> str:
    return ("each team's own " if debrief.competition.per_team else "the ") + debrief.final_units


def _ranges_finding(rows: list[d.Point], narrowest: d.Point) -> str:
    def held(row: d.Point) -> str:
        return f"held {_actual(row)} at a width of {format_number(row['width'])}"

    first = rows[0]
    sentence = f"Of a promised {first['promised']:g}%, {first['label']} {held(first)}."
    if narrowest["width"] < first["width"]:
        sentence += f" The narrowest, {narrowest['label']}, {held(narrowest)}."
    if rows[1:]:
        short = sum(row["verdict"] == "too seldom" for row in rows)
        who = count_of(len(rows), "reference model" if first["reference"] else "team")
        sentence += f" Clearly short of the promise: {f'{short:,}' if short else 'none'} of {who}."
    return sentence


def quantiles(debrief: Debrief) -> Iterator[Slide]:
    """How many outcomes fell at or below each quantile."""
    if not (rows := _rows(debrief, ranges=False)):
        return
    menu = Menu(debrief, "entry", "Entry", debrief.rows_among(debrief.of_class.content.coverages))
    chosen, behind = menu.chosen, {row.key for row in menu.behind}
    own = [row for row in rows if row["key"] == chosen.key]
    others = [row for row in rows if row["key"] in behind]
    axis, title = Axis(-2, 102), "Outcomes at or below it, in %"
    x = d.along("promised", "The quantile's level, in %", axis)
    at, bar = d.dot_and_bar(title, axis, "y", x=x)
    spec = d.plot(
        d.diagonal(at, 0, 100),
        d.layer("line", {**at, "detail": d.field("key")}, others, color=MUTED, opacity=0.3),
        d.layer("circle", at, others, color=MUTED, size=35, opacity=0.5),
        d.layer("line", at, own, color=ACCENT, strokeWidth=2),
        d.layer("rule", bar, own, color=ACCENT, strokeWidth=3, opacity=0.6),
        d.layer("circle", at, own, color=ACCENT, size=130, opacity=1),
    )
    columns = {"label": "Entry", "promised": "Level, %", "score": "At or below, %"}
    columns |= d.INTERVAL_COLUMNS
    label = "Quantiles' levels against the outcomes below them"
    worst = max(own, key=lambda row: abs(row["score"] - row["promised"]))
    furthest = ", the furthest from its level" * (len(own) > 1)
    noise = "within" if worst["verdict"] == "as promised" else "beyond"
    yield Slide(
        "Were the quantiles where they promised?",
        f"For {chosen.team}, {_actual(worst)} of the outcomes fell at or below the "
        f"{worst['promised']:g}% quantile{furthest}. That gap is {noise} its error bar.",
        "Constant quantiles can keep their promises too. What else does the score reward?",
        Chart("quantiles", label, spec, columns, rows),
        f"On {_units(debrief)}. Blue is the chosen entry, with 95% confidence intervals, and up to "
        f"{d.MOST_BEHIND} others are grey. A kept promise lies on the dashed line, or above it "
        "where outcomes often equal the quantile, as counts do." + damaged(debrief),
        menus=[menu],
    )
