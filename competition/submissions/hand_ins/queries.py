"""What each team has handed in, and what it still lacks."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import IO

from competition.core.errors import NotFound
from competition.core.storage import open_stored
from competition.courses.models import Membership
from competition.courses.queries import students_of
from competition.definition.access import CompetitionAccess
from competition.definition.late_period import days_after
from competition.definition.models import Competition
from competition.submissions.allowance import deadline_for
from competition.submissions.models import HandIn, TeamMember
from competition.submissions.teams import name_of


@dataclass
class Work:
    """One team's hand-ins. A student who has done nothing yet is a team of one."""

    competition: Competition
    hand_ins: list[HandIn]  # oldest first. After a merge, a kind can have one from each side.
    team_name: str = ""
    members: list[Membership] = field(default_factory=list)

    @property
    def name(self) -> str:
        return name_of(self.team_name, (member.alias for member in self.members))

    @property
    def newest(self) -> dict[str, HandIn]:
        return {one.kind: one for one in self.hand_ins}

    @property
    def missing(self) -> list[str]:
        return [kind for kind in self.competition.rules.hand_in if kind not in self.newest]


def own_work(access: CompetitionAccess) -> Work:
    access.require_started()
    own = access.competition.hand_ins.filter(teams__members__membership=access.membership)
    hand_ins = list(own.select_related("author"))
    return _with_days_late(Work(access.competition, hand_ins, members=[access.membership]))


def work_of_class(competition: Competition) -> list[Work]:
    """By the name of each team's first student. Removed students and organizers are left out."""
    held = defaultdict(list)
    links = HandIn.teams.through.objects.filter(team__competition=competition)
    for link in links.select_related("handin").order_by("handin__received_at", "handin"):
        held[link.team_id].append(link.handin)
    places = TeamMember.objects.filter(competition=competition)
    rows = places.values_list("membership", "team", "team__name")
    teams = {own: (team, name) for own, team, name in rows}
    works: dict[int, Work] = {}
    for student in students_of(competition.course).select_related("user").order_by("user__name"):
        key, name = teams.get(student.pk, (-student.pk, ""))
        works.setdefault(key, Work(competition, held[key], name)).members.append(student)
    return [_with_days_late(work) for work in works.values()]


def _with_days_late(work: Work) -> Work:
    """From the deadline as it is now, so that a later extension excuses them."""
    competition = work.competition
    if any(days_after(competition, competition.deadline, one.received_at) for one in work.hand_ins):
        deadline = deadline_for(competition, work.members[0])
        for one in work.hand_ins:
            one.days_late = days_after(competition, deadline, one.received_at)
    return work


def hand_in_for(access: CompetitionAccess, pk: int) -> HandIn:
    """It is for its team and the organizers. To anyone else it doesn't exist."""
    found = access.competition.hand_ins.filter(pk=pk).exclude(file="")
    if not access.organizer:
        found = found.filter(teams__members__membership=access.membership)
    for hand_in in found:
        return hand_in
    raise NotFound(f"You have no hand-in {pk}. A newer one may have replaced it.")


def open_hand_in(hand_in: HandIn) -> IO[bytes]:
    return open_stored(hand_in.file, hand_in.file_digest)
