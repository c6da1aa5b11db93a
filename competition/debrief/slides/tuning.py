"""Over-tuning: one team's path, and every team's gap."""

from collections.abc import Iterator
from typing import Any

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, WARNING, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Menu, Slide, best_of, naming, same
from competition.leaderboard.content import ScoredRow
from scoring.inference.tuning.history import MANY_LOOKS
from scoring.wording import count_of, format_number, format_score

SIDES = {"Public": ACCENT, "Private": WARNING}
LATER = "The private rows are later, so a gap can come from tuning or from time: none is flagged."


def _flagged(team: ScoredRow) -> bool:
    return any(flag.kind == "over_tuned" for flag in team.flags)


def _gap(team: ScoredRow) -> float:
    return team.gap or 0


def _applies(debrief: Debrief) -> bool:
    return debrief.has_both_sides and any(team.submissions > 1 for team in debrief.teams)


def _shows_tuning(team: ScoredRow) -> tuple[bool, bool, bool, bool, float]:
    """A team that is flagged after many looks or, failing that, a flattered one that didn't win."""
    many, gap = team.submissions >= MANY_LOOKS, _gap(team) / (team.gap_se or 1)
    return team.submissions > 1, many and _flagged(team), team.rank != 1, many, gap


def path(debrief: Debrief) -> Iterator[Slide]:
    if not _applies(debrief):
        return
    menu = Menu(debrief, "team", "Team", debrief.teams, max(debrief.teams, key=_shows_tuning).key)
    team, looks, metric = menu.chosen, debrief.looks_of(menu.chosen), debrief.metric
    if not looks:
        return
    rows: list[dict[str, Any]] = []
    best = looks[0]
    for number, look in enumerate(looks, 1):
        if not same(look[0].score, best[0].score):
            best = min(best, look, key=lambda own: metric.sign * own[0].score)
        for side, own, so_far in zip(SIDES, look, best, strict=True):
            score = {"score": own.score, "se": own.se, "n": own.n}
            rows.append({"number": number, "side": side, **score, "kept": so_far.score})
    axis = Axis.over([(row["score"], row["se"] / 4) for row in rows])
    axis = axis.holding(*(side.score for side in best))
    ticks = {"tickMinStep": 1, "format": "d", "tickCount": min(len(looks), 10), "grid": False}
    x = d.quantity("number", "Submission", Axis(0.7, len(looks) + 0.3), ticks)
    shared = {"x": x, "color": d.legend("side", SIDES)}
    kept, sent = (
        {**shared, "y": d.along(y, d.score_title(metric), axis)} for y in ("kept", "score")
    )
    spec = d.plot(
        d.layer("line", kept, strokeWidth=3.5, interpolate="step-after"),
        d.layer("circle", sent, size=110 if len(looks) < 25 else 35, opacity=0.55),
    )
    label = "A team's public and private scores, in the order submitted"
    columns = {"number": "Submission", "side": "Rows", **d.score_columns(metric.label)}
    public, private = (
        f"from {format_number(first.score)} to {format_number(last.score)}"
        for first, last in zip(looks[0], best, strict=True)
    )
    tries = count_of(len(looks), "submission")
    sentence = (
        f"In {tries}, {team.team} took its public {metric.label} {public}, "
        f"while the private one went {private}."
    )
    if best is looks[0]:
        sentence = f"In {tries}, {team.team} never bettered its first public score."
    if len(looks) == 1:
        sentence = f"{team.team} made one submission, so it had nothing to tune."
    elif team.gap is not None and not debrief.solution.facts.periods:
        sentence += f" It is {'' if _flagged(team) else 'not '}flagged as over-tuned."
    yield Slide(
        "Over-tuning: did the gains carry over?",
        sentence,
        "At which submission would you have stopped, and how could you have known?",
        Chart("path", label, spec, columns, rows),
        "Dots are submissions. The lines follow whichever was best so far on the public rows."
        + f" {LATER}" * bool(debrief.solution.facts.periods),
        menus=[menu],
    )


def gaps(debrief: Debrief) -> Iterator[Slide]:
    teams = [team for team in debrief.teams if team.gap is not None]
    if not _applies(debrief) or len(teams) < 2:
        return
    flagged = [team for team in teams if _flagged(team)]
    axis = Axis.over([(_gap(team), team.gap_se or 0) for team in teams])
    axis = axis.holding(0, *map(_gap, flagged))
    wild = {team.key for team in teams if axis.beyond(_gap(team)) > 0}
    top = best_of(flagged or [team for team in teams if team.key not in wild], _gap)
    by_gap = sorted(teams, key=lambda t: (not _flagged(t), t.key in wild, -_gap(t)))
    rows: list[d.Point] = [
        d.with_bar(team.gap, team.gap_se, team=team.team, looks=team.submissions)
        | {"flag": "over-tuned" * _flagged(team), "tone": "warning" if _flagged(team) else "accent"}
        | {"jitter": 4 * d.scattered(at)}
        for at, team in enumerate(by_gap)
    ]
    most = max(team.submissions for team in teams)
    values = [step * 10**power for power in range(6) for step in (1, 2, 5)]
    ticks = {"values": [value for value in values if value <= most * 1.25], "grid": False}
    x = d.quantity("looks", "Submissions", Axis(0.85, most * 1.25), ticks, type="log")
    later, few = debrief.solution.facts.periods, len(rows) <= 60
    title = "Gap, after allowing for hard times" if later else "The public score flattered by"
    dot, bar = d.dot_and_bar(title, axis, "y", x=x, color=d.TONE)
    dot["tooltip"] = d.field("team")
    aside, on_right = {"expr": "datum.jitter"}, rows[0]["looks"] ** 2 > most
    beside = {"align": "right", "dx": -14} if on_right else {"align": "left", "dx": 14}
    spec = d.plot(
        d.line_at(0, "y"),
        d.layer("rule", bar, strokeWidth=2, opacity=0.4 if few else 0.12, xOffset=aside),
        d.layer("circle", dot, rows[::-1], size=110 if few else 40, opacity=0.8, xOffset=aside),
        d.layer("text", {**dot, "text": d.field("team")}, rows[:1], fontWeight=600, **beside),
    )
    columns = {"team": "Team", "looks": "Submissions", **d.score_columns("Gap"), "flag": "Flag"}
    who = naming([team.team for team in by_gap[: len(top)]])
    gap = format_score(_gap(by_gap[0]), by_gap[0].gap_se or 0)
    if len(top) == 1:
        gap += f" after {count_of(top[0].submissions, 'submission')}"
    largest = f"the largest gap{' on the scale' * bool(wild)}"
    sentence = f"No team is flagged as over-tuned; {largest}, for {who}, is {gap}."
    method = (
        "Orange is flagged, as luck does to 1 entry in 100, and more often to the best of many."
    )
    if later:
        sentence = (
            f"This split can't tell tuning from a change over time; {largest}, for {who}, is {gap}."
        )
        method = f"{LATER} The bars leave out how much one period differs from the next."
    if flagged:
        sentence = (
            f"{len(flagged):,} of {len(teams):,} teams {'is' if len(flagged) == 1 else 'are'} "
            f"flagged as over-tuned: the public score flattered {who} by {gap}."
        )
    yield Slide(
        "Over-tuning: what does each look cost?",
        sentence,
        "Nobody saw a public outcome. So how can a model come to fit the public rows?",
        Chart("gaps", "Each team's gap against its number of submissions", spec, columns, rows),
        "A dot is a team, ± 1 standard error, after allowing for which rows were hard. " + method,
    )
