"""The tab where a team hands in, and where organizers see who has."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from competition.core.web import chosen_file, done, form_page
from competition.courses.queries import free_seats
from competition.definition.access import CompetitionAccess, for_class, for_organizers
from competition.submissions.allowance import lateness_of
from competition.submissions.hand_ins import actions
from competition.submissions.hand_ins.downloads import hand_in_file, hand_ins_zip
from competition.submissions.hand_ins.queries import own_work, work_of_class


@form_page
@for_class
def page(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    if request.method == "POST":
        upload = chosen_file(request, "Choose a file first.")
        new = actions.hand_in(access=access, upload=upload, kind=request.POST.get("kind", ""))
        message = f"Handed in {new.file_name} as your {new.kind}."
        return done(request, message, "hand_in", access.competition.slug)
    return _class_page(request, access) if access.organizer else _team_page(request, access)


def _team_page(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    work, asked = own_work(access), access.competition.rules.hand_in
    late = lateness_of(access.competition, access.membership, timezone.now())
    kinds = {
        kind: [one for one in reversed(work.hand_ins) if one.kind == kind]
        for kind in [*asked, *work.newest]
    }
    context = {
        "access": access,
        "kinds": list(kinds.items()),
        "open_kinds": asked if late.accepted else [],
        "days_late": late.days,
        "megabytes": actions.MOST_BYTES // 10**6,
    }
    return render(request, "submissions/hand_ins/team.html", context)


def _class_page(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition, asked = access.competition, access.competition.rules.hand_in
    works = sorted(work_of_class(competition), key=lambda work: not work.missing)
    kinds = list(dict.fromkeys([*asked, *(kind for work in works for kind in work.newest)]))
    context = {
        "access": access,
        "counts": [(kind, sum(kind in work.newest for work in works)) for kind in kinds],
        "rows": [(work, [(kind, work.newest.get(kind)) for kind in kinds]) for work in works],
        "not_joined": free_seats(competition.course).values_list("name", flat=True),
    }
    return render(request, "submissions/hand_ins/class.html", context)


@require_safe
@for_class
def file(request: HttpRequest, access: CompetitionAccess, pk: int) -> HttpResponseBase:
    return hand_in_file(access, pk)


@require_safe
@for_organizers
def all_files(request: HttpRequest, access: CompetitionAccess) -> HttpResponseBase:
    return hand_ins_zip(access.competition)
