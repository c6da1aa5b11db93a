from django import template
from django.urls import reverse
from django.utils.html import format_html

from competition.definition.access import CompetitionAccess
from competition.submissions.hand_ins.queries import days_late_now, own_work
from scoring.wording import joined

register = template.Library()


@register.simple_tag
def hand_in_reminder(access: CompetitionAccess) -> str:
    """What a student's team has yet to hand in, while it still can."""
    if not access.competition.rules.hand_in or access.organizer or not access.started:
        return ""
    if not (missing := own_work(access).missing) or days_late_now(access) is None:
        return ""
    page = reverse("hand_in", args=[access.competition.slug])
    return format_html(
        '<p class="note">Still to hand in: <a href="{}">{}</a>.</p>', page, joined(missing)
    )
