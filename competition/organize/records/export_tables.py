"""The CSV files of a course's export. They refer to people by their number in people.csv."""

import json
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import PurePosixPath

from django.db.models import Model
from django.utils.text import slugify

from competition.core import audit
from competition.core.web import spreadsheet
from competition.courses.models import Course
from competition.definition.access import CompetitionAccess
from competition.definition.hidden import split_of
from competition.definition.models import Benchmark, Competition, Solution
from competition.leaderboard.queries import read_board
from competition.leaderboard.tasks import bring_up_to_date
from competition.refits.models import Refit
from competition.refits.queries import visible_refits
from competition.submissions.models import HandIn, Submission, Team, TeamMember, Upload
from competition.submissions.queries import visible_scores
from competition.submissions.teams import name_of
from scoring.inference.tally import Score
from scoring.spec.grading import Reach
from scoring.splits.layout import ID, UPLOADED

FOLDERS = {Submission: "submissions", Refit: "refits", HandIn: "hand_ins", Benchmark: "benchmarks"}


def course_tables(course: Course) -> dict[str, bytes]:
    people = course.memberships.order_by("pk").values_list(
        "user__name", "alias", "is_organizer", "removed", "pk", "user__username"
    )
    settings = [[course.slug, course.name, course.time_zone]]
    tables = {
        "course.csv": spreadsheet(["slug", "name", "time_zone"], settings),
        "people.csv": spreadsheet(
            ["name", "alias", "organizer", "removed", "person", "user_name"], people
        ),
        "audit_trail.csv": _trail(course),
    }
    if course.roster_columns:  # without the personal links, which would admit whoever reads them
        seats = course.seats.order_by("pk").values_list("identity", "name", "membership")
        tables["roster.csv"] = spreadsheet(
            [*course.roster_columns, "seat_name", "person"],
            ([*identity, name, person] for identity, name, person in seats),
        )
    return tables


def competition_tables(competition: Competition) -> dict[str, bytes]:
    """Those that need no split."""
    posts = competition.posts.order_by("pk").values_list(
        "posted_at", "author__alias", "text", "hidden", "author"
    )
    extensions = competition.extensions.order_by("pk").values_list("membership", "until")
    adjustments = competition.adjustments.values_list("membership", "points", "reason")
    reaching = (rule for rule in competition.spec.grading if isinstance(rule, Reach))
    points = ([rule.reference, rule.points] for rule in reaching if rule.reference)
    tables = {
        "audit_trail.csv": _trail(competition),
        "posts.csv": spreadsheet(["time", "alias", "text", "hidden", "person"], posts),
        "extensions.csv": spreadsheet(["person", "until"], extensions),
        "adjustments.csv": spreadsheet(["person", "points", "reason"], adjustments),
        "points.csv": spreadsheet(["reference", "points"], points),
    }
    if benchmarks := [[path_of(one), one.name] for one in competition.benchmarks.all()]:
        tables["benchmarks.csv"] = spreadsheet(["file", "name"], benchmarks)
    if attached := competition.attachments.values_list("name", "audience", "uploaded_at"):
        tables["attachments.csv"] = spreadsheet(["name", "audience", "uploaded"], attached)
    if hand_ins := list(competition.hand_ins.prefetch_related("teams")):
        tables["hand_ins.csv"] = _hand_ins_table(hand_ins)
    return tables


def _hand_ins_table(hand_ins: list[HandIn]) -> bytes:
    """One that was replaced has no file."""
    rows = (
        [
            *(one.file and path_of(one), one.kind, one.author_id, one.received_at),
            *(one.file_name, " ".join(str(team.pk) for team in one.teams.all())),
        ]
        for one in hand_ins
    )
    return spreadsheet(["file", "kind", "person", "received", "sent_as", "teams"], rows)


