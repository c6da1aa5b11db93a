"""The pages where students form teams."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from competition.core.errors import Conflict
from competition.core.web import form_page, public_url
from competition.definition.access import CompetitionAccess, for_class
from competition.submissions import teams


@form_page
@for_class
def team(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    teams.require_student(access)
    competition = access.competition
    if request.method == "POST":
        if "leave" in request.POST:
            teams.leave(access=access)
        elif "name" in request.POST:
            teams.rename(access=access, name=request.POST["name"], seen=request.POST.get("seen"))
        else:
            teams.invite(access=access)
        return redirect("team", competition.slug)
    own = teams.team_of(access)
    members = teams.members_of(own) if own else [access.membership]
    invitation = own and reverse("invitation", args=[competition.slug, own.invitation])
    context = {
        "access": access,
        "team": own,
        "name": teams.name_of(own.name if own else "", (member.alias for member in members)),
        "members": members,
        "changeable": teams.is_changeable(competition, own),
        "has_room": len(members) < competition.rules.team_size,
        "link": invitation and public_url(invitation, request),
    }
    return render(request, "submissions/team.html", context)


@form_page
@for_class
def invitation(request: HttpRequest, access: CompetitionAccess, code: str) -> HttpResponse:
    teams.require_student(access)
    host, own = teams.invited_team(access, code), teams.team_of(access)
    if request.method == "POST":
        teams.join(access=access, invitation=code)
    if request.method == "POST" or host == own:
        return redirect("team", access.competition.slug)
    context = {
        "access": access,
        "name": teams.name_of(host.name, (member.alias for member in teams.members_of(host))),
        "with_others": own and len(teams.members_of(own)) > 1,
        "entry": teams.entry_after_merge(host, own),
    }
    try:
        teams.require_mergeable(access.competition, host, own)
    except Conflict as conflict:
        context["why_not"] = str(conflict)
    return render(request, "submissions/invitation.html", context)
