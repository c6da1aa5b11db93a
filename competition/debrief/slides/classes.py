"""For classes: which were taken for which, and whether the probabilities came true."""

from collections.abc import Iterator

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, INK, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Menu, Slide, damaged
from scoring.debrief.calibration import CalibrationBin
from scoring.debrief.class_tables import ClassTables
from scoring.debrief.confusion import OTHERS, Confusion
from scoring.wording import count_of, format_share

NAMES_JOINED = 3


def _tables(debrief: Debrief) -> ClassTables:
    details = debrief.of_class.content.classes
    return details.whole if debrief.shows_outcomes else details.discreet


def _rows_note(debrief: Debrief) -> str:
    weighted = bool(debrief.solution.spec.data.weight)
    return " Each row counts once, whatever its weight." * weighted + damaged(debrief)


def confusion(debrief: Debrief) -> Iterator[Slide]:
    matrices = _tables(debrief).confusion
    if not (entries := debrief.rows_among(matrices)):
        return
    menu = Menu(debrief, "shown", "Entry", entries)
    matrix, team = matrices[menu.chosen.key], menu.chosen.team
    said = [_column_name(matrix, column) for column in matrix.columns]
    order = [actual for column in matrix.columns for actual in column]  # keeps the diagonal
    rows = [
        {
            "team": team,
            "actual": matrix.classes[actual],
            "said": said[at],
            "rows": count,
            "share": count / max(sum(counts), 1),
            "place": place,
            "column": at,
            "tone": _tone(matrix, actual, matrix.columns[at]),
            "text": _cell_text(count, sum(counts), roomy=len(said) <= 4),
        }
        for place, actual in enumerate(order)
        for counts in [matrix.counts[actual]]
        for at, count in enumerate(counts)
    ]
    columns = {
        "team": "Entry",
        "actual": "Actual",
        "said": "Predicted",
        "rows": "Rows",
        "share": "Share of the actual class",
    }
    label = "One entry's hidden rows, by actual and predicted class"
    from_chances = debrief.target.to_chances is not None
    yield Slide(
        "Which class was taken for which?",
        _mistakes(team, matrix),
        f"Which kind of mistake would matter more in use, and does {debrief.metric.label} agree?",
        Chart("confusion", label, _grid([matrix.classes[at] for at in order], said), columns, rows),
        "All hidden rows. Blue is right and orange is wrong, darker for a larger share of the "
        "actual class."
        + " A row's prediction is its likeliest class." * from_chances
        + " Columns that would give outcomes away are pooled." * (len(said) < len(matrix.classes))
        + _rows_note(debrief),
        menus=[menu],
    )


def _column_name(matrix: Confusion, column: list[int]) -> str:
    if len(column) > NAMES_JOINED:
        return f"({len(column)} together)"
    return " + ".join(matrix.classes[at] for at in column)


def _tone(matrix: Confusion, actual: int, column: list[int]) -> str:
    """A pooled cell may hold both right and wrong labels."""
    if actual not in column:
        return "warning"
    return "accent" if len(column) == 1 and matrix.classes[actual] != OTHERS else "muted"


def _cell_text(count: int, total: int, *, roomy: bool) -> str:
    if roomy:
        return f"{count:,} ({format_share(count / total)})" if count else "0"
    return f"{count:,}" if count else ""


def _grid(actual: list[str], said: list[str]) -> d.Vega:
    names = {"labelExpr": "columns[datum.value]", "labelLimit": {"expr": "width / length(columns)"}}
    at = {"x": d.steps("column", "Predicted", (), orient="top", ticks=False, domain=False, **names)}
    scale = {"domain": [0, 1], "range": [0.04, 0.6], "type": "sqrt"}
    shade = {"field": "share", "type": "quantitative", "scale": scale, "legend": None}
    spec = d.listing(
        [f"Actual: {name}" for name in actual],
        d.layer("rect", {**at, "color": d.TONE, "opacity": shade}),
        d.layer("text", {**at, "text": d.field("text")}, color=INK, fontWeight=600),
    )
    return {**spec, "params": [*spec["params"], {"name": "columns", "value": said}]}