def team_tables(access: CompetitionAccess) -> dict[str, bytes]:
    competition = access.competition
    bring_up_to_date(competition.pk)
    entries = read_board(access, "final").standings.entries
    places = TeamMember.objects.filter(competition=competition).order_by("team", "membership")
    members = list(
        places.values_list("team", "membership", "membership__user__name", "membership__alias")
    )
    aliases = defaultdict(list)
    for key, _, _, alias in members:
        aliases[key].append(alias)
    named = competition.teams.order_by("pk").values_list("pk", "name", "method", "chosen")
    teams = (
        [key, name_of(name, aliases[key]), method, entries.get(key), " ".join(map(str, chosen))]
        for key, name, method, chosen in named
    )
    held = Team.history.through.objects.filter(team__competition=competition)
    history = held.order_by("team", "submission").values_list("team", "submission")
    return {
        "teams.csv": spreadsheet(["team", "name", "method", "final_entry", "chosen"], teams),
        "team_members.csv": spreadsheet(["team", "person", "name", "alias"], members),
        "team_history.csv": spreadsheet(["team", "submission"], history),
    }


def submissions_table(access: CompetitionAccess, submissions: list[Submission]) -> bytes:
    also = [metric.name for metric in access.competition.spec.score.also_metrics]
    header = [
        *("file", "author", "received", "status", "note", "test", "practice", "excluded_because"),
        *("public_score", "public_se", "private_score", "private_se"),
        *("submission", "person", "sent_as", "used_an_attempt", "repeat_of", "withheld"),
        *("problems", "settings"),
        *(
            f"{part}_{name}{ending}"
            for part in ("public", "private")
            for name in also
            for ending in ("", "_se")
        ),
        "days_late",
    ]
    rows = (
        [
            *(path_of(one), one.author.user.name if one.author else "", one.received_at),
            *(one.status, one.note, one.test, one.practice, one.excluded_because),
            *(*_numbers(shown.public), *_numbers(shown.private)),
            *(one.pk, one.author_id, one.file_name, one.counts, one.repeat_of_id, one.withheld),
            " ".join(one.problems),
            json.dumps(one.settings, ensure_ascii=False, sort_keys=True) if one.settings else "",
            *(*_further(shown.public, also), *_further(shown.private, also)),
            one.days_late,
        ]
        for one, shown in zip(submissions, visible_scores(access, submissions), strict=True)
    )
    return spreadsheet(header, rows)


def refits_table(access: CompetitionAccess, refits: list[Refit]) -> bytes:
    header = [
        *("file", "refit", "person", "teams", "submission", "received", "sent_as", "status"),
        *("note", "settings", "practice", "excluded_because", "problems"),
        *(f"{part}_{name}" for part in ("cv", "hidden", "overall") for name in ("score", "se")),
    ]
    rows = (
        [
            *(path_of(one), one.pk, one.author_id, " ".join(str(t.pk) for t in one.teams.all())),
            *(one.submission_id, one.received_at, one.file_name, one.status, one.note),
            json.dumps(one.settings, ensure_ascii=False, sort_keys=True) if one.settings else "",
            *(one.practice, one.excluded_because, " ".join(one.problems)),
            *(*_numbers(shown.cv), *_numbers(shown.hidden), *_numbers(shown.overall)),
        ]
        for one, shown in zip(refits, visible_refits(access, refits), strict=True)
    )
    return spreadsheet(header, rows)


def outcome_uploads_table(solution: Solution) -> bytes:
    """When each outcome first came, which decides whose predictions count for its row."""
    rows = split_of(solution).frame[[ID, UPLOADED]].dropna().itertuples(index=False)
    times = ([name, datetime.fromtimestamp(at, UTC)] for name, at in rows)
    return spreadsheet(["id", "uploaded"], times)


def path_of(row: Upload | HandIn | Benchmark) -> str:
    return f"{FOLDERS[type(row)]}/{row.pk}{extension_of(row.file_name)}"


def extension_of(name: str) -> str:
    ending = slugify(PurePosixPath(name).suffix)[:10]
    return f".{ending}" if ending else ""


def _trail(subject: Model) -> bytes:
    rows = ([entry.at, str(entry.actor or ""), entry.in_full] for entry in audit.trail(subject))
    return spreadsheet(["time", "who", "what"], rows)


def _numbers(score: Score | None) -> list[float | None]:
    return [score.score, score.se] if score else [None, None]


def _further(score: Score | None, names: list[str]) -> list[float | None]:
    found = (score.also.get(name) if score else None for name in names)
    return [cell for one in found for cell in ((one["score"], one["se"]) if one else (None, None))]
