"""A board as an HTML table. Each row is rendered once for a snapshot, then only joined."""

from collections.abc import Callable, Hashable
from typing import Any

from django.http import HttpRequest
from django.template.loader import get_template
from django.utils.safestring import SafeString

from competition.core.axis import Axis, AxisMark
from competition.core.templatetags.holdout import also as further_score
from competition.definition.access import CompetitionAccess
from competition.definition.folds import refit_splits
from competition.leaderboard.queries import BoardView
from scoring.inference.boards import BoardRow

PAGE = 100
# Which of a team's submissions stands on a board: on the public one, by the kind of feedback.
SHOWN_BY = {
    "final": "its final entry",
    "splits": "the refit of its final entry, or else its best",
    "score": "its best public submission",
    "ladder": "the best score that the ladder showed it",
    "blind": "its latest submission",
}


def offset_asked(request: HttpRequest) -> int:
    given = request.GET.get("offset", "")
    return int(given) if given.isdecimal() and len(given) < 9 else 0


def board_context(
    access: CompetitionAccess,
    view: BoardView,
    *,
    offset: int = 0,
    limit: int = PAGE,
    most_columns: int = 0,
) -> dict[str, Any]:
    """What leaderboard/board.html takes. With `most_columns`, so many further scores get one."""
    standings, competition = view.standings, access.competition
    total = len(standings.rows)
    places = list(range(total)[offset : offset + limit])
    if view.own is not None and view.own not in places:
        places = sorted([*places, view.own])
    layout, also = _layout(access, view), competition.spec.score.also_metrics
    if view.name == "splits" or competition.has_rounds:
        also = ()
    # Where there is no room for columns, further scores stand under the ranked one.
    has_room = layout in ("public", "own_splits") and len(also) <= 2
    columns = () if layout == "blind" else also[:most_columns] or (also if has_room else ())
    table = {
        "layout": layout,
        "metric": competition.metric,
        "also": also,
        "also_columns": columns,
        "wins": not competition.per_team,  # one team's first split is not another's
        "revealed": competition.revealed,
    }
    rows = [_row(view, place, table) for place in places]
    return {
        **table,
        "access": access,
        "view": view,
        "waits": _waits(access, view),
        "head": _once(
            view,
            ("head", layout, competition.metric.label, columns, competition.revealed),
            "head",
            lambda: {**table, "ticks": standings.axis.labels_by_room},
        ),
        "rows": SafeString("".join(rows)),
        "flags": standings.flags,
        "has_refits": bool(refit_splits(competition)),
        "shown_by": SHOWN_BY[competition.rules.feedback if view.name == "public" else view.name],
        "earlier": max(offset - limit, 0) if offset else None,
        "later": offset + limit if offset + limit < total else None,
    }


def _waits(access: CompetitionAccess, view: BoardView) -> bool:
    """Whether none of the board's rows has an outcome yet."""
    if not access.competition.spec.split.outcomes_later or view.name == "splits":
        return False
    if access.competition.has_rounds:  # a round without outcomes isn't pooled
        return False
    return access.solution.facts.waits_for("private" if view.name == "final" else "public")


def _layout(access: CompetitionAccess, view: BoardView) -> str:
    rows = view.standings.rows
    if access.competition.has_rounds:
        return "public"
    if view.name == "splits":
        unranked = any(flag.kind == "own_splits" for flag in view.standings.flags)
        return "own_folds" if unranked else "splits"
    if _waits(access, view) or (
        access.competition.rules.feedback == "blind" and not access.sees_private
    ):
        return "blind"
    if access.competition.per_team:
        return "own_splits"
    same_rows = any(flag.kind == "same_rows" for flag in view.standings.flags)
    return "final" if view.name == "final" and rows and not same_rows else "public"


def _row(view: BoardView, place: int, table: dict[str, Any]) -> str:
    """`table` is what all its rows have in common."""
    standings, mine, columns = view.standings, place == view.own, table["also_columns"]

    def context() -> dict[str, Any]:
        row = standings.rows[place]
        return {
            **table,
            "row": row,
            "mine": mine,
            "won": standings.won_by(row),
            # Where one wraps, its standard error gets the second line.
            "further": [further_score(row, one).replace("± ", "±\xa0") for one in columns],
            "members": standings.members.get(row.key) if view.organizer else None,
            "gap": row.gap is not None and {"score": row.gap, "se": row.gap_se},
            "versus": row.versus is not None and {"score": row.versus, "se": row.versus_se},
            "mark": _mark(row, standings.axis),
        }

    return _once(view, (place, table["layout"], mine, view.organizer, len(columns)), "row", context)


def _once(
    view: BoardView,
    key: tuple[Hashable, ...],
    template: str,
    context: Callable[[], dict[str, Any]],
) -> SafeString:
    def render() -> str:
        folder = "leaderboard/splits" if view.name == "splits" else "leaderboard"
        html = get_template(f"{folder}/{template}.html").render(context())
        return "".join(line.strip() + "\n" for line in html.splitlines() if line.strip())

    return SafeString(view.standings.once(key, render))


def _mark(row: BoardRow, axis: Axis) -> AxisMark | None:
    if row.score is None:
        return None
    return axis.mark(row.score, row.se or 0.0, row.baseline, vars(row).get("split_scores", ()))
