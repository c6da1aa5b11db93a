from django import template
from django.utils.html import format_html

from competition.definition.access import Visit

register = template.Library()


@register.simple_tag
def team_notice(visit: Visit) -> str:
    """What the last change to the visitor's team meant for them."""
    place = visit.membership.places.filter(competition=visit.competition).exclude(notice="").first()
    return format_html('<p class="note">{}</p>', place.notice) if place else ""
