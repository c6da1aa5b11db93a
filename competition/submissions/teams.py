"""Teams: every move that one can make, and what it carries along. Everyone starts alone.

| Move  | Submissions, attempts | Chosen final entries       | Note on the method | Name       |
| ----- | --------------------- | -------------------------- | ------------------ | ---------- |
| merge | both sides'           | the host's, then a guest's | both sides'        | the host's |
| part  | a copy                | a copy                     | a copy             | stays      |
| erase | stay, with no author  | stays                      | stays              | stays      |

A merge or a parting leaves a notice for each member, which says what became of the final entry.
Refits and hand-ins go as submissions do. An extension covers its student's team.
The team keeps it, unless one of them chose to part.
"""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import F, Max, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from competition.core.errors import Conflict, Forbidden, NotFound, Refusal
from competition.core.sql import Columns
from competition.core.web import when
from competition.courses.aliases import skeleton
from competition.courses.models import Membership
from competition.definition.access import CompetitionAccess
from competition.definition.actions import fresh_seed, locked
from competition.definition.hidden import solution_of
from competition.definition.models import Competition
from competition.submissions.models import MAX_METHOD, Submission, Team, TeamMember, new_invitation
from scoring.wording import joined

# For the refits' app, in the sender's transaction: `target` takes on what `source` has sent.
history_shared = Signal()
_TEAM = Columns(Team, "team")


def team_of(access: CompetitionAccess) -> Team | None:
    """The person's team in this competition, or None if they have none yet."""
    sql = """
        FROM submissions_team team JOIN submissions_teammember own
        ON team_id = team.id WHERE membership_id = %s AND own.competition_id = %s"""
    return next(iter(_TEAM.fetch(sql, access.membership.pk, access.competition.pk)), None)


def members_of(team: Team) -> list[Membership]:
    """A team's members, without those who were removed from the course."""
    return list(Membership.objects.filter(places__team=team, removed=False).order_by("pk"))


def student_places(*competitions: Competition) -> QuerySet[TeamMember]:
    """Who is in which team, without organizers and those who were removed from the course."""
    students = {"membership__removed": False, "membership__is_organizer": False}
    return TeamMember.objects.filter(competition__in=competitions, **students)


def name_of(own_name: str, aliases: Iterable[str]) -> str:
    """A team's own name, or else its members' aliases."""
    return own_name or " & ".join(aliases)


def ensure_team(access: CompetitionAccess) -> Team:
    """The person's team, created if need be. Call with the competition locked."""
    team = team_of(access)
    if team is None:
        team = Team.objects.create(competition=access.competition)
        TeamMember.objects.create(
            team=team, competition=access.competition, membership=access.membership
        )
    elif access.membership.is_organizer and team.members.count() > 1:
        # A student who was made an organizer. Their trials must not reach their old teammates.
        _pass_on_extension(access.competition, team, access.membership)
        team = _part(access.competition, team, access.membership)
    return team


def own_split_seed(competition: Competition, team: Team) -> int | None:
    """Under per_team, the team's seed, drawn on first need. Call with the competition locked."""
    if competition.per_team and team.split_seed is None:
        team.split_seed = fresh_seed()
        team.save(update_fields=["split_seed"])
    return team.split_seed if competition.per_team else None


def download_would_fix(access: CompetitionAccess) -> bool:
    """Whether downloading its own split would stop the person's team from changing."""
    competition = access.competition
    if not competition.per_team or access.membership.is_organizer or _why_frozen(competition):
        return False
    team = team_of(access)
    return team is None or team.split_seed is None


def is_changeable(competition: Competition, team: Team | None) -> bool:
    """Whether people can still join or leave this team."""
    return not _why_frozen(competition) and not (team and _has_own_split(competition, team))


def mark_changed(competition: Competition, teams: QuerySet[Team]) -> None:
    """Mark these teams and their competition as changed, so that the boards are rebuilt."""
    teams.update(revision=F("revision") + 1)
    competition.touch()


@transaction.atomic
def invite(*, access: CompetitionAccess) -> None:
    """Give the person's team a new invitation. The one before stops working."""
    _require_changeable(access)
    Team.objects.filter(pk=ensure_team(access).pk).update(invitation=new_invitation())


def invited_team(access: CompetitionAccess, invitation: str) -> Team:
    """The team with this invitation. It must have a student: organizers know the solution."""
    students = student_places(access.competition)
    team = access.competition.teams.filter(invitation=invitation, members__in=students).first()
    if team is None:
        raise NotFound("This invitation is no longer valid. Ask the team for a new link.")
    return team


