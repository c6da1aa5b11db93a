"""A competition's files. They are here because under per_team they depend on the team."""

from django.db import transaction
from django.http import FileResponse

from competition.core.errors import Forbidden, NotFound, Refusal
from competition.core.streaming import stored_download
from competition.core.web import download
from competition.definition.access import CompetitionAccess
from competition.definition.actions import locked
from competition.definition.attachments.queries import attachment_file
from competition.definition.folds import FOLDS_FILE, folds_of, refit_splits
from competition.definition.handouts import record_download
from competition.definition.hidden import split_of
from competition.submissions.teams import ensure_team, members_of, name_of, own_split_seed
from scoring.splits import write_file


def competition_file(access: CompetitionAccess, name: str, team: str = "") -> FileResponse:
    """`team` lets an organizer ask for a team's own split, by its name or a member's."""
    access.require_started()
    solution = access.solution
    if name == FOLDS_FILE and (splits := refit_splits(access.competition)):
        return download(name, folds_of(solution, splits, _seed(access, team)).to_csv())
    if name not in solution.files:
        return attachment_file(access, name)
    if name not in access.files:
        raise Forbidden("The solution is for organizers, unless they share it after the reveal.")
    record_download(access=access, name=name)
    if not access.competition.per_team:
        return stored_download(name, solution.files[name])
    return download(name, write_file(split_of(solution, _seed(access, team)), name))


def _seed(access: CompetitionAccess, team: str) -> int | None:
    if not access.competition.per_team:
        return None
    return _seed_of_named(access, team) if team and access.organizer else _own_seed(access)


@transaction.atomic
def _own_seed(access: CompetitionAccess) -> int | None:
    return own_split_seed(locked(access.competition), ensure_team(access))


def _seed_of_named(access: CompetitionAccess, name: str) -> int | None:
    with_split = access.competition.teams.exclude(split_seed=None)
    found = with_split.filter(name=name) or with_split.filter(
        members__membership__alias=name.partition(" & ")[0]
    )
    found = found or with_split.filter(members__membership__user__name=name).distinct()
    if not found:
        raise NotFound(f"No team called “{name[:60]}” has downloaded its split.")
    if len(found) > 1:
        names = (name_of(team.name, (m.alias for m in members_of(team))) for team in found)
        raise Refusal(f"That could be any of these teams: {', '.join(names)}.")
    return found[0].split_seed
