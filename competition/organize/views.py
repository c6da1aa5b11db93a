"""The pages from which organizers run a competition."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from competition.core import audit
from competition.core.errors import Refusal
from competition.core.jobs import latest_job
from competition.core.web import form_page
from competition.courses.access import membership_in
from competition.definition import states
from competition.definition.access import Visit, for_organizers
from competition.organize import actions, queries
from competition.organize.forms import CloneForm, ExtensionForm, RescoreForm
from competition.organize.rescoring import start_rescore
from competition.submissions import actions as submissions
from competition.submissions import deadlines
from competition.submissions.access import submission_in
from competition.submissions.queries import show


@require_safe
@for_organizers
def dashboard(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    if competition.state == "draft":
        return redirect("preview_competition", competition.slug)
    context = {
        "visit": visit,
        "people": queries.participation(competition),
        "traffic": queries.traffic(competition),
        "findings": queries.findings(visit),
        "extensions": deadlines.running_extensions(competition).select_related("membership__user"),
    }
    return render(request, "organize/dashboard.html", context)


@require_POST
@for_organizers
def change_state(request: HttpRequest, visit: Visit) -> HttpResponse:
    actor, competition = visit.user, visit.competition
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
def extension(request: HttpRequest, visit: Visit) -> HttpResponse:
    form = ExtensionForm(visit, request.POST)
    form.is_valid()
    student, until = form.cleaned_data.get("student"), form.cleaned_data.get("until")
    if student and "end" in request.POST:
        deadlines.end_extension(actor=visit.user, competition=visit.competition, student=student)
    elif student and until:
        deadlines.extend(
            actor=visit.user, competition=visit.competition, student=student, until=until
        )
    else:
        raise Refusal("Choose a student, and a time that the course's clocks show exactly once.")
    return redirect("dashboard", visit.competition.slug)


@require_safe
@for_organizers
def all_submissions(request: HttpRequest, visit: Visit) -> HttpResponse:
    found = visit.competition.submissions.select_related("author__user").order_by("-pk")
    status, who = request.GET.get("status", ""), request.GET.get("who", "").strip()
    if status == "excluded":
        found = found.exclude(excluded_because="")
    elif status.isalpha():
        found = found.filter(status=status)
    if who:
        found = found.filter(Q(author__user__name__icontains=who) | Q(author__alias__icontains=who))
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    context = {
        "visit": visit,
        "page": page,
        "rows": zip(page, show(visit, list(page)), strict=True),
        "statuses": ("scored", "queued", "rejected", "failed", "excluded"),
    }
    return render(request, "organize/submissions.html", context)


@require_POST
@for_organizers
def review_submission(request: HttpRequest, visit: Visit, pk: int) -> HttpResponse:
    submission, reason = submission_in(visit, pk), request.POST.get("reason", "").replace("\0", "")
    if "again" in request.POST:
        submissions.score_again(actor=visit.user, submission=submission)
    elif "restore" in request.POST or reason.strip():
        submissions.exclude(actor=visit.user, submission=submission, reason=reason)
    else:
        raise Refusal("Give the reason for excluding it. The team will see that.")
    listing = reverse("all_submissions", args=[visit.competition.slug])
    return redirect(f"{listing}?{request.GET.urlencode()}")


@form_page
@for_organizers
def rescore(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    form = RescoreForm(visit, request.POST or None)
    if form.is_valid():
        start_rescore(actor=visit.user, competition=competition, **form.cleaned_data)
        return redirect("rescore", competition.slug)
    job = latest_job("rescore", competition)
    if job and job.problems and not form.is_bound:
        typed = "\n".join(f"{name}, {value}" for name, value in job.arguments["outcomes"].items())
        form.initial.update(metric=job.arguments["metric"], outcomes=typed)
    return render(request, "organize/rescore.html", {"visit": visit, "form": form, "job": job})


@form_page
@for_organizers
def clone(request: HttpRequest, visit: Visit) -> HttpResponse:
    form = CloneForm(visit, request.POST or None)
    if form.is_valid():
        course = membership_in(visit.user, form.cleaned_data.pop("course"), organizer=True).course
        copy = actions.clone(
            actor=visit.user, original=visit.competition, course=course, **form.cleaned_data
        )
        return redirect("dashboard", copy.slug)
    return render(request, "organize/clone.html", {"visit": visit, "form": form})


@form_page
@for_organizers
def delete(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    if request.method != "POST":
        context = {"visit": visit, "submissions": competition.submissions.count()}
        return render(request, "organize/delete.html", context)
    actions.delete(
        actor=visit.user, competition=competition, typed_name=request.POST.get("name", "")
    )
    messages.success(request, f"“{competition.title}” is deleted.")
    return redirect("course", competition.course.slug)


@require_safe
@for_organizers
def audit_trail(request: HttpRequest, visit: Visit) -> HttpResponse:
    page = Paginator(audit.trail(visit.competition), 100).get_page(request.GET.get("page"))
    return render(request, "organize/audit_trail.html", {"visit": visit, "page": page})