def require_mergeable(competition: Competition, host: Team, guest: Team | None) -> None:
    """Raise the reason why these can't be one team. None is a guest who has done nothing yet."""
    rules, both = competition.rules, [host, guest] if guest else [host]
    _require_no_own_split(competition, *both)
    size = len(members_of(host)) + (len(members_of(guest)) if guest else 1)
    if size > rules.team_size:
        raise Conflict(
            f"Together you would be {size}, and a team can have {rules.team_size} at most."
        )
    used = [set(team.history.filter(counts=True).values_list("pk", flat=True)) for team in both]
    together = len(set().union(*used))
    # Where one history holds the other, as after a parting, nobody gains a look.
    if rules.total_limit and together > max(rules.total_limit, *map(len, used)):
        raise Conflict(
            f"Together you have used {together} attempts, "
            f"and a team can use {rules.total_limit} in all."
        )
    if guest and len(_both_notes(host, guest)) > MAX_METHOD:
        raise Conflict(
            f"Your two notes on the method come to over {MAX_METHOD:,} characters. "
            "Shorten one on the Discussion tab, so that both can be kept."
        )


def entry_after_merge(host: Team, guest: Team | None, *, for_host: bool = False) -> str:
    """What a merge does to the final entries, in words for one of its sides."""
    kept, own = _kept_choices(host, guest), _kept_choices(host if for_host else guest)
    if not kept:
        return "Nobody has chosen a final entry, so the default is taken from both histories."
    if kept[0].excluded_because:
        return "The chosen final entry is excluded, so the default is taken from both histories."
    if host.competition.rules.final_entries > 1:
        lost = [_described(choice) for choice in own if choice not in kept]
        theirs = sum(choice not in own for choice in kept)
        return (
            f"Of the chosen final entries, {len(kept) - theirs} of yours and {theirs} of theirs "
            f"stand.{f' There is no place for yours {joined(lost)}.' if lost else ''}"
        )
    if kept == own:
        return f"Your chosen final entry, {_described(own[0])}, stays."
    if not own:
        return "Their chosen final entry becomes yours."
    return f"Their chosen final entry replaces yours, {_described(own[0])}."


def _kept_choices(*teams: Team | None) -> list[Submission]:
    """As many as there are places, the first team's first. An excluded one comes last."""
    present = [team for team in teams if team]
    order = [pk for team in present for pk in team.chosen]
    choices = sorted(
        Submission.objects.filter(pk__in=order),
        key=lambda choice: (bool(choice.excluded_because), order.index(choice.pk)),
    )
    return choices[: present[0].competition.rules.final_entries] if present else []


@transaction.atomic
def join(*, access: CompetitionAccess, invitation: str) -> None:
    """Merge the person's whole team into the one that invited it."""
    competition = _require_changeable(access)
    host, guest = invited_team(access, invitation), ensure_team(access)
    if host == guest:
        return
    require_mergeable(competition, host, guest)
    if host.members.count() + guest.members.count() > competition.rules.team_size:
        # Someone who was removed from the course gives up their place, lest a restore overfill it.
        for team in (host, guest):
            for place in team.members.filter(membership__removed=True):
                _pass_on_extension(competition, team, place.membership)
                _part(competition, team, place.membership)
    kinds = [set(team.hand_ins.values_list("kind", flat=True)) for team in (host, guest)]
    twice = joined(sorted(kinds[0] & kinds[1]))
    for team in (host, guest):
        entry = entry_after_merge(host, guest, for_host=team == host)
        entry += f" Both had handed in their {twice}: the newer one counts." if twice else ""
        _tell(team, f"your team and another became one. {entry}")
    host.history.add(*guest.history.values_list("pk", flat=True))
    # Before the reveal these are a former organizer's trials, which may be the solution.
    host.history.remove(*host.history.filter(practice=True))
    history_shared.send(Team, source=guest, target=host, merging=True)
    host.hand_ins.add(*guest.hand_ins.all())
    host.former_members.add(*guest.former_members.all())
    host.chosen = [choice.pk for choice in _kept_choices(host, guest)]
    host.name, host.method = host.name or guest.name, _both_notes(host, guest)
    host.save(update_fields=["chosen", "name", "method"])
    guest.members.update(team=host)
    guest.delete()


@transaction.atomic
def leave(*, access: CompetitionAccess) -> None:
    """Leave the team, with a copy of its history, final entry and note."""
    competition, former = _require_changeable(access), team_of(access)
    if former is None or len(members_of(former)) < 2:
        raise Conflict("You are on your own already.")
    _require_no_own_split(competition, former)
    _part(competition, former, access.membership)


