from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from competition.definition.access import CompetitionAccess
from competition.submissions.allowance import lateness_of
from competition.submissions.hand_ins.queries import own_work
from scoring.wording import joined

register = template.Library()


@register.simple_tag
def hand_in_reminder(access: CompetitionAccess) -> str:
    """What a student's team has yet to hand in, while it still can."""
    if not access.competition.rules.hand_in or access.organizer or not access.started:
        return ""
    missing, now = own_work(access).missing, timezone.now()
    if not missing or not lateness_of(access.competition, access.membership, now).accepted:
        return ""
    page = reverse("hand_in", args=[access.competition.slug])
    return format_html(
        '<p class="note">Still to hand in: <a href="{}">{}</a>.</p>', page, joined(missing)
    )
