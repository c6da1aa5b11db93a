"""The pages from which organizers run a competition."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from competition.core import audit
from competition.core.errors import Refusal
from competition.core.jobs import latest_job
from competition.core.web import done, form_page, page_of
from competition.courses.access import membership_in
from competition.definition import states
from competition.definition.access import CompetitionAccess, for_organizers
from competition.definition.late_period import accepts_late
from competition.definition.rounds.family import listed_rounds, rounds_of, why_it_waits
from competition.organize.running import actions, queries
from competition.organize.running.forms import CloneForm, ExtensionForm, RescoreForm
from competition.organize.running.rescoring import RescoreArguments, start_rescore
from competition.submissions import deadlines


@require_safe
@for_organizers
def dashboard(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition = access.competition
    if competition.state == "draft":
        return redirect("preview_competition", competition.slug)
    if competition.has_rounds:
        current = next((one for one in rounds_of(competition) if not one.revealed), None)
        held = current if current and not current.published else None
        waiting = {
            "rounds": listed_rounds(competition),
            "held": held,
            "why": held and why_it_waits(held),
        }
        return render(request, "organize/rounds.html", {"access": access, **waiting})
    context = {
        "access": access,
        "people": queries.participation(competition),
        "traffic": queries.traffic(competition),
        "late_until": accepts_late(competition, timezone.now()) and competition.late_until,
        "findings": queries.findings(access),
        "extensions": deadlines.running_extensions(competition).select_related("membership__user"),
    }
    return render(request, "organize/dashboard.html", context)


@require_POST
@for_organizers
def change_state(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    actor, competition = access.user, access.competition
    match request.POST.get("to"):
        case "open":
            states.reopen(actor=actor, competition=competition)
        case "closed":
            states.close(actor=actor, competition=competition)
        case "revealed":
            ending = "end_extensions" in request.POST
            deadlines.reveal(actor=actor, competition=competition, end_extensions=ending)
            return redirect("debrief", competition.slug)
        case _:
            raise Refusal("A competition can be opened, closed or revealed.")
    return redirect("dashboard", competition.slug)


@require_POST
@for_organizers
def extension(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    form = ExtensionForm(access, request.POST)
    form.is_valid()
    student, until = form.cleaned_data.get("student"), form.cleaned_data.get("until")
    actor, competition = access.user, access.competition
    if student and "end" in request.POST:
        deadlines.end_extension(actor=actor, competition=competition, student=student)
    elif student and until:
        deadlines.extend(actor=actor, competition=competition, student=student, until=until)
    else:
        raise Refusal("Choose a student, and a time that the course's clocks show exactly once.")
    return redirect("dashboard", access.competition.slug)


@form_page
@for_organizers
def rescore(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition = access.competition
    job = latest_job("rescore", competition)
    failed = RescoreArguments.of(job) if job and job.problems else None
    form = RescoreForm(access, request.POST or None, failed)
    if form.is_stale:
        form = RescoreForm(access, None)
        form.initial["outcomes"] = request.POST.get("outcomes", "")
        context = {"access": access, "form": form, "job": job, "stale": True}
        return render(request, "organize/rescore.html", context, status=409)
    if form.is_valid():
        score, outcomes = form.cleaned_data["score"], form.cleaned_data["outcomes"]
        start_rescore(actor=access.user, competition=competition, score=score, outcomes=outcomes)
        return redirect("rescore", competition.slug)
    return render(request, "organize/rescore.html", {"access": access, "form": form, "job": job})


@form_page
@for_organizers
def clone(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    form = CloneForm(access, request.POST or None)
    if form.is_valid():
        course = membership_in(access.user, form.cleaned_data.pop("course"), organizer=True).course
        copy = actions.clone(
            actor=access.user, original=access.competition, course=course, **form.cleaned_data
        )
        return redirect("dashboard", copy.slug)
    return render(request, "organize/clone.html", {"access": access, "form": form})


@form_page
@for_organizers
def delete(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition = access.competition
    if request.method != "POST":
        context = {"access": access, "submissions": competition.submissions.count()}
        return render(request, "organize/delete.html", context)
    actions.delete(
        actor=access.user, competition=competition, typed_name=request.POST.get("name", "")
    )
    return done(request, f"“{competition.title}” is deleted.", "course", competition.course.slug)


@require_safe
@for_organizers
def audit_trail(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    page = page_of(request, audit.trail(access.competition))
    return render(request, "organize/audit_trail.html", {"access": access, "page": page})