def drop_erased(competition: Competition, student: Membership) -> None:
    """Take a student out, leaving to others whatever they share. Call with the competition locked.

    That includes the student's extension, which is their team's deadline.
    """
    team = competition.teams.filter(members__membership=student).first()
    if team is None:
        return
    team.members.filter(membership=student).delete()
    if not team.members.exists():
        team.delete()
        return
    _pass_on_extension(competition, team, student)
    Team.objects.filter(pk=team.pk).update(invitation=new_invitation())


def _pass_on_extension(competition: Competition, team: Team, student: Membership) -> None:
    for extension in competition.extensions.filter(membership=student):
        for member in _others_in(team, student):
            own, _ = competition.extensions.get_or_create(
                membership=member, defaults={"until": extension.until}
            )
            own.until = max(own.until, extension.until)
            own.save()


def _extended_until(competition: Competition, team: Team) -> datetime | None:
    running = competition.extensions.filter(membership__places__team=team, until__gt=timezone.now())
    latest: datetime | None = running.aggregate(latest=Max("until"))["latest"]
    return latest


def _part(competition: Competition, former: Team, member: Membership) -> Team:
    extended = _extended_until(competition, former)
    alone = Team.objects.create(
        competition=competition,
        chosen=former.chosen,
        method=former.method,
        split_seed=former.split_seed,
    )
    alone.history.add(*former.history.values_list("pk", flat=True))
    history_shared.send(Team, source=former, target=alone, merging=False)
    alone.hand_ins.add(*former.hand_ins.all())
    alone.former_members.add(*former.former_members.all(), *_others_in(former, member))
    former.former_members.add(member)
    former.members.filter(membership=member).update(team=alone)
    former.invitation = new_invitation()
    former.save(update_fields=["invitation"])
    for team, what in (
        (former, "a member left your team. Its submissions and final entry stay as they were."),
        (alone, "you went on alone, with the team's submissions, used attempts and final entry."),
    ):
        if extended and _extended_until(competition, team) != extended:
            what += f" The extension until {when(extended)} was theirs, and no longer covers you."
        _tell(team, what)
    mark_changed(competition, Team.objects.filter(pk__in=[former.pk, alone.pk]))
    return alone


def _others_in(team: Team, member: Membership) -> QuerySet[Membership]:
    return Membership.objects.filter(places__team=team).exclude(pk=member.pk)


def _tell(team: Team, what: str) -> None:
    team.members.update(notice=f"On {when(timezone.now())}, {what}")


def _described(submission: Submission) -> str:
    """By its time, since a merge renumbers submissions and a file's name can name its sender."""
    return f"sent on {when(submission.received_at)}"


def _both_notes(host: Team, guest: Team) -> str:
    if guest.method in host.method or host.method in guest.method:
        return max(host.method, guest.method, key=len)
    return f"{host.method}\n\n{guest.method}"


@transaction.atomic
def rename(*, access: CompetitionAccess, name: str, seen: str | None = None) -> None:
    """Set the team's name. `seen` is the name that the form was loaded with."""
    competition, name = _require_changeable(access), " ".join(name.split())
    team = ensure_team(access)
    if seen is not None and team.name not in (seen, name):
        now = f"called the team “{team.name}”" if team.name else "took the team's name off"
        raise Conflict(f"A teammate has just {now}. Rename it again to replace that.")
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


def require_student(access: CompetitionAccess) -> None:
    """Refuse an organizer, who can't be in a team with others."""
    if access.membership.is_organizer:
        raise Forbidden("Teams are for students, and you organize this course.")


def _require_changeable(access: CompetitionAccess) -> Competition:
    competition = locked(access.competition)
    require_student(access)
    if reason := _why_frozen(competition):
        raise Conflict(reason)
    return competition


def _why_frozen(competition: Competition) -> str | None:
    if competition.has_rounds:
        return "Teams are formed in a round, and carry over to the next."
    if competition.rules.team_size == 1:
        return "Everyone works alone in this competition."
    return None if competition.state in ("scheduled", "open") else "Teams froze at the deadline."


def _has_own_split(competition: Competition, team: Team) -> bool:
    return competition.per_team and team.split_seed is not None


def _require_no_own_split(competition: Competition, *teams: Team) -> None:
    if any(_has_own_split(competition, team) for team in teams):
        raise Conflict("A team is fixed from its first download, because it has its own split.")
