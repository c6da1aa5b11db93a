"""The page where a team submits and sees its history, and the downloads."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from competition.core.web import chosen_file, download, form_page
from competition.definition.access import CompetitionAccess, for_class
from competition.definition.late_period import late_cost
from competition.submissions import actions, final_entries
from competition.submissions.access import upload_in
from competition.submissions.allowance import lateness_of
from competition.submissions.charts import history_chart
from competition.submissions.downloads import competition_file
from competition.submissions.files import open_upload
from competition.submissions.models import Submission
from competition.submissions.queries import own_submissions, scored_at_once, visible_scores
from competition.submissions.reviews import review_team
from competition.submissions.teams import download_would_fix, members_of, team_of

ROWS_SHOWN = 200


@form_page
@for_class
def file(request: HttpRequest, access: CompetitionAccess, name: str) -> HttpResponseBase:
    """Where the download would fix the person's team, it asks first."""
    if request.method != "POST" and name in access.files and download_would_fix(access):
        team = team_of(access)
        members = [member.alias for member in members_of(team)] if team else []
        context = {"access": access, "name": name, "members": members}
        return render(request, "submissions/fix_team.html", context)
    return competition_file(access, name, request.GET.get("team", ""))


@require_safe
@for_class
def submitted_file(request: HttpRequest, access: CompetitionAccess, pk: int) -> HttpResponseBase:
    submission = upload_in(access, Submission, pk)
    return download(submission.file_name or "predictions", open_upload(submission))


@form_page
@for_class
def submit(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    in_place = "HX-Request" in request.headers
    if request.method == "POST":
        upload = chosen_file(request, "Choose a file of predictions first.")
        typed = {name: request.POST.get(name, "") for name in ("note", "test", "settings")}
        actions.submit(access=access, upload=upload, **typed)
        if not in_place:
            return redirect("submit", access.competition.slug)
    page = "submissions/results.html" if in_place else "submissions/submit.html"
    return render(request, page, {"access": access, "in_place": in_place, **_history(access)})


@require_POST
@for_class
def select(request: HttpRequest, access: CompetitionAccess, pk: int) -> HttpResponse:
    submission = upload_in(access, Submission, pk)
    action = final_entries.unselect if "undo" in request.POST else final_entries.select
    action(access=access, submission=submission)
    return redirect("submit", access.competition.slug)


def _history(access: CompetitionAccess) -> dict[str, Any]:
    solution, competition, team = access.solution, access.competition, team_of(access)
    submissions = own_submissions(access)
    numbers = {submission.pk: number for number, submission in enumerate(submissions, 1)}
    days, places = review_team(solution, team), competition.rules.final_entries
    history = days[0].history if days else None
    looks = {pk for day in days for pk in day.looks}
    entries = {day.days_late: day.final_entries for day in days}
    counting = final_entries.best_on_private(solution, entries) if access.sees_private else {}
    late = lateness_of(competition, access.membership, timezone.now())
    chosen = {day.days_late: day.chosen for day in days}
    has_room = places == 1 or len(chosen.get(late.days, ())) < places
    shown = visible_scores(access, submissions[-ROWS_SHOWN:])
    points = [(numbers[row.id], row.public) for row in shown if row.public and row.id in looks]
    best = numbers.get(history.best) if history else None
    return {
        "rows": [
            {
                "shown": row,
                "number": numbers[row.id],
                "repeats": numbers.get(row.repeat_of or 0),
                "verdict": history and history.verdicts.get(row.id),
                "selectable": late.accepted and row.id in looks and row.days_late == late.days,
                "entry": row.id in entries.get(row.days_late, ()),
                "chosen": row.id in chosen.get(row.days_late, ()),
                "counts": places > 1 and row.id in counting.values(),
                "late_cost": late_cost(competition, row.days_late),
            }
            for row in reversed(shown)
        ],
        "total": len(submissions),
        "waiting": any(submission.queued for submission in submissions),
        "has_room": has_room,
        "several_days": len(days) > 1,
        "deadline": late.deadline,
        "days_late": late.days if late.accepted and not access.membership.is_organizer else 0,
        "late_cost": late_cost(competition, late.days),
        "late_until": competition.late_until,
        "off_board": competition.rules.feedback == "ladder"
        and any(own.withheld for own in submissions if history and own.pk == history.best),
        "risk": history and history.risk,
        "advice": history.advice if history else [],
        "chart": history_chart(points, best, solution.metric) if len(points) > 1 else None,
        "may_submit": late.accepted or competition.revealed or access.membership.is_organizer,
        "facts": solution.facts,
        "scored_at_once": scored_at_once(competition),
    }
