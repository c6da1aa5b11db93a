"""Choosing final entries, and finding the one that counts.

Work that was on time, and that of each day late, have final entries of their own. So nothing that
a team does later can take the place of what it had.
"""

from collections.abc import Mapping, Sequence

from django.db import transaction

from competition.core.arrival import arrived_at
from competition.core.errors import Conflict, Forbidden
from competition.definition.access import CompetitionAccess
from competition.definition.actions import locked
from competition.definition.models import Solution
from competition.submissions.allowance import require_accepted
from competition.submissions.models import Result, Submission, Team
from competition.submissions.reviews import review_teams
from competition.submissions.teams import team_of

BATCH = 100  # teams whose histories are held at once


@transaction.atomic
def select(*, access: CompetitionAccess, submission: Submission) -> None:
    """Make a submission a final entry. Where a team has only one, it replaces the one before."""
    team, submission, chosen = _choosing(access, submission)
    places = team.competition.rules.final_entries
    if not Submission.objects.on_board().filter(pk=submission.pk).exists():
        raise Conflict("Only a scored submission that is on the board can be a final entry.")
    if submission.pk not in chosen:
        if len(chosen) >= places > 1:
            raise Conflict(
                f"Your team has chosen all {places} of its final entries. Undo one of them first."
            )
        chosen = [*chosen, submission.pk][-places:]
    _save(team, submission.days_late, chosen)


@transaction.atomic
def unselect(*, access: CompetitionAccess, submission: Submission) -> None:
    """Leave its place to the default, unless a teammate has chosen another for it meanwhile."""
    team, submission, chosen = _choosing(access, submission)
    if team.competition.rules.final_entries == 1 and chosen not in ([], [submission.pk]):
        raise Conflict("Your team has chosen another final entry meanwhile. That choice stands.")
    _save(team, submission.days_late, [pk for pk in chosen if pk != submission.pk])


def _choosing(
    access: CompetitionAccess, submission: Submission
) -> tuple[Team, Submission, list[int]]:
    """The team, the submission or the one that it repeats, and the choices that stand."""
    competition, team = locked(access.competition), team_of(access)
    is_own = team and team.history.filter(pk=submission.pk).exists()
    # A student who was made an organizer sees the private scores.
    if team is None or not is_own or access.membership.is_organizer:
        raise Forbidden("Only a team's own students choose its final entry.")
    team.competition = competition
    days = require_accepted(competition, access.membership, arrived_at())
    submission = Submission.objects.get(pk=submission.repeat_of_id or submission.pk)
    if submission.days_late != days:
        then = "that day's end" if submission.days_late else "the deadline"
        raise Conflict(f"Your choice among those submissions was fixed at {then}.")
    standing = Submission.objects.on_board().filter(pk__in=team.chosen, days_late=days)
    chosen = sorted(standing.values_list("pk", flat=True), key=team.chosen.index)
    return team, submission, chosen[: competition.rules.final_entries]


def _save(team: Team, days_late: int, chosen: list[int]) -> None:
    other_days = Submission.objects.filter(pk__in=team.chosen).exclude(days_late=days_late)
    team.chosen = [*sorted(other_days.values_list("pk", flat=True), key=team.chosen.index), *chosen]
    team.save(update_fields=["chosen"])
    team.members.update(notice="")  # it spoke of the entries before these


def best_on_private(solution: Solution, entries: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """Of each list of final entries, the one that counts. No student may know before the reveal.

    Where no row is private, the public ones decide. The first wins a tie.
    """
    rivals = [pk for own in entries.values() if len(own) > 1 for pk in own]
    results = Result.objects.filter(solution=solution, submission__in=rivals)
    losses = {
        pk: solution.metric.sign * score.score
        for pk, private, overall in results.values_list(
            "submission", "private_score", "overall_score"
        )
        if (score := private or overall)
    }
    return {key: min(own, key=lambda pk: losses.get(pk, 0)) for key, own in entries.items()}


def entries_by_day(solution: Solution) -> dict[int, dict[int, int]]:
    """By team, and then by days late (0 is on time): the entry that counts of what it sent then."""
    choices, found = list(solution.competition.teams.values_list("pk", "chosen")), {}
    for start in range(0, len(choices), BATCH):
        for team, days in review_teams(solution, dict(choices[start : start + BATCH])).items():
            entries = {day.days_late: day.final_entries for day in days}
            found[team] = best_on_private(solution, entries)
    return found
