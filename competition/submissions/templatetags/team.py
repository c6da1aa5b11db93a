from django import template
from django.utils.html import format_html

from competition.definition.access import CompetitionAccess

register = template.Library()


@register.simple_tag
def team_notice(access: CompetitionAccess) -> str:
    """What the last change to the person's team meant for them."""
    place = (
        access.membership.places.filter(competition=access.competition).exclude(notice="").first()
    )
    return format_html('<p class="note">{}</p>', place.notice) if place else ""
