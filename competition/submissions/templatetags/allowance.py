from django import template
from django.utils import timezone
from django.utils.html import format_html

from competition.core.web import when
from competition.definition.access import CompetitionAccess
from competition.submissions.allowance import attempts_left, lateness_of
from scoring.wording import count_of

register = template.Library()


@register.simple_tag
def allowance_line(access: CompetitionAccess) -> str:
    """The attempts left and the deadline, which every page of a competition shows."""
    competition, now = access.competition, timezone.now()
    if competition.has_rounds:
        return count_of(len(competition.spec.rounds), "round")
    if competition.revealed:
        return "New submissions are practice"
    if competition.state == "scheduled" and competition.opens:
        return f"Opens {when(competition.opens)}"
    late, closing = lateness_of(competition, access.membership, now), "No deadline set"
    if late.deadline:
        closing = f"{'Closed' if late.days else 'Closes'} {when(late.deadline)}"
    if not late.accepted:
        return closing
    if late.days and competition.late_until:
        closing += f" · Late work until {when(competition.late_until)}"
    if access.organizer:
        return closing
    left = attempts_left(competition, access.membership, now)
    if left.today is not None and left.in_all is not None:
        today = min(left.today, left.in_all)
        attempts = f"{count_of(today, 'attempt')} left today, {left.in_all} in all"
    elif left.today is not None:
        attempts = f"{count_of(left.today, 'attempt')} left today"
    elif left.in_all is not None:
        attempts = f"{count_of(left.in_all, 'attempt')} left"
    else:
        attempts = "No limit on attempts"
    return f"{attempts} · {closing}"


@register.simple_tag
def team_notice(access: CompetitionAccess) -> str:
    """What the last change to the person's team meant for them."""
    place = access.membership.places.filter(competition=access.competition).first()
    return format_html('<p class="note">{}</p>', place.notice) if place and place.notice else ""
