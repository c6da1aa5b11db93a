"""The board across splits: did the same team win, and whose predictions move most?"""

from collections.abc import Iterator
from itertools import compress

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Slide, best_of, naming, same, subject
from competition.leaderboard.content import axis_of
from scoring.inference.ranking import TIE
from scoring.refits.boards import SplitsRow
from scoring.refits.movement import MOVEMENT_NOTE, movement_label
from scoring.wording import count_of, format_number, format_share, plural


def _names(rows: list[SplitsRow]) -> list[str]:
    return [row.team for row in rows]


def _in_doubt(row: SplitsRow) -> bool:
    return not row.rank and any(f.kind in ("implausibly_good", "refit_leaks") for f in row.flags)


def _doubted(debrief: Debrief) -> str:
    rows = list(filter(_in_doubt, debrief.across_splits))
    return f" Left out, for a refit that is in doubt: {naming(_names(rows))}." if rows else ""


def same_team(debrief: Debrief) -> Iterator[Slide]:
    teams = [row for row in debrief.across_splits if row.win_share is not None]
    scored = zip(*(team.split_scores for team in teams), strict=True)
    splits = sum(None not in scores for scores in scored)
    if len(teams) < 2 or splits < 2:
        return
    top = best_of(teams, lambda team: team.win_share or 0)
    firsts = {row.key: row.team for row in debrief.teams if row.rank == 1}
    winners = [team for team in teams if team.key in firsts]
    fields = ("team", "win_share", "split_sd", "rank_low", "rank_high")
    rows = [
        d.with_bar(team.score, team.se, **{name: getattr(team, name) for name in fields})
        | {"label": team.team, "note": f"won {format_share(team.win_share or 0)}"}
        | {"tone": "accent" if team in top else "ink"}
        for team in teams
    ]
    shown = d.leading(teams, [top[0], *winners[:1], *top[1:2]])
    lines, drawn = d.Lines(rows, shown), list(compress(teams, shown))
    axis, title = axis_of(drawn), d.score_title(debrief.metric, "of each team's refit")
    scores = [(place, score) for place, team in enumerate(drawn) for score in team.split_scores]
    cloud = d.cloud(scores, title, axis, color=ACCENT, size=24, opacity=0.35)
    spec = lines.plot(cloud, *d.dots(title, axis), d.margin_notes())
    columns = {
        "team": "Team",
        **d.score_columns(debrief.metric.label),
        "split_sd": "SD between splits",
        "win_share": "Share of wins",
        "rank_low": "Could rank from",
        "rank_high": "Could rank to",
    }
    sentence = (
        f"{subject(_names(top), 'won', 'each won')} {format_share(top[0].win_share or 0)} "
        f"of {count_of(splits, 'split')}"
    )
    if others := sum(bool(team.win_share) for team in teams) - len(top):
        sentence += f", and {count_of(others, 'other team')} won or tied at least one"
    if len(firsts) == 1 and winners == top:
        sentence += ". It won the final board too"
    elif len(firsts) == 1:
        share = f"won {format_share(winners[0].win_share or 0)}" if winners else "is not here"
        sentence += f". The final board's winner, {naming([*firsts.values()])}, {share}"
    units = plural(debrief.unit)
    basis = (
        f"A split scores its checked {units} and all the hidden ones, so splits share many rows"
        if debrief.competition.revealed
        else f"Until the reveal these are self-reported, on the training {units}"
    )
    yield Slide(
        "Did the same team win?",
        f"{sentence}.",
        "Which says more about a method: winning the one split, or winning many?",
        Chart("same-team", "Each team's scores on the shared splits", spec, columns, lines.rows),
        "Small dots are splits; a bar is the score over all of them ± 1 standard error. "
        f"{basis}. Teams that tie share the win.{_doubted(debrief)}{lines.undrawn}",
    )


def movement(debrief: Debrief) -> Iterator[Slide]:
    """Only the revealed board has it."""
    known = [r for r in debrief.across_splits if r.movement is not None and not _in_doubt(r)]
    known.sort(key=lambda row: -(row.movement or 0))
    teams = [row for row in known if not row.reference]
    if len(teams) < 2 or not teams[0].movement:
        return
    # What is left of a constant's movement is rounding error.
    moved = {r.key: m if (m := r.movement or 0) > TIE * teams[0].movement else 0.0 for r in known}
    most, least = (best_of(teams, lambda row: moved[row.key], sign) for sign in (-1, 1))
    rows = [
        {
            "label": row.team,
            "movement": moved[row.key],
            "score": row.score,
            "note": format_number(moved[row.key]),
            "tone": "muted" if row.reference else "warning" if row in most else "accent",
        }
        for row in known
    ]
    lines = d.Lines(rows, d.leading(known, [*most[:2], *least[:2], *teams]))
    title = movement_label(debrief.target)
    axis = Axis(0, 1.05 * max(row["movement"] for row in lines.drawn))
    bars = {"x": d.along("movement", title, axis), "color": d.TONE}
    spec = lines.plot(d.layer("bar", bars, height={"band": 0.62}, cornerRadius=2), d.margin_notes())
    high, low = moved[most[0].key], moved[least[0].key]
    sentence = (
        f"Of the teams, {subject(_names(most), 'moves', 'move')} most between refits, by "
        f"{format_number(high)}, and {naming(_names(least))} least, by {format_number(low)}."
    )
    if same(high, low):
        sentence = f"Every team's predictions move by {format_number(high)} between refits."
    columns = {"label": "Team", "movement": title, "score": f"{debrief.metric.label} across splits"}
    ends = {row.key for row in (*most, *least)}
    yield Slide(
        "Who moves most with the training rows?",
        sentence,
        "What makes a method move? Is the one that moves least the best?",
        Chart("movement", "How far predictions move between refits", spec, columns, lines.rows),
        f"Each refit predicts the same hidden {plural(debrief.unit)} from other training rows. "
        f"Any grey bars are reference models. {MOVEMENT_NOTE}{_doubted(debrief)}{lines.undrawn}",
        notes=[(team, note) for team, note in debrief.methods if team.key in ends],
    )
