"""The reveal, and whether another hidden set would have another winner."""

from collections.abc import Iterator

from competition.core.axis import Axis
from competition.core.charts import ACCENT, INK, SURFACE, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides import drawing as d
from competition.debrief.slides.slide import Slide, ordinal, scored
from competition.leaderboard.queries import Row, read_board
from scoring.ranking import DRAWS
from scoring.wording import count_of, plural

REFERENCES_NAMED = 3
LABELS = 18  # that fit beside the slopes
TWO_LINES = "split(replace(datum.value, '–', '–|'), '|')"


def reveal(debrief: Debrief) -> Iterator[Slide]:
    if not debrief.rows or debrief.competition.per_team:
        return
    moves = debrief.has_private and len(debrief.rows) > 1
    question = "Which moves were skill, and which were luck? How could you tell?"
    method = "Blue rose or stayed, orange fell, and dashed lines are reference models."
    if not moves:
        question = "Would you expect these scores to hold on rows that nobody has seen?"
        method = "Bars are ± 1 standard error. Reference models are grey."
    chart = _slopes(debrief) if moves else final_scores(debrief, "reveal", debrief.rows)
    yield Slide("The reveal", _outcome(debrief), question, chart, method, notes=debrief.methods)


def _outcome(debrief: Debrief) -> str:
    teams, best, label = debrief.teams, debrief.rows[0], debrief.metric.label
    result = f"on {debrief.final_units}"
    if not teams:
        return f"No team has an entry. {best['team']} leads the reference models {result}."
    winner = teams[0]
    if len(teams) == 1:
        return f"{winner['team']}, the only team, has {label} {scored(winner)} {result}."
    sharing = sum(team["rank"] == 1 for team in teams) - 1
    wins = f"and {count_of(sharing, 'other')} share first place" if sharing else "wins"
    opening = f"{winner['team']} {wins} {result}"
    if not debrief.has_private:
        return f"{opening}, the same ones that the entries were chosen on."
    leader = min(teams, key=lambda team: team["public_rank"])
    if leader["rank"] == 1:
        moved = sum(team["rank_change"] != 0 for team in teams)
        return f"{opening}, as on the public board; {moved:,} of {len(teams):,} teams change rank."
    return (
        f"{opening}, up from {ordinal(winner['public_rank'])}; "
        f"the public leader, {leader['team']}, finishes {ordinal(leader['rank'])}."
    )


