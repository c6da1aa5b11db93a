"""The reveal, and whether another hidden set would have another winner."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from django.contrib.humanize.templatetags.humanize import ordinal

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, INK, SURFACE, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import RedrawnBoards, Slide, best_of, scored, subject
from competition.leaderboard.content import ScoredRow
from competition.leaderboard.queries import read_board
from scoring.inference.boards import BoardRow
from scoring.inference.ranking import DRAWS
from scoring.wording import count_of, format_share, plural

REFERENCES_NAMED = 3
LABELS = 18  # that fit beside the slopes
TWO_LINES = "split(replace(datum.value, '–', '–|'), '|')"


def reveal(debrief: Debrief) -> Iterator[Slide]:
    if not debrief.rows or debrief.competition.per_team:
        return
    moves = debrief.has_both_sides and len(debrief.rows) > 1
    question = "Which moves were skill, and which were luck? How could you tell?"
    method = (
        "Blue rose or stayed, orange fell, and dashed lines are reference models. Ties are level."
    )
    if debrief.solution.facts.periods:
        question = "Which moves were skill, which were luck, and which came from looking further?"
        method += " The private period comes after the public one."
    if not moves:
        question = "Would you expect these scores to hold on rows that nobody has seen?"
        method = "Bars are ± 1 standard error. Reference models are grey."
    chart = _slopes(debrief) if moves else final_scores(debrief, "reveal", debrief.rows)
    yield Slide("The reveal", _outcome(debrief), question, chart, method, notes=debrief.methods)


def _outcome(debrief: Debrief) -> str:
    teams, label, result = debrief.teams, debrief.metric.label, f"on {debrief.final_units}"
    if not teams:
        leading = best_of(debrief.rows, lambda row: row.score, debrief.metric.sign)
        best = subject([row.team for row in leading], "leads", "lead")
        return f"No team has an entry. {best} the reference models {result}."
    if len(teams) == 1:
        return f"{teams[0].team}, the only team, has {label} {scored(teams[0])} {result}."
    winners = [team for team in teams if team.rank == 1]
    opening = f"{subject([team.team for team in winners], 'wins', 'share first place')} {result}"
    if not debrief.has_both_sides:
        return f"{opening}, the same ones that the entries were chosen on."
    leaders = best_of(teams, lambda one: one.public_rank or 0, 1)
    if leaders == winners:
        moved = sum(team.rank_change != 0 for team in teams)
        change = f"{moved:,} of {len(teams):,} teams change" if moved else "no team changes"
        return f"{opening}, as on the public board; {change}{'s' * (moved == 1)} rank."
    if len(winners) == 1 and winners[0] not in leaders:
        opening += f", up from {ordinal(winners[0].public_rank or 0)}"
    return f"{opening}; {_fate(leaders)}."


def _fate(leaders: list[ScoredRow]) -> str:
    """Of the teams that were first on the public board, in their final order."""
    best, worst = leaders[0].rank or 0, leaders[-1].rank or 0
    if len(leaders) == 1:
        end = "is among them" if best == 1 else f"finishes {ordinal(best)}"
        return f"the public leader, {leaders[0].team}, {end}"
    ranks = ordinal(best) if best == worst else f"{ordinal(best)} to {ordinal(worst)}"
    return f"the {len(leaders):,} teams that shared the public lead finish {ranks}"


def final_scores(
    debrief: Debrief, name: str, rows: list[ScoredRow], star: ScoredRow | None = None
) -> Chart:
    """Dots and bars for rows from all over the board, and for a `star` wherever it stands."""
    steps = d.MOST_ROWS - 4
    spaced = [rows[step * len(rows) // (steps + 1)] for step in range(steps + 1)]
    shown = d.leading(rows, [*([star] if star else []), *rows[:3], *spaced])
    points = [
        d.with_bar(row.score, row.se, team=row.team, rank=row.rank, note=scored(row))
        | {"label": _label(row.team, row.rank), "tone": "warning" if row is star else _tone(row)}
        for row in rows
    ]
    lines, title = (
        d.Lines(points, shown),
        d.score_title(debrief.metric, f"on {debrief.final_units}"),
    )
    spec = lines.plot(*d.dots(title, Axis.over_rows(lines.drawn)), d.margin_notes())
    columns = {"rank": "Rank", "team": "Entry", **d.score_columns(debrief.metric.label)}
    return Chart(name, "The final scores, with their standard errors", spec, columns, lines.rows)


def _tone(row: ScoredRow) -> str:
    return "muted" if row.reference else "accent"


def _label(name: str, rank: int | None) -> str:
    return f"{rank}. {name}" if rank else name


def _heights(board: Sequence[BoardRow]) -> dict[int, float]:
    """A team stands at its rank. A reference model is level with its equals, or between teams."""
    heights: dict[int, float] = {}
    teams = [row for row in board if not row.reference]
    ahead = 0
    for are_references, group in groupby(board, lambda row: row.reference):
        rows = list(group)
        if not are_references:
            heights |= {row.key: row.rank or 0 for row in rows}
            ahead += len(rows)
            continue
        neighbors = teams[max(ahead - 1, 0) : ahead + 1]
        scores = list(dict.fromkeys(row.score for row in rows))
        for row in rows:
            equals = (team.rank or 0 for team in neighbors if team.score == row.score)
            between = ahead + (scores.index(row.score) + 1) / (len(scores) + 1)
            heights[row.key] = next(equals, between)
    return heights


def _slopes(debrief: Debrief) -> Chart:
    before = _heights(read_board(debrief.access, "public").standings.rows)
    after = _heights(debrief.rows)
    count, named = len(debrief.rows), _named(debrief)
    rows: list[d.Point] = [
        {
            "team": row.team,
            "reference": row.reference,
            "public_rank": row.public_rank,
            "rank": row.rank,
            "public": row.public and row.public.score,
            "score": row.score,
            "se": row.se,
            "before": before.get(row.key, after[row.key]),
            "after": after[row.key],
            "named": row.key in named,
            "tone": "warning" if not row.reference and (row.rank_change or 0) < 0 else _tone(row),
        }
        for row in debrief.rows
    ]
    sides = {
        "values": [0, 1],
        "labelExpr": "datum.value ? 'Private' : 'Public'",
        "orient": "top",
        "domain": False,
        "ticks": False,
        "labelFontWeight": 700,
        "labelPadding": 12,
        "labelFlush": False,
    }
    across = {"domain": [-0.08, 1.08], "nice": False}
    x = {"type": "quantitative", "title": None, "scale": across, "axis": sides}
    top = min(row[side] for row in rows for side in ("before", "after"))
    bottom = max(len(debrief.teams), top + 1, *before.values(), *after.values())
    scale = {"domain": [bottom, top], "nice": False, "zero": False}
    y = {"type": "quantitative", "axis": None, "scale": scale}

    def lines(start: float, end: float, low: str, high: str) -> d.Vega:
        ends = {"x2": {"datum": end}, "y2": d.field(high), "color": d.TONE}
        return {"x": {"datum": start, **x}, "y": {"field": low, **y}, **ends}

    slope = lines(0, 1, "before", "after")
    looks: dict[str, d.Vega] = {
        "!datum.named": {"opacity": 0.25 if count < 80 else 0.09},
        "datum.named && datum.reference": {"strokeWidth": 1.5, "strokeDash": [5, 4]},
        "datum.named && !datum.reference": {"strokeWidth": 2.5},
    }
    layers = [d.only(test, d.layer("rule", slope, **look)) for test, look in looks.items()]
    for side, rank, at, edge in (("before", "public_rank", 0, -0.08), ("after", "rank", 1, 1.08)):
        own = sorted((row for row in rows if row["named"]), key=lambda row: row[side])
        heights = d.spread_out([row[side] for row in own], (bottom - top) / LABELS, top, bottom)
        tags = [
            {"text": _label(row["team"], row[rank]), "at": row[side], "y": to, "tone": row["tone"]}
            for row, to in zip(own, heights, strict=True)
        ]
        text = {"x": {"datum": edge, **x}, "y": {"field": "y", **y}, "color": d.TONE}
        text["text"] = d.field("text")
        dot = {"x": {"datum": at, **x}, "y": {"field": "at", **y}, "color": d.TONE}
        align, dx = ("left", 6) if at else ("right", -6)
        layers += [
            d.layer("rule", lines(at, edge, "at", "y"), tags, opacity=0.4),
            d.layer("circle", dot, tags, size=55, opacity=1),
            d.layer("text", text, tags, align=align, dx=dx, fontWeight=550),
        ]
    columns = {
        "team": "Entry",
        "public_rank": "Public rank",
        "rank": "Final rank",
        "public": "The entry's public score",
        **d.score_columns("Private score"),
    }
    label = "Each entry's place on the public board, joined to its place on the private one"
    return Chart("reveal", label, d.plot(*layers, height=420), columns, rows)


def _named(debrief: Debrief) -> set[int]:
    """All that fit, or the leaders of both boards, the largest fall and the best references."""
    teams, references = debrief.teams, [row for row in debrief.rows if row.reference]
    by_public = sorted(teams, key=lambda team: team.public_rank or 0)
    fallen = sorted(teams, key=lambda team: team.rank_change or 0)
    order = [*teams[:3], *by_public[:3], *fallen[:1], *references[:REFERENCES_NAMED], *teams]
    keys = list(dict.fromkeys(row.key for row in (*order, *references)))
    return set(keys if len(keys) <= LABELS else keys[: d.MOST_ROWS])


def another_winner(debrief: Debrief) -> Iterator[Slide]:
    redraws, teams = debrief.of_class.content.redraws, debrief.teams
    if not redraws:
        return
    bands = [f"{low}" if low == high else f"{low}–{high}" for low, high in redraws.bands]
    shown = teams[: len(redraws.shares)]
    rows: list[d.Point] = [
        {
            "team": team.team,
            "place": place,
            "band": band,
            "share": share,
            "percent": format_share(share).removesuffix("%"),
            "shade": share / (high - low + 1),  # or else a wide band would look like a likely rank
        }
        for place, (team, shares) in enumerate(zip(shown, redraws.shares, strict=True))
        for band, (low, high), share in zip(bands, redraws.bands, shares, strict=True)
    ]
    darkest = max(row["shade"] for row in rows)
    ranks = "Rank on a redrawn hidden set (numbers are % of draws)"
    x = d.steps("band", ranks, bands, labelExpr=TWO_LINES, ticks=False, domain=False)
    scale = {"domain": [0, darkest], "range": [0.03, 1]}
    shade = {"field": "shade", "type": "quantitative", "scale": scale, "legend": None}
    ink = {"condition": {"test": f"datum.shade > {darkest * 0.62}", "value": SURFACE}, "value": INK}
    worth_a_number = "datum.share >= 0.05 || datum.band == '1' && datum.share > 0"
    percent = {"x": x, "color": ink, "text": d.field("percent")}
    spec = d.listing(
        [_label(team.team, team.rank) for team in shown],
        d.layer("rect", {"x": x, "opacity": shade}, color=ACCENT, stroke=SURFACE, strokeWidth=2),
        d.only(f"({worth_a_number}) && width > {20 * len(bands)}", d.layer("text", percent)),
    )
    columns = {"team": "Team", "band": "Rank", "share": "Share of draws"}
    chart = Chart("ranks", "How often each leading team takes each rank", spec, columns, rows)
    first, alone = redraws.shares[0][0], redraws.alone[0]
    others = sum(redraws.ever_first[1:])
    rest = f"{count_of(others, 'other team')} at least once" if others else "no other team ever"
    how, apart = "comes first", ""
    if first > alone:
        how = "is first or joint first"
        apart = f" (alone on {format_share(alone)})" if alone else " (never alone)"
    sentence = (
        f"{teams[0].team} {how} on {format_share(first)} of {DRAWS:,} "
        f"redrawn hidden sets{apart}, and {rest}."
    )
    method = (
        f"Each draw takes {debrief.final_units} with replacement. Teams that tie all have the "
        "better rank. Shading is per rank. A share of draws is not the probability of being best."
    )
    if any(flag.kind == "errors_persist" for flag in debrief.board.standings.flags):
        method += " A whole period can be lucky, so each draw's luck is enlarged to match."
    elif debrief.solution.spec.split.kind == "time":
        method += " Every draw is from this one period: another period could differ by more."
    boards: RedrawnBoards = {
        "names": [team.team for team in teams],
        "real": [(place, team.rank) for place, team in enumerate(teams)][: len(redraws.boards[0])],
        "drawn": redraws.boards,
    }
    question = f"How many {plural(debrief.unit)} would it take before you trusted the order?"
    title = "Would another split have another winner?"
    yield Slide(title, sentence, question, chart, method, boards=boards)
