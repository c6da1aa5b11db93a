"""The page of teams' notes on their methods, and of the class's one thread."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from competition.core.errors import Refusal
from competition.core.web import done, form_page
from competition.debrief import discussion_actions as actions
from competition.definition.access import CompetitionAccess, for_class, for_organizers
from competition.leaderboard.queries import read_board
from competition.submissions.models import MAX_METHOD, TeamMember
from competition.submissions.teams import name_of, team_of
from scoring.inference.boards import BoardRow

POSTS_A_PAGE = 50
NOTES_A_PAGE = 50


@dataclass(frozen=True)
class Note:
    team_id: int
    team: str
    method: str
    row: BoardRow | None  # on the final board, once that is revealed


@form_page
@for_class
def discussion(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    access.require_started()
    if request.method != "POST":
        return render(request, "debrief/discussion.html", _context(request, access))
    field = "method" if "method" in request.POST else "text"
    text, slug = request.POST.get(field, ""), access.competition.slug
    try:
        if field == "method":
            actions.describe_method(access=access, text=text, seen=request.POST.get("seen"))
            return done(request, "Your team's note is saved.", "discussion", slug)
        actions.post(access=access, text=text)
        return redirect(reverse("discussion", args=[slug]) + "#latest")
    except Refusal as refusal:  # answered here, so that what was typed isn't lost
        context = _context(request, access) | {field: text, f"{field}_problem": str(refusal)}
        return render(request, "debrief/discussion.html", context, status=refusal.status)


@require_POST
@for_organizers
def moderate(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    change, given = request.POST.get("change"), request.POST.get("id", "")
    if change not in ("hide", "restore", "remove_note") or not given.isdecimal() or len(given) > 18:
        raise Refusal("Choose a post or a note.")
    actor, competition, pk = access.user, access.competition, int(given)
    if change == "remove_note":
        actions.remove_method(actor=actor, competition=competition, team_id=pk)
        return done(request, "The note is removed.", "discussion", competition.slug)
    actions.set_hidden(actor=actor, competition=competition, post_id=pk, hidden=change == "hide")
    page = 1 + competition.posts.filter(pk__lt=pk).count() // POSTS_A_PAGE
    return redirect(reverse("discussion", args=[competition.slug]) + f"?page={page}#post-{pk}")


def _context(request: HttpRequest, access: CompetitionAccess) -> dict[str, Any]:
    posts = access.competition.posts.select_related("author__user").order_by("pk")
    pages, team = Paginator(posts, POSTS_A_PAGE), team_of(access)
    notes = Paginator(_notes(access) if access.sees_private else [], NOTES_A_PAGE)
    return {
        "access": access,
        "listed": pages.get_page(request.GET.get("page", pages.num_pages)),
        "notes": notes.get_page(request.GET.get("notes")),
        "method": team.method if team else "",
        "saved_method": team.method if team else "",
        "max_post": actions.MAX_POST,
        "max_method": MAX_METHOD,
        "posts_an_hour": actions.POSTS_AN_HOUR,
    }


def _notes(access: CompetitionAccess) -> list[Note]:
    """In the final board's order once it is revealed, and by name until then."""
    places = TeamMember.objects.filter(
        competition=access.competition, membership__removed=False, membership__is_organizer=False
    ).exclude(team__method="")
    aliases = defaultdict(list)
    fields = ("team", "team__name", "team__method", "membership__alias")
    for pk, name, method, alias in places.order_by("membership").values_list(*fields):
        aliases[pk, name, method].append(alias)
    rows = read_board(access, "final").standings.rows if access.competition.revealed else []
    place_of = {row.key: place for place, row in enumerate(rows)}
    notes = [
        Note(pk, name_of(name, members), method, rows[place_of[pk]] if pk in place_of else None)
        for (pk, name, method), members in aliases.items()
    ]
    return sorted(notes, key=lambda note: (place_of.get(note.team_id, len(rows)), note.team))