def final_scores(debrief: Debrief, name: str, rows: list[Row], star: Row | None = None) -> Chart:
    """Dots and bars for rows from all over the board, and for a `star` wherever it stands."""
    steps = d.MOST_ROWS - 4
    spaced = [rows[step * len(rows) // (steps + 1)] for step in range(steps + 1)]
    shown = d.leading(rows, [*([star] if star else []), *rows[:3], *spaced])
    points = [
        d.with_bar(
            {
                "team": row["team"],
                "rank": row["rank"],
                "label": _label(row["team"], row["rank"]),
                "score": row["score"],
                "se": row["se"],
                "note": scored(row),
                "tone": "warning" if row is star else "muted" if row["reference"] else "accent",
            }
        )
        for row in rows
    ]
    labels, points = d.placed(points, shown)
    axis = Axis.over_rows([point for point in points if "place" in point])
    title = d.score_title(debrief.metric, f"on {debrief.final_units}")
    spec = d.listing(labels, *d.dots(title, axis), d.margin_notes())
    columns = {
        "rank": "Rank",
        "team": "Entry",
        "score": debrief.metric.label,
        "se": "Standard error",
    }
    return Chart(name, "The final scores, with their standard errors", spec, columns, points)


def _label(name: str, rank: int | None) -> str:
    return f"{rank}. {name}" if rank else name


def _slopes(debrief: Debrief) -> Chart:
    public = read_board(debrief.visit, "public").standings.place_of
    count, named = len(debrief.rows), _named(debrief)
    rows = [
        {
            "team": row["team"],
            "reference": row["reference"],
            "public_rank": row["public_rank"],
            "rank": row["rank"],
            "public": row["public"]["score"],
            "score": row["score"],
            "se": row["se"],
            "before": public.get(row["key"], place),
            "after": place,
            "named": row["key"] in named,
            "tone": "muted"
            if row["reference"]
            else "warning"
            if row["rank_change"] < 0
            else "accent",
        }
        for place, row in enumerate(debrief.rows)
    ]
    sides = {"values": [0, 1], "labelExpr": "datum.value ? 'Private' : 'Public'", "orient": "top"}
    x = {
        "type": "quantitative",
        "title": None,
        "scale": {"domain": [-0.08, 1.08], "nice": False},
        "axis": {
            **sides,
            "domain": False,
            "ticks": False,
            "labelFontWeight": 700,
            "labelPadding": 12,
            "labelFlush": False,
        },
    }
    y = {"type": "quantitative", "axis": None, "scale": {"domain": [count - 1, 0], "nice": False}}

    def lines(start: float, end: float, low: str, high: str) -> d.Spec:
        ends = {"x2": {"datum": end}, "y2": d.field(high), "color": d.TONE}
        return {"x": {"datum": start, **x}, "y": {"field": low, **y}, **ends}

    slope = lines(0, 1, "before", "after")
    layers = [
        d.only("!datum.named", d.layer("rule", slope, opacity=0.25 if count < 80 else 0.09)),
        d.only(
            "datum.named && datum.reference",
            d.layer("rule", slope, strokeWidth=1.5, strokeDash=[5, 4]),
        ),
        d.only("datum.named && !datum.reference", d.layer("rule", slope, strokeWidth=2.5)),
    ]
    for side, rank, at, edge in (("before", "public_rank", 0, -0.08), ("after", "rank", 1, 1.08)):
        own = sorted((row for row in rows if row["named"]), key=lambda row: row[side])
        heights = d.spread_out([row[side] for row in own], (count - 1) / (LABELS - 1), 0, count - 1)
        tags = [
            {
                "text": _label(row["team"], row[rank]),
                "at": row[side],
                "y": height,
                "tone": row["tone"],
            }
            for row, height in zip(own, heights, strict=True)
        ]
        text = {"x": {"datum": edge, **x}, "y": {"field": "y", **y}, "color": d.TONE}
        dot = {"x": {"datum": at, **x}, "y": {"field": "at", **y}, "color": d.TONE}
        align, dx = ("left", 6) if at else ("right", -6)
        layers += [
            d.layer("rule", lines(at, edge, "at", "y"), tags, opacity=0.4),
            d.layer("circle", dot, tags, size=55, opacity=1),
            d.layer(
                "text", {**text, "text": d.field("text")}, tags, align=align, dx=dx, fontWeight=550
            ),
        ]
    columns = {
        "team": "Entry",
        "public_rank": "Public rank",
        "rank": "Final rank",
        "public": "The entry's public score",
        "score": "Private score",
        "se": "Standard error",
    }
    label = "Each entry's place on the public board, joined to its place on the private one"
    return Chart("reveal", label, d.plot(*layers, height=420), columns, rows)


def _named(debrief: Debrief) -> set[int]:
    """All that fit, or the leaders of both boards, the largest fall and the best references."""
    teams, references = debrief.teams, [row for row in debrief.rows if row["reference"]]
    by_public = sorted(teams, key=lambda team: team["public_rank"])
    fallen = sorted(teams, key=lambda team: team["rank_change"])
    order = [*teams[:3], *by_public[:3], *fallen[:1], *references[:REFERENCES_NAMED], *teams]
    keys = list(dict.fromkeys(row["key"] for row in (*order, *references)))
    return set(keys if len(keys) <= LABELS else keys[: d.MOST_ROWS])


def another_winner(debrief: Debrief) -> Iterator[Slide]:
    redraws, teams = debrief.of_class.content.get("redraws"), debrief.teams
    if not redraws:
        return
    bands = [f"{low}" if low == high else f"{low}–{high}" for low, high in redraws["bands"]]
    shown = teams[: len(redraws["shares"])]
    rows = [
        {"team": team["team"], "place": place, "band": band, "share": share}
        for place, (team, shares) in enumerate(zip(shown, redraws["shares"], strict=True))
        for band, share in zip(bands, shares, strict=True)
    ]
    widths = {
        band: high - low + 1 for band, (low, high) in zip(bands, redraws["bands"], strict=True)
    }
    for row in rows:  # or else a wide band would look like a likely rank
        row["shade"] = row["share"] / widths[row["band"]]
    darkest = max(row["shade"] for row in rows)
    x = {
        "field": "band",
        "type": "ordinal",
        "title": "Rank on a redrawn hidden set (numbers are % of draws)",
        "scale": {"domain": bands},
        "axis": {
            "labelAngle": 0,
            "labelOverlap": True,
            "labelExpr": TWO_LINES,
            "ticks": False,
            "domain": False,
        },
    }
    scale = {"domain": [0, darkest], "range": [0.03, 1]}
    shade = {"field": "shade", "type": "quantitative", "scale": scale, "legend": None}
    ink = {"condition": {"test": f"datum.shade > {darkest * 0.62}", "value": SURFACE}, "value": INK}
    percent = {"x": x, "color": ink, "text": {"value": {"expr": "round(100 * datum.share)"}}}
    spec = d.listing(
        [_label(team["team"], team["rank"]) for team in shown],
        d.layer("rect", {"x": x, "opacity": shade}, color=ACCENT, stroke=SURFACE, strokeWidth=2),
        d.only(f"datum.share >= 0.05 && width > {20 * len(bands)}", d.layer("text", percent)),
    )
    columns = {"team": "Team", "band": "Rank", "share": "Share of draws"}
    chart = Chart("ranks", "How often each leading team takes each rank", spec, columns, rows)
    others = sum(team["first_share"] > 0 for team in teams[1:])
    rest = f"{count_of(others, 'other team')} at least once" if others else "no other team ever"
    sentence = (
        f"{teams[0]['team']} comes first on {teams[0]['first_share']:.0%} of {DRAWS:,} "
        f"redrawn hidden sets, and {rest}."
    )
    method = (
        f"Each draw takes {debrief.final_units} with replacement. Shading is per rank. "
        "A share of draws is not the probability of being best."
    )
    boards = {
        "names": [team["team"] for team in teams],
        "real": [(place, team["rank"]) for place, team in enumerate(teams)][
            : len(redraws["boards"][0])
        ],
        "drawn": redraws["boards"],
    }
    question = f"How many {plural(debrief.unit)} would it take before you trusted the order?"
    title = "Would another split have another winner?"
    yield Slide(title, sentence, question, chart, method, boards=boards)
