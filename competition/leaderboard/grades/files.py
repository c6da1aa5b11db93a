"""A competition's full gradebook as a CSV."""

from codecs import BOM_UTF8
from itertools import zip_longest

from django.http import FileResponse

from competition.core.web import private_download, spreadsheet
from competition.courses.class_list import identity_columns
from competition.definition.access import CompetitionAccess
from competition.leaderboard.grades.book import Grade, Gradebook, read_gradebook
from scoring.inference.boards import BoardRow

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


def grades_file(access: CompetitionAccess) -> FileResponse:
    book = read_gradebook(access)
    name = grades_file_name(book.competition.slug, "grades", bool(book.provisional + book.problems))
    return private_download(name, for_excel(_full(book)))


def grades_file_name(slug: str, kind: str, provisional: bool, extension: str = "csv") -> str:
    return f"{slug}-{kind}{'-provisional' * provisional}.{extension}"


def for_excel(content: bytes) -> bytes:
    """It garbles accents without a byte-order mark."""
    return content if content.isascii() else BOM_UTF8 + content


def _full(book: Gradebook) -> bytes:
    fields = OWN_SPLITS if book.competition.per_team else RANKED
    course = book.competition.course
    also = book.competition.spec.score.also_metrics
    adjusted = any(grade.adjustments for grade in book.grades)

    def cells(grade: Grade) -> dict[str, object]:
        row = grade.row or BoardRow(0, "")
        found: dict[str, object] = {"Name": grade.name} if course.roster_columns else {}
        found |= {"Alias": grade.alias, "Team": grade.team, "Status": grade.status}
        found |= {header: getattr(row, field) for header, field in fields.items()}
        for metric in also:
            estimate = row.also.get(metric.name)
            found[f"Also {metric.label}"] = estimate and estimate["score"]
            found[f"Standard error of {metric.label}"] = estimate and estimate["se"]
        found |= {f"Reached {name}": name in grade.reached for name in book.references}
        if book.rules:
            found["Points"] = grade.points
        found["Submissions"] = row.submissions
        found["Flags"] = "; ".join(flag.label for flag in row.flags)
        found["Provisional"] = " ".join(book.provisional + book.problems)
        if not book.competition.per_team:
            found["Tied means"] = TIED_MEANS if row.could_be_first else ""
        for number, earned in zip_longest(range(1, len(book.rules) + 1), grade.earned):
            found[f"Rule {number}"] = earned
        if len(book.cutoffs) > 1:
            found |= {"Days late": grade.days_late, "Late penalty": grade.penalty}
            found["Graded score"], found["Graded rank"] = grade.graded or (None, None)
        if adjusted:
            found["Adjustment"] = grade.by_hand
            found["Adjusted because"] = "; ".join(one.reason for one in grade.adjustments)
        return found

    columns = identity_columns(course)
    taken = {column.casefold() for column in columns}
    own = cells(Grade("", None))
    header = [f"{name} (Holdout)" if name.casefold() in taken else name for name in own]
    nobody = [""] * len(columns)
    rows = (
        [*(grade.identity or nobody), *map(_spelled, cells(grade).values())]
        for grade in book.grades
    )
    return spreadsheet([*columns, *header], rows)


def _spelled(cell: object) -> object:
    return ("yes" if cell else "no") if isinstance(cell, bool) else cell
