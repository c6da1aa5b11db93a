from functools import lru_cache

from django import template
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from competition.definition.access import CompetitionAccess

register = template.Library()


@register.simple_tag(takes_context=True)
def tabs(context: template.RequestContext, access: CompetitionAccess) -> SafeString:
    competition, member, started = access.competition, access.membership, access.started
    whole = competition.has_rounds and competition.solution_id is not None
    shown = {
        ("overview", "Overview"): competition.solution_id is not None,
        ("starters", "Starter code"): started,
        ("submit", "Submit"): started,
        ("hand_in", "Hand-ins"): started and bool(competition.rules.hand_in),
        ("refits", "Refits"): started and competition.rules.refits != 0,
        ("leaderboard", "Leaderboard"): started or whole,
        ("team", "Team"): not (member.is_organizer or whole) and competition.rules.team_size > 1,
        ("debrief", "Debrief"): started and access.sees_private,
        ("discussion", "Discussion"): started,
        ("grading", "Grading"): bool(competition.spec.grading) and not access.organizer,
        ("grades", "Grades"): (started or whole) and access.organizer,
        ("dashboard", "Manage"): access.organizer,
    }
    wanted = tuple(tab for tab, is_shown in shown.items() if is_shown)
    return _links(competition.slug, wanted, context.request.path)


@lru_cache(maxsize=1024)
def _links(slug: str, wanted: tuple[tuple[str, str], ...], path: str) -> SafeString:
    links = {reverse(name, args=[slug]): label for name, label in wanted}
    current = max((link for link in links if path.startswith(link)), key=len, default=None)
    return format_html_join(
        "",
        '<a href="{}"{}>{}</a>',
        (
            (link, SafeString(' aria-current="page"' if link == current else ""), label)
            for link, label in links.items()
        ),
    )
