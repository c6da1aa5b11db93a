"""What the dashboard reports."""

from collections import Counter
from typing import Any

from django.db.models import Count, Min, Q

from competition.courses.queries import students_of
from competition.definition.access import CompetitionAccess
from competition.definition.models import Competition
from competition.leaderboard.queries import read_board
from scoring.inference.flags import Flag


def participation(competition: Competition) -> dict[str, Any]:
    course = competition.course
    students = list(students_of(course).select_related("user").order_by("user__name"))
    on_board = competition.submissions.on_board()
    submitted = set(on_board.values_list("teams__members__membership", flat=True).distinct())
    waiting_for = [student for student in students if student.pk not in submitted]
    not_joined = list(course.seats.filter(membership=None).values_list("name", flat=True))
    return {
        "students": students,
        "enrolled": len(students) + len(not_joined),
        "submitted": len(students) - len(waiting_for),
        "waiting_for": waiting_for,
        "not_joined": not_joined,
    }


def traffic(competition: Competition) -> dict[str, Any]:
    submissions = competition.submissions.all()
    statuses = ("queued", "scored", "rejected", "failed")
    counts = submissions.aggregate(
        oldest=Min("received_at", filter=Q(status="queued")),
        **{status: Count("pk", filter=Q(status=status)) for status in statuses},
    )
    rejected = submissions.filter(status="rejected").values_list("causes", flat=True)
    causes = Counter(cause for causes in rejected for cause in set(causes or ["other"]))
    return {**counts, "causes": causes.most_common()}


def findings(access: CompetitionAccess) -> list[dict[str, Any]]:
    """Notices, then each flagged team. Some come from private rows."""
    standings = read_board(access, "final").standings

    def finding(flag: Flag, keys: list[int]) -> dict[str, Any]:
        people = [name for key in keys for name in standings.members.get(key, [])]
        return {**vars(flag), "label": flag.label, "people": people}

    return [finding(notice, notice.keys) for notice in standings.notices] + [
        finding(flag, [row.key]) | {"team": row.team}
        for row in standings.rows
        if not row.reference
        for flag in row.flags
    ]