def _mistakes(team: str, matrix: Confusion) -> str:
    names, counts = matrix.classes, matrix.counts
    if len(names) == 2:
        rare = int(sum(counts[1]) <= sum(counts[0]))
        alarms = counts[1 - rare][rare]
        return (
            f"{team} found {counts[rare][rare]:,} of the {count_of(sum(counts[rare]), 'row')} that "
            f"were “{names[rare]}”, and wrongly said so of "
            f"{count_of(alarms, 'other') if alarms else 'no others'}."
        )
    wrong = [
        (count, actual, column)
        for actual, own in enumerate(counts)
        for count, column in zip(own, matrix.columns, strict=True)
        if count and actual not in column
    ]
    if not wrong:
        return f"No cell shows a mistake by {team}."
    count, actual, column = max(wrong, key=lambda cell: cell[0])
    level = sum(cell[0] == count for cell in wrong) - 1
    tied = f" That is level with {count_of(level, 'other cell')}." if level else ""
    return (
        f"{team} most often took “{names[actual]}” for “{_column_name(matrix, column)}”: "
        f"{count:,} of {count_of(sum(counts[actual]), 'row')}.{tied}"
    )


def calibration(debrief: Debrief) -> Iterator[Slide]:
    curves = _tables(debrief).calibration
    if not (entries := debrief.rows_among(curves)):
        return
    menu = Menu(debrief, "shown", "Entry", entries)
    curve, team, classes = curves[menu.chosen.key], menu.chosen.team, debrief.target.classes
    event = f"“{classes[1]}”" if len(classes) == 2 else "the likeliest class"
    rows: list[d.Point] = [
        {**vars(one), "team": team, "tone": "warning" if _miss(one) else "accent"} for one in curve
    ]
    axis = Axis(-0.02, 1.02)
    x, title = d.along("said", f"Probability given to {event}", axis), "Share that came true"
    at = {"x": x, "y": d.along("happened", title, axis)}
    bar = {"x": x, **d.span("low", "high", title, axis, "y"), "color": d.TONE}
    spec = d.plot(
        d.diagonal(at, 0, 1),
        d.layer("line", at, color=ACCENT, opacity=0.4),
        d.layer("rule", bar, strokeWidth=3, opacity=0.6, strokeCap="round"),
        d.layer("circle", {**at, "color": d.TONE}, size=150, opacity=1),
    )
    columns = {"team": "Entry", "said": "Mean probability", "happened": title}
    columns |= {**d.INTERVAL_COLUMNS, "rows": "Rows"}
    label = "One entry's probabilities against what happened"
    worst = max(curve, key=_miss)
    sentence = f"The probabilities of {team} came true as often as they said, within noise."
    if _miss(worst):
        sentence = (
            f"Where {team} gave {event} about {format_share(worst.said)}, it expected "
            f"{worst.said * worst.rows:,.0f} of {count_of(worst.rows, 'row')} to come true, and "
            f"{worst.happened * worst.rows:,.0f} did: a gap beyond noise."
        )
    yield Slide(
        "Did the probabilities come true?",
        sentence,
        "Could you act on these probabilities as they stand, or only on their order?",
        Chart("calibration", label, spec, columns, rows),
        "All hidden rows, by tenths of probability; small bins are joined"
        + ", as are those that would give outcomes away" * (not debrief.shows_outcomes)
        + ". Honest probabilities lie on the dashes. The bars hold together 19 times in 20."
        + f" The score, {debrief.metric.label}, sees only the order." * debrief.metric.order_only
        + _rows_note(debrief),
        menus=[menu],
    )


def _miss(one: CalibrationBin) -> float:
    """How far the probability lies outside the interval."""
    return max(one.low - one.said, one.said - one.high, 0)
