"""What changes to a competition mean for its submissions and teams, and they for the changes."""

from collections import defaultdict
from collections.abc import Collection

from competition.definition.models import Competition
from competition.definition.rounds.family import round_before
from competition.submissions.models import Team, TeamMember
from competition.submissions.teams import mark_changed


def class_has_submitted(competition: Competition, **_: object) -> bool:
    return competition.submissions.filter(practice=False).exists()


def delete_trials(competition: Competition, **_: object) -> None:
    """For a new split. Only organizers can have submitted, and for the split before."""
    competition.submissions.all().delete()


def follow_new_limit(competition: Competition, keys: Collection[str], **_: object) -> None:
    """Under a lower limit, a team's earliest choices stand."""
    if "rules.final_entries" in keys:
        mark_changed(competition, competition.teams.all())


def carry_teams(competition: Competition, **_: object) -> None:
    """Give a round that is opening the teams of the one before, unless they are now too large."""
    if not (before := round_before(competition)):
        return
    placed = TeamMember.objects.filter(competition=competition).values("membership")
    places = TeamMember.objects.filter(competition=before, membership__is_organizer=False)
    members = defaultdict(list)
    for key, member in places.exclude(membership__in=placed).values_list("team", "membership"):
        members[key].append(member)
    for old in before.teams.filter(pk__in=members).prefetch_related("former_members"):
        own = members[old.pk]
        if (old.name or len(own) > 1) and len(own) <= competition.rules.team_size:
            team = Team.objects.create(competition=competition, name=old.name)
            team.former_members.add(*old.former_members.all())
            TeamMember.objects.bulk_create(
                TeamMember(team=team, competition=competition, membership_id=pk) for pk in own
            )
