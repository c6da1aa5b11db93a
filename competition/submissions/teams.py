"""Teams. Everyone starts alone; histories follow people through every merge and parting."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, QuerySet

from competition.core.errors import Conflict, Forbidden, NotFound, Refusal
from competition.core.prepared import prepared
from competition.courses.aliases import skeleton
from competition.courses.models import Membership
from competition.definition.access import Visit
from competition.definition.actions import fresh_seed, locked
from competition.definition.hidden import solution_of
from competition.definition.models import Competition
from competition.submissions.models import Team, TeamMember, new_invitation


@prepared
def _team_of(membership: int, competition: int) -> QuerySet[Team]:
    return Team.objects.filter(members__membership=membership, members__competition=competition)


def team_of(visit: Visit) -> Team | None:
    return next(iter(_team_of(visit.membership.pk, visit.competition.pk)), None)


def members_of(team: Team) -> list[Membership]:
    return list(Membership.objects.filter(places__team=team, removed=False).order_by("pk"))


def name_of(own_name: str, aliases: Iterable[str]) -> str:
    return own_name or " & ".join(aliases)


def ensure_team(visit: Visit) -> Team:
    """Call with the competition locked."""
    team = team_of(visit)
    if team is None:
        team = Team.objects.create(competition=visit.competition)
        TeamMember.objects.create(
            team=team, competition=visit.competition, membership=visit.membership
        )
    return team


def own_split_seed(competition: Competition, team: Team) -> int | None:
    """Under per_team, the team's seed, drawn on first need. Call with the competition locked."""
    if competition.per_team and team.split_seed is None:
        team.split_seed = fresh_seed()
        team.save(update_fields=["split_seed"])
    return team.split_seed if competition.per_team else None


def mark_changed(competition: Competition, teams: QuerySet[Team]) -> None:
    teams.update(revision=F("revision") + 1)
    competition.touch()


@transaction.atomic
def invite(*, visit: Visit) -> None:
    """Give the visitor's team a new invitation. The one before stops working."""
    _require_changeable(visit)
    Team.objects.filter(pk=ensure_team(visit).pk).update(invitation=new_invitation())


def invited_team(visit: Visit, invitation: str) -> Team:
    team = visit.competition.teams.filter(invitation=invitation).first()
    if team is None:
        raise NotFound("This invitation is no longer valid. Ask the team for a new link.")
    return team


@transaction.atomic
def join(*, visit: Visit, invitation: str) -> None:
    """Merge the visitor's whole team into the one that invited it."""
    competition = _require_changeable(visit)
    host, own = invited_team(visit, invitation), ensure_team(visit)
    if host == own:
        return
    _require_undealt(competition, host, own)
    size = len(members_of(host)) + len(members_of(own))
    if size > competition.rules.team_size:
        limit = competition.rules.team_size
        raise Conflict(f"Together you would be {size}, and a team can have {limit} at most.")
    host.history.add(*own.history.values_list("pk", flat=True))
    host.selected_id = host.selected_id or own.selected_id
    host.method = host.method or own.method
    host.save(update_fields=["selected", "method"])
    own.members.update(team=host)
    own.delete()
    mark_changed(competition, Team.objects.filter(pk=host.pk))


@transaction.atomic
def leave(*, visit: Visit) -> None:
    competition = _require_changeable(visit)
    former = team_of(visit)
    if former is None or len(members_of(former)) < 2:
        raise Conflict("You are on your own already.")
    _require_undealt(competition, former)
    former.members.filter(membership=visit.membership).delete()
    former.invitation = new_invitation()
    former.save(update_fields=["invitation"])
    alone = ensure_team(visit)
    alone.history.add(*former.history.values_list("pk", flat=True))
    mark_changed(competition, Team.objects.filter(pk__in=[former.pk, alone.pk]))


@transaction.atomic
def rename(*, visit: Visit, name: str) -> None:
    competition, name = _require_changeable(visit), " ".join(name.split())
    team = ensure_team(visit)
    if len(name) > 40 or not name.isprintable():
        raise Refusal("A team's name is up to 40 ordinary characters.")
    others = [
        *competition.teams.exclude(pk=team.pk).values_list("name", flat=True),
        *competition.course.memberships.exclude(places__team=team).values_list("alias", flat=True),
        *(fit.name for fit in solution_of(competition).referencefits.only("reference", "solution")),
    ]
    if name and skeleton(name) in {skeleton(other) for other in others}:
        raise Conflict(f"“{name}” is someone else's name on this board.")
    team.name = name
    team.save(update_fields=["name"])
    competition.touch()


def require_student(visit: Visit) -> None:
    if visit.membership.is_organizer:
        raise Forbidden("Teams are for students, and you organize this course.")


def _require_changeable(visit: Visit) -> Competition:
    competition = locked(visit.competition)
    require_student(visit)
    if competition.rules.team_size == 1:
        raise Conflict("Everyone works alone in this competition.")
    if competition.state not in ("scheduled", "open"):
        raise Conflict("Teams froze at the deadline.")
    return competition


def _require_undealt(competition: Competition, *teams: Team) -> None:
    if competition.per_team and any(team.split_seed is not None for team in teams):
        raise Conflict("A team is fixed from its first download, because it has its own split.")
