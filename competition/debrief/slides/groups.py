"""Who is it wrong for?"""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import MUTED, Chart
from competition.debrief.content import GroupScores
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Menu, Slide, damaged, scored, with_sign
from competition.leaderboard.content import ScoredRow
from scoring.debrief.groups import GroupScore
from scoring.wording import count_of, format_number

MARKS = {"": "", "worse": "served worse", "too small": "too small to say"}
TONES = {"": "accent", "worse": "warning", "too small": "muted"}
COMMON = 0.15  # well above the share of entries that chance alone marks


def groups(debrief: Debrief) -> Iterator[Slide]:
    for number, (column, found) in enumerate(debrief.groups.items(), 1):
        if scores := {row.key: own for row in debrief.rows if (own := found.get(row.key))}:
            yield _column(debrief, column, scores, f"groups-{number}")


def _typical(debrief: Debrief, scores: GroupScores) -> int:
    """An entry to open with: one that fails a group, if a good part of the class does so too.

    Failing that, a reference model that does. A constant fails groups as a matter of course.
    """
    teams = [key for key in scores if key > 0]
    learners = {fit.key for fit in debrief.fits if fit.reference.model != "constant"}
    for keys in (teams, [key for key in scores if key in learners]):
        failing = [(g.value, key) for key in keys for g in scores[key] if g.mark == "worse"]
        for worst, count in Counter(value for value, _ in failing).most_common(1):
            if count >= COMMON * len(keys):
                return [key for value, key in failing if value == worst][(count - 1) // 2]
    return next(iter(teams or scores))


def _column(debrief: Debrief, column: str, scores: GroupScores, name: str) -> Slide:
    menu = Menu(debrief, "entry", "Entry", debrief.rows_among(scores), _typical(debrief, scores))
    entry, metric = menu.chosen, debrief.metric
    own = scores[entry.key]
    known = [group for group in own if group.score is not None]
    worst_first = sorted(known, key=lambda g: (g.mark != "worse", -metric.sign * (g.score or 0)))
    points = [
        d.with_bar(**vars(group), team=entry.team, label=f"{group.value} ({group.n:,})")
        | {"tone": TONES[group.mark], "note": _note(group)}
        for group in own
    ]
    lines = d.Lines(points, d.leading(own, worst_first))
    places = {row["value"]: row["place"] for row in lines.drawn}
    teams = [key for key in scores if key > 0]
    whole = (entry.overall or entry).score
    others = [
        (places[group.value], group.score)
        for key in teams[:: 1 + len(teams) // d.MOST_BEHIND]
        if key != entry.key
        for group in scores[key]
        if group.value in places
    ]
    axis = Axis.spanning([1.0 if metric.higher_is_better else 0.0, whole, *lines.bar_ends])
    title = d.score_title(metric, "on all hidden rows")
    cloud = d.cloud(others, title, axis, color=MUTED, size=24, opacity=0.35)
    spec = lines.plot(cloud, d.line_at(whole), *d.dots(title, axis), d.margin_notes())
    columns = {
        "team": "Entry",
        "value": column,
        "n": "Rows",
        **d.score_columns(metric.label),
        "mean_error": "Mean error",
        "mark": "Mark",
    }
    return Slide(
        f"Who is it wrong for? By {column}",
        _finding(debrief, entry, worst_first, [scores[key] for key in teams]),
        "Who would bear these errors in use, and does the overall score speak for them?",
        Chart(name, f"One entry's score for each value of {column}", spec, columns, lines.rows),
        "Rows in brackets, bars ± 1 standard error, dashes at the overall score, other teams in "
        "grey. Mean error is actual minus predicted."
        + " Groups that would give outcomes away are pooled." * (not debrief.shows_outcomes)
        + lines.undrawn
        + damaged(debrief),
        menus=[menu],
        all_rows=partial(debrief.group_rows, column),
    )


def _note(group: GroupScore) -> str:
    error = group.mean_error
    signed = "" if error is None else f"mean error {with_sign(error)}"
    mark = MARKS[group.mark] if group.score is not None else "one outcome only"
    return " · ".join(filter(None, (mark, signed)))


def _finding(
    debrief: Debrief, entry: ScoredRow, worst_first: list[GroupScore], teams: list[list[GroupScore]]
) -> str:
    label = debrief.metric.label
    if not worst_first:
        return f"No group has the different outcomes that {label} needs."
    worst, whole = worst_first[0], format_number((entry.overall or entry).score)
    if worst.mark != "worse":
        small = sum(group.mark == "too small" for group in worst_first)
        verb = "is" if small == 1 else "are"
        but = f", but {small} of {len(worst_first)} {verb} too small to say"
        return f"{entry.team} serves no group worse beyond noise{but if small else ''}."
    alike = sum(g.value == worst.value and g.mark == "worse" for own in teams for g in own)
    shared = f" That holds for {alike:,} of {len(teams):,} teams." if len(teams) > 1 else ""
    more = sum(group.mark == "worse" for group in worst_first) - 1
    also = f" Also served worse: {count_of(more, 'other group')}." if more else ""
    return (
        f"{entry.team} serves “{worst.value}” worse, beyond noise: "
        f"{label} {scored(worst)}, against {whole} overall.{shared}{also}"
    )
