"""Over-tuning: one team's path, and every team's gap."""

from collections.abc import Iterator
from statistics import median

from competition.core.axis import Axis
from competition.core.charts import ACCENT, INK, WARNING, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides import drawing as d
from competition.debrief.slides.slide import Menu, Slide
from competition.leaderboard.queries import Row
from scoring.history import MANY_LOOKS
from scoring.wording import count_of, format_number, format_score

FAR = 15  # times the typical gap: one such dot would flatten all the others


def _flagged(team: Row) -> bool:
    return any(flag["kind"] == "over_tuned" for flag in team["flags"])


def _applies(debrief: Debrief) -> bool:
    return debrief.has_private and any(team["submissions"] > 1 for team in debrief.teams)


def path(debrief: Debrief) -> Iterator[Slide]:
    if not _applies(debrief):
        return
    busiest = max(
        debrief.teams,
        key=lambda t: (_flagged(t) and t["submissions"] >= MANY_LOOKS, t["submissions"]),
    )
    team = debrief.chosen("team", busiest["key"])
    looks, metric = debrief.looks_of(team), debrief.metric
    if not looks:
        return
    rows, best = [], looks[0]
    for number, look in enumerate(looks, 1):
        best = min(best, look, key=lambda own: metric.sign * own[0]["score"])
        for side, at in (("Public", 0), ("Private", 1)):
            rows.append({"number": number, "side": side, **look[at], "kept": best[at]["score"]})
    axis = Axis.over([(row["score"], 0.0) for row in rows])
    ticks = {"tickMinStep": 1, "format": "d", "tickCount": min(len(looks), 10), "grid": False}
    scale = {"domain": [0.7, len(looks) + 0.3], "nice": False, "zero": False}
    x = {
        "field": "number",
        "type": "quantitative",
        "title": "Submission",
        "scale": scale,
        "axis": ticks,
    }
    shared = {"x": x, "color": d.legend("side", {"Public": ACCENT, "Private": WARNING})}
    title = d.score_title(metric)
    spec = d.plot(
        d.layer(
            "line",
            {**shared, "y": d.along("kept", title, axis)},
            strokeWidth=3.5,
            interpolate="step-after",
        ),
        d.layer(
            "circle",
            {**shared, "y": d.along("score", title, axis)},
            size=110 if len(looks) < 25 else 35,
            opacity=0.55,
        ),
    )
    columns = {
        "number": "Submission",
        "side": "Rows",
        "score": metric.label,
        "se": "Standard error",
    }
    public, private = (
        f"from {format_number(looks[0][at]['score'])} to {format_number(best[at]['score'])}"
        for at in (0, 1)
    )
    tries = count_of(len(looks), "submission")
    sentence = (
        f"In {tries}, {team['team']} took its public {metric.label} {public}, "
        f"while the private one went {private}."
    )
    if best is looks[0]:
        sentence = f"In {tries}, {team['team']} never bettered its first public score."
    yield Slide(
        "Over-tuning: did the gains carry over?",
        sentence,
        "At which submission would you have stopped, and how could you have known?",
        Chart(
            "path",
            "A team's public and private scores, in the order submitted",
            spec,
            columns,
            rows,
        ),
        "Dots are submissions. The lines follow whichever was best so far on the public rows.",
        menus=[Menu("team", "Team", debrief.teams, team)],
    )


def gaps(debrief: Debrief) -> Iterator[Slide]:
    teams = [team for team in debrief.teams if team["gap"] is not None]
    if not _applies(debrief) or len(teams) < 2:
        return
    reach = FAR * median(abs(team["gap"]) + team["gap_se"] for team in teams)
    far = {
        t["key"]
        for t in teams
        if abs(t["gap"]) > reach > 0 and t["gap_se"] > reach / 2 and not _flagged(t)
    }
    by_gap = sorted(teams, key=lambda t: (not _flagged(t), t["key"] in far, -t["gap"]))
    flagged = [team for team in by_gap if _flagged(team)]
    rows = [
        d.with_bar(
            {
                "team": team["team"],
                "looks": team["submissions"],
                "x": team["submissions"] * 1.06 ** d.scattered(at),
                "score": team["gap"],
                "se": team["gap_se"],
                "flag": "over-tuned" * _flagged(team),
                "tone": "warning" if _flagged(team) else "accent",
            }
        )
        for at, team in enumerate(by_gap)
    ]
    near = rows[: len(rows) - len(far)]
    axis = d.spanning([0, *(row[end] for row in near for end in ("low", "high"))])
    most = max(team["submissions"] for team in teams)
    values = [step * 10**power for power in range(6) for step in (1, 2, 5)]
    x = {
        "field": "x",
        "type": "quantitative",
        "title": "Submissions",
        "scale": {"type": "log", "domain": [0.85, most * 1.25], "nice": False},
        "axis": {"values": [value for value in values if value <= most * 1.25], "grid": False},
    }
    title, few = "The public score flattered by", len(rows) <= 60
    dot = {"x": x, "y": d.along("score", title, axis), "color": d.TONE, "tooltip": d.field("team")}
    bar = {"x": x, "y": d.along("low", title, axis), "y2": d.field("high"), "color": d.TONE}
    spec = d.plot(
        d.layer("rule", {"y": {"datum": 0}}, [{}], color=INK, strokeDash=[5, 4]),
        d.layer("rule", bar, near, strokeWidth=2, opacity=0.4 if few else 0.12),
        d.layer("circle", dot, near[::-1], size=110 if few else 40, opacity=0.9 if few else 0.6),
        d.layer(
            "text",
            {**dot, "text": d.field("team")},
            rows[:1],
            align="right",
            dx=-10,
            fontWeight=600,
        ),
    )
    columns = {
        "team": "Team",
        "looks": "Submissions",
        "score": "Gap",
        "se": "Standard error",
        "flag": "Flag",
    }
    top = by_gap[0]
    looks = count_of(top["submissions"], "submission")
    gap = f"{format_score(top['gap'], top['gap_se'])} after {looks}"
    sentence = f"No team is flagged as over-tuned; the largest gap, for {top['team']}, is {gap}."
    if flagged:
        sentence = (
            f"{len(flagged):,} of {len(teams):,} teams {'is' if len(flagged) == 1 else 'are'} "
            f"flagged as over-tuned: the public score flattered {top['team']} by {gap}."
        )
    yield Slide(
        "Over-tuning: what does each look cost?",
        sentence,
        "Nobody saw a public outcome. So how can a model come to fit the public rows?",
        Chart("gaps", "Each team's gap against its number of submissions", spec, columns, rows),
        "A dot is a team, ± 1 standard error, after allowing for which rows were hard. "
        "Orange is flagged, as luck alone does to about 1 team in 100."
        + (f" Too wild to draw: {len(far):,}." if far else ""),
    )
