"""The gradebook as a CSV: in full, or as Canvas, Moodle and Blackboard import it."""

import re
from codecs import BOM_UTF8
from typing import Literal

from django.http import FileResponse

from competition.core.errors import Conflict
from competition.core.web import download, spreadsheet
from competition.definition.access import CompetitionAccess
from competition.leaderboard.grades.book import Grade, Gradebook, read_gradebook
from competition.leaderboard.grades.points import NO_POINTS_PER_TEAM, Points, saved_points
from scoring.inference.boards import BoardRow

Form = Literal["full", "import"]

# Headers, with the fields of a board's row that go under them.
RANKED = {
    "Private score": "score",
    "Standard error": "se",
    "Rank": "rank",
    "Rank low": "rank_low",  # in two columns, since a spreadsheet reads 1-7 as a date
    "Rank high": "rank_high",
    "Tied with the best": "could_be_first",
}
TIED_MEANS = "Could be first: no team is clearly better on these rows, though scores may differ."
OWN_SPLITS = {
    "Score": "score",
    "Standard error": "se",
    "Reference on that split": "baseline",
    "Difference": "versus",
    "Standard error of the difference": "versus_se",
}


def grades_file(access: CompetitionAccess, form: Form) -> FileResponse:
    book = read_gradebook(access)
    points = saved_points(book.competition, list(book.references))
    content = _full(book, points) if form == "full" else _for_import(book, points)
    name = "-".join(
        [book.competition.slug, "grades" if form == "full" else "points"]
        + ["provisional"] * bool(book.unsettled)
    )
    # Excel garbles accents without the mark. An importer may take it for part of the first cell.
    marked = form == "full" and not content.isascii()
    response = download(f"{name}.csv", BOM_UTF8 + content if marked else content)
    response["Content-Type"], response["Cache-Control"] = "text/csv; charset=utf-8", "no-store"
    return response


def _full(book: Gradebook, points: Points) -> bytes:
    fields = OWN_SPLITS if book.competition.per_team else RANKED
    has_roster = bool(book.competition.course.roster_columns)
    also = book.competition.spec.score.also_metrics

    def cells(grade: Grade) -> dict[str, object]:
        row = grade.row or BoardRow(0, "")
        found: dict[str, object] = {"Name": grade.name} if has_roster else {}
        found |= {"Alias": grade.alias, "Team": row.team or None, "Status": grade.status}
        found |= {header: getattr(row, field) for header, field in fields.items()}
        for metric in also:
            estimate = row.also.get(metric.name)
            found[f"Also {metric.label}"] = estimate and estimate["score"]
            found[f"Standard error of {metric.label}"] = estimate and estimate["se"]
        found |= {f"Reached {name}": name in grade.reached for name in book.references}
        if points:
            found["Points"] = grade.points(points)
        found["Submissions"] = row.submissions
        found["Flags"] = "; ".join(flag.label for flag in row.flags)
        found["Provisional"] = " ".join(book.unsettled)
        if not book.competition.per_team:
            found["Tied means"] = TIED_MEANS if row.could_be_first else ""
        return found

    taken = {column.casefold() for column in book.identity_columns}
    own = cells(Grade("", None, "", None, set()))
    header = [f"{name} (Holdout)" if name.casefold() in taken else name for name in own]
    nobody = [""] * len(book.identity_columns)
    rows = (
        [*(grade.identity or nobody), *map(_spelled, cells(grade).values())]
        for grade in book.grades
    )
    return spreadsheet([*book.identity_columns, *header], rows)


def _spelled(cell: object) -> object:
    return ("yes" if cell else "no") if isinstance(cell, bool) else cell


def _for_import(book: Gradebook, points: Points) -> bytes:
    """Whoever the roster lacks is left out, since a row that matches nobody can stop an import."""
    if book.competition.per_team:
        raise Conflict(NO_POINTS_PER_TEAM)
    if not points:
        raise Conflict("No reference model has points yet. Set them on the Grades page.")
    rows = ([*grade.identity, grade.points(points)] for grade in book.grades if grade.identity)
    return spreadsheet([*book.identity_columns, points_header(book.competition.title)], rows)


def points_header(title: str) -> str:
    """Canvas skips a column named like one of its own totals, such as “Final Score”."""
    header = " ".join(f"{title} points".split())
    return re.sub(r"(?i)(final|current) (score|points|grade)", r"\1-\2", header)
