"""Pages for looking after a course and its server: export, erasure and status."""

from django.contrib import messages
from django.db import OperationalError
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from competition.core import audit
from competition.core.errors import Forbidden
from competition.core.models import Job, WorkerSeen
from competition.core.queue import live_workers
from competition.core.upgrade_copies import upgrade_copies
from competition.core.web import download, form_page
from competition.courses.access import membership_in, person_in, user_of
from competition.organize.records import erasure, export
from competition.refits.models import Refit
from competition.submissions.models import Submission


@require_safe
def export_course(request: HttpRequest, slug: str) -> HttpResponseBase:
    organizer = membership_in(user_of(request), slug, organizer=True)
    audit.record(actor=organizer.user, subject=organizer.course, text="Exported the course.")
    return download(f"{slug}.zip", export.export_course(organizer))


@form_page
def erase_student(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    organizer, student = person_in(user_of(request), slug, pk)
    free = erasure.unclaimed_seats(student)
    if request.method != "POST":
        context = {
            "membership": organizer,
            "student": student,
            "sent": student.submissions.count(),
            "namesakes": erasure.namesakes_of(student),
            "confirmation": erasure.confirmation_for(student),
            "unclaimed": free.items(),
            "copies": upgrade_copies(),
        }
        return render(request, "organize/erase.html", context)
    answers = {seat.pk: request.POST.get(f"seat_{seat.pk}") for seat in free}
    seats = {key: answer == "erase" for key, answer in answers.items() if answer}
    typed = request.POST.get("name", "")
    try:
        erasure.erase(actor=organizer.user, student=student, typed_name=typed, seats=seats)
        messages.success(request, "The student is erased.")
    except OperationalError:
        if organizer.course.memberships.filter(pk=pk).exists():
            raise
        messages.warning(
            request,
            "The student is erased. The database is busy, so wiping its free pages has been "
            "queued: the server's status page lists it among the slow jobs.",
        )
    return redirect("people", slug)


@require_safe
def status(request: HttpRequest) -> HttpResponse:
    if not user_of(request).may_create_courses:
        raise Forbidden("The server's status is for those who may create courses.")
    queues = {
        name: model.objects.filter(status="queued").aggregate(
            depth=Count("pk"), oldest=Min("received_at")
        )
        | {"failed": model.objects.filter(status="failed").count()}
        for name, model in (("Submissions", Submission), ("Refits", Refit), ("Slow jobs", Job))
    }
    context = {
        "queues": queues,
        "workers": WorkerSeen.objects.order_by("-seen_at")[:50],
        "live": set(live_workers().values_list("name", flat=True)),
    }
    return render(request, "organize/status.html", context)
