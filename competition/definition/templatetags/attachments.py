from django import template

from competition.definition.attachments.queries import attachments_for, is_ready, standing_of
from competition.definition.models import Competition

register = template.Library()
register.filter(is_ready)
register.filter("attachments", attachments_for)


@register.filter
def held_back(competition: Competition) -> list[str]:
    """The names of those that wait for an organizer."""
    return [one.name for one in competition.attachments.all() if standing_of(one).status == "held"]
