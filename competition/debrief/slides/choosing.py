"""Who chose their final entry by cross-validation and who by the board, and how each fared."""

from collections.abc import Iterator
from itertools import zip_longest

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import MUTED, Chart
from competition.debrief.content import FinalChoice, MethodsPart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Slide, same
from competition.leaderboard.content import ScoredRow
from scoring.debrief.choosing import Way
from scoring.inference.tally import Score
from scoring.wording import count_of, format_score, joined

WAYS: dict[Way, tuple[str, str]] = {  # their words, and tones
    "cv": ("cross-validation", "accent"),
    "board": ("the board", "warning"),
    "both": ("both", "ink"),
    "neither": ("neither", "muted"),
}
Chosen = list[tuple[ScoredRow, FinalChoice]]


def choosing(debrief: Debrief) -> Iterator[Slide]:
    found = debrief.of_methods.content
    chosen = [(team, found.choices[team.key]) for team in debrief.rows_among(found.choices)]
    groups = {way: own for way in WAYS if (own := [c for c in chosen if c[1].way == way])}
    validated = any(c.way in ("cv", "both") or c.passed_over is not None for _, c in chosen)
    if len(chosen) < 2 or not validated:
        return
    by_way = [_rows(way, own, found.means[way]) for way, own in groups.items()]
    rows = [row for own in by_way for row in own]
    # Where not all fit, each group shows teams from all along its range.
    spread = [[own[at] for at in sorted(range(len(own)), key=d.scattered)] for own in by_way]
    in_turn = [row for turn in zip_longest(*spread) for row in turn if row]
    lines = d.Lines(rows, d.leading(rows, [*(own[0] for own in by_way), *in_turn]))
    ringed = (row for row in lines.drawn if row.get("other") is not None)
    rings = [{"place": row["place"], "score": row["other"]} for row in ringed]
    axis = Axis.over_rows([*lines.drawn, *rings])
    title = d.score_title(debrief.metric, f"of the final entry on {debrief.final_units}")
    dot, bar = d.dot_and_bar(title, axis, color=d.TONE)
    spec = lines.plot(
        d.layer("rule", bar, strokeWidth=3, opacity=0.45, strokeCap="round"),
        d.layer("point", {"x": dot["x"]}, rings, color=MUTED, size=110, opacity=1),
        d.only("!datum.is_mean", d.layer("circle", dot, size=110, opacity=1)),
        d.only("datum.is_mean", d.layer("square", dot, size=260, opacity=1)),
        d.margin_notes(),
    )
    columns = {
        "label": "Team",
        "way": "Its final entry is the favourite of",
        **d.score_columns(f"Private {debrief.metric.label}"),
        "other": "The other way's favourite",
    }
    (first, teams), *rest = ((WAYS[way][0], len(own)) for way, own in groups.items())
    counts = [
        f"{count_of(teams, 'team')} chose by {first}",
        *(f"{n:,} by {way}" for way, n in rest),
    ]
    others = len(debrief.teams) - len(chosen)
    left_out = f" Left out: {count_of(others, 'team')} with no such choice." if others else ""
    yield Slide(
        "Cross-validation or the board?",
        f"{joined(counts)}. {_verdict(debrief, found)}".strip(),
        "When your cross-validation and the board disagree, which should you believe?",
        Chart(
            "choosing", "Private scores, by how each entry was chosen", spec, columns, lines.rows
        ),
        "A team chose by whichever favours its final entry; left alone, that is the board. Bars "
        "are ± 1 standard error. Teams differ in their methods too, so this is no experiment."
        f"{_disagreements(debrief, chosen)}{left_out}{lines.undrawn}",
    )


def _rows(way: Way, group: Chosen, mean: Score) -> list[d.Point]:
    """Its teams, under their mean if there are several. The first line names the way."""
    words, tone = WAYS[way]
    rows = [d.with_bar(t.score, t.se, label=t.team, other=c.passed_over) for t, c in group]
    if group[1:]:
        label = f"Mean of {count_of(len(group), 'team')}"
        rows.insert(0, d.with_bar(mean.score, mean.se, label=label, is_mean=True))
    return [
        {**row, "way": words, "tone": tone, "note": "" if at else f"by {words}"}
        for at, row in enumerate(rows)
    ]


def _disagreements(debrief: Debrief, chosen: Chosen) -> str:
    """Within each team, the favourite of one way against that of the other."""
    pairs = [
        (team.score, other) if choice.way == "cv" else (other, team.score)
        for team, choice in chosen
        if (other := choice.passed_over) is not None
    ]
    if not pairs:
        return ""
    sign = debrief.metric.sign
    better = [sign * cv < sign * board for cv, board in pairs if not same(cv, board)]
    return (
        " A ring is the entry that the other way favoured: cross-validation's did better in "
        f"{sum(better):,} of {count_of(len(pairs), 'such team')}, and the board's in "
        f"{better.count(False):,}."
    )


def _verdict(debrief: Debrief, found: MethodsPart) -> str:
    if not {"cv", "board"} <= found.means.keys():
        return ""
    cv, board = (debrief.metric.sign * found.means[way].score for way in ("cv", "board"))
    if same(cv, board):
        return "The first two groups did equally well."
    first, second = "cross-validation", "the board"
    if board < cv:
        first, second = second, first
    ahead = f"Those that chose by {first} beat those by {second}"
    if not (gap := found.cv_over_board):
        return f"{ahead}, but so few can't show that it is more than luck."
    return (
        f"{ahead}, by {format_score(abs(gap.lead), gap.se)} in {debrief.metric.label}: "
        f"{'beyond' if abs(gap.lead) > gap.margin else 'within'} the noise."
    )
