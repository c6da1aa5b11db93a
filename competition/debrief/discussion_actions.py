"""Words from the class: posts in the thread, and each team's note on its method."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from competition.core import audit
from competition.core.errors import Conflict, Refusal, TooMany
from competition.courses.models import User
from competition.definition.access import CompetitionAccess
from competition.definition.actions import locked
from competition.definition.models import Competition
from competition.submissions.models import MAX_METHOD
from competition.submissions.teams import ensure_team, require_student

MAX_POST = 2000
POSTS_AN_HOUR = 20


@transaction.atomic
def post(*, access: CompetitionAccess, text: str) -> None:
    """Add a post to the discussion. The same text sent again within a minute is ignored."""
    competition, text = locked(access.competition), _checked(text, "A post", MAX_POST)
    if not text:
        raise Refusal("Write something first.")
    now = timezone.now()
    recent = competition.posts.filter(
        author=access.membership, posted_at__gt=now - timedelta(hours=1)
    )
    if recent.filter(text=text, posted_at__gt=now - timedelta(minutes=1)).exists():
        return  # a double click
    if recent.count() >= POSTS_AN_HOUR:
        raise TooMany(f"One person can post {POSTS_AN_HOUR} times an hour. Try again later.")
    competition.posts.create(author=access.membership, text=text, posted_at=now)


@transaction.atomic
def set_hidden(*, actor: User, competition: Competition, post_id: int, hidden: bool) -> None:
    """Hide a post from the class, or restore it."""
    if not locked(competition).posts.filter(pk=post_id).update(hidden=hidden):
        raise Conflict("That post isn't in this discussion.")
    text = f"{'Hid' if hidden else 'Restored'} post {post_id}."
    audit.record(actor=actor, subject=competition, text=text)


@transaction.atomic
def describe_method(*, access: CompetitionAccess, text: str, seen: str | None = None) -> None:
    """Replace the team's note. `seen` is the note that the form was loaded with."""
    require_student(access)
    locked(access.competition)
    team = ensure_team(access)
    text = _checked(text, "A note", MAX_METHOD)
    if seen is not None and _plain(team.method) not in (_plain(seen), text):
        raise Conflict(
            "Not saved yet: your team's note changed while you were writing. "
            "Take from it what should stay, and save again to replace it."
        )
    team.method = text
    team.save(update_fields=["method"])


@transaction.atomic
def remove_method(*, actor: User, competition: Competition, team_id: int) -> None:
    """Clear a team's note on its method."""
    if not locked(competition).teams.filter(pk=team_id).update(method=""):
        raise Conflict("That team isn't in this competition.")
    text = f"Removed the note of team {team_id} on its method."
    audit.record(actor=actor, subject=competition, text=text)


def _checked(text: str, what: str, most: int) -> str:
    text = _plain(text)
    if len(text) > most or "\0" in text:
        raise Refusal(f"{what} is up to {most:,} characters of text.")
    return text


def _plain(text: str) -> str:
    """A browser counts a line end as one character, and sends two."""
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip()
