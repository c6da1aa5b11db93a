from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from competition.courses.access import membership_in, user_of
from competition.courses.models import Membership
from competition.definition.access import PREVIEW, CompetitionAccess, for_class, for_organizers
from competition.definition.models import Competition
from competition.definition.parts import four_parts, rules_in_words
from competition.definition.rounds.family import listed_rounds


def _competitions_for(membership: Membership) -> dict[Competition, list[Competition]]:
    """Each with its rounds that have opened."""
    newest_first = sorted(membership.course.competitions.all(), key=lambda found: -found.pk)
    shown = [found for found in newest_first if membership.is_organizer or found.state != "draft"]
    rounds = {(one.whole_id, one.round_name): one for one in shown if one.published}
    keys = {found: [(found.pk, one.name) for one in found.spec.rounds] for found in shown}
    return {
        found: [rounds[key] for key in keys[found] if key in rounds]
        for found in shown
        if not found.whole_id
    }


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    memberships = user_of(request).memberships.filter(removed=False).order_by("-pk")
    memberships = memberships.select_related("course").prefetch_related("course__competitions")
    courses = [(membership, _competitions_for(membership)) for membership in memberships]
    return render(request, "definition/home.html", {"courses": courses})


@require_safe
def course(request: HttpRequest, slug: str) -> HttpResponse:
    membership = membership_in(user_of(request), slug)
    context = {"membership": membership, "competitions": _competitions_for(membership)}
    return render(request, "definition/course.html", context)


@require_safe
@for_class
def overview(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition = access.competition
    solution, data = competition.solution, competition.spec.data
    if solution is None:
        return redirect("dashboard", competition.slug)
    if competition.has_rounds:
        whole = {
            "access": access,
            "parts": four_parts(solution),
            "rounds": listed_rounds(competition),
        }
        return render(request, "definition/rounds.html", whole)
    columns = [
        vars(column)
        | {"why": data.known_because.get(column.name), "input": column.name in data.inputs}
        for column in solution.facts.columns
    ]
    context = {
        "access": access,
        "parts": four_parts(solution),
        "rules": rules_in_words(competition),
        "columns": columns if access.started else [],
        "why_files": data.known_because.get(data.files or "", ""),
        "explained": bool(data.known_because) or not all(one["input"] for one in columns),
        "files": access.files if access.started else [],
    }
    return render(request, "definition/overview.html", context)


@require_POST
@for_organizers
def preview_as_student(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    if "stop" in request.POST:
        request.session.pop(PREVIEW, None)
    else:
        request.session[PREVIEW] = access.competition.pk
    return redirect(access.competition)
