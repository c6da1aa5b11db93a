"""Did the same k win? For any numeric setting that teams varied, in refits or in submissions."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, WARNING, Chart
from competition.debrief.content import TeamSettings
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Slide
from scoring.debrief.best_settings import SettingValue, TriedValues
from scoring.wording import count_of, format_share, listed

MOST_SETTINGS = 3
REFITS, SUBMISSIONS = "Across splits", "On one split"
COLOURS = {REFITS: ACCENT, SUBMISSIONS: WARNING}
SOURCES = {
    REFITS: "“Across splits” goes by a team's cross-validated refits.",
    SUBMISSIONS: "“On one split” goes by a team's submissions, on all hidden rows.",
}
Compared = dict[str, list[TriedValues]]  # by the name of a series


def same_setting(debrief: Debrief) -> Iterator[Slide]:
    found = {name: _compared(own) for name, own in debrief.of_methods.content.settings.items()}
    sizes = {name: sum(map(len, own.values())) for name, own in found.items() if own}
    for number, name in enumerate(sorted(sizes, key=lambda n: (-sizes[n], n))[:MOST_SETTINGS], 1):
        yield _slide(f"setting-{number}", name, found[name])


def _compared(teams: list[TeamSettings]) -> Compared:
    """Those that tried two values. It takes two teams, or one team's splits, to disagree."""
    found = {
        REFITS: [team.refits for team in teams if team.refits and team.refits.tried[1:]],
        SUBMISSIONS: [team.sent for team in teams if team.sent and team.sent.tried[1:]],
    }
    supported = any(own[1:] or any(team.wins for team in own) for own in found.values())
    return {series: own for series, own in found.items() if own and supported}


def _leaders(counts: Counter[SettingValue]) -> list[SettingValue]:
    most = max(counts.values())
    return sorted(value for value, teams in counts.items() if teams == most)


def _verdict(series: str, name: str, counts: Counter[SettingValue], teams: int) -> str:
    top = _leaders(counts)
    values = f"{name} = {listed([str(value) for value in top])}"
    whom = f"{counts[top[0]]:,} of {count_of(teams, 'team')}"
    whom = whom if teams > 1 else "the one team that compared values"
    return f"{series}, {values} {'were each' if top[1:] else 'was'} best for {whom}."


def _slide(key: str, name: str, compared: Compared) -> Slide:
    best = {s: Counter(v for team in own for v in team.best) for s, own in compared.items()}
    tried = {s: Counter(v for team in own for v in team.tried) for s, own in compared.items()}
    wins = defaultdict(list)
    for team in compared.get(REFITS, ()):
        for value, share in zip(team.tried, team.wins, strict=False):
            wins[value].append(share)
    values = sorted({value for own in tried.values() for value in own})
    all_best, all_tried = (sum(own.values(), Counter[SettingValue]()) for own in (best, tried))
    named = {value for own in best.values() for value in _leaders(own)[:6]}
    wanted = sorted(values, key=lambda v: (v not in named, -all_best[v], -all_tried[v]))
    rows: list[d.Point] = []
    for value in values:
        row: d.Point = {"label": f"{name} = {value}", "value": value, "tone": "accent", "note": ""}
        for at, series in enumerate(compared):
            row |= {f"best_{at}": best[series][value], f"tried_{at}": tried[series][value]}
        if value in wins:
            share = fmean(wins[value])
            row |= {"win_share": share, "note": f"wins {format_share(share)} of splits"}
        rows.append(row)
    lines = d.Lines(rows, [value in wanted[: d.MOST_ROWS] for value in values])
    bars = [
        {"place": row["place"], "series": series, "teams": n, "text": f"{n} (tried by {of})"}
        for row in lines.drawn
        for series in compared
        for n, of in [(best[series][row["value"]], tried[series][row["value"]])]
        if of
    ]
    axis = Axis(0, 1.3 * max(bar["teams"] for bar in bars))
    x = d.along("teams", "Teams for which it was best", axis)
    x["axis"]["values"] = [tick for tick in axis.ticks if tick.is_integer()]
    at_bar = {
        "x": x,
        "yOffset": {"field": "series", "scale": {"domain": list(compared)}},
        "color": d.legend("series", {series: COLOURS[series] for series in compared}),
    }
    at_text = {**at_bar, "text": d.field("text"), "color": {**at_bar["color"], "legend": None}}
    spec = lines.plot(
        d.layer("bar", at_bar, bars, cornerRadius=2),
        d.layer("text", at_text, bars, align="left", dx=6),
        d.margin_notes(),
    )
    spec |= {"height": max(200, 22 * len(compared) * len(lines.drawn) + 40)}
    spec |= {"resolve": {"scale": {"color": "independent"}}}
    columns = {"value": "Value"}
    for at, series in enumerate(compared):
        columns |= {f"best_{at}": f"{series}: best for", f"tried_{at}": f"{series}: tried by"}
    method = [SOURCES[series] for series in compared]
    method.append("Only teams that tried two values count, and a tie counts for each.")
    if wins:
        columns["win_share"] = "Share of splits won"
        method.append("A value wins against the same team's others, so shares needn't sum to 100%.")
    return Slide(
        f"Did the same {name} win?",
        " ".join(_verdict(s, name, best[s], len(own)) for s, own in compared.items()),
        f"How would you choose {name} so that the choice survives another split?",
        Chart(key, f"How many teams did best with each value of {name}", spec, columns, lines.rows),
        " ".join(method) + lines.undrawn,
    )
