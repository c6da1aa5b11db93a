"""Every enrolled student, set beside their team's row on the final board."""

from dataclasses import dataclass

from competition.core.jobs import latest_job
from competition.courses.class_list import Enrolled, class_list, identity_columns
from competition.definition.access import CompetitionAccess
from competition.definition.models import Competition
from competition.leaderboard.grades.points import Points, plain
from competition.leaderboard.grades.reaching import references_reached
from competition.leaderboard.queries import read_board
from competition.leaderboard.tasks import bring_up_to_date
from competition.submissions.deadlines import running_extensions
from competition.submissions.models import TeamMember
from scoring.inference.boards import BoardRow
from scoring.wording import count_of


@dataclass(frozen=True, kw_only=True)
class Grade(Enrolled):
    row: BoardRow | None
    reached: set[str]

    @property
    def status(self) -> str:
        return "scored" if self.row else "no scored submission" if self.alias else "never joined"

    def points(self, points: Points) -> float:
        return plain(sum(points.get(name, 0) for name in self.reached))


@dataclass(frozen=True)
class Gradebook:
    competition: Competition
    identity_columns: list[str]
    references: dict[str, BoardRow]  # by name, in the definition's order
    grades: list[Grade]
    unsettled: list[str]  # why these grades may still change


def read_gradebook(access: CompetitionAccess) -> Gradebook:
    competition, course = access.competition, access.competition.course
    # Asked first, so that a submission scored meanwhile is either counted or announced.
    unsettled = _unsettled(competition)
    bring_up_to_date(competition.pk)
    standings = read_board(access, "final").standings
    reached = {} if competition.per_team else references_reached(access.solution, standings)
    places = TeamMember.objects.filter(competition=competition)
    team_of = dict(places.values_list("membership", "team"))
    rows = {row.key: row for row in standings.rows}
    grades = []
    for student in class_list(course):
        team = team_of.get(student.membership, 0)
        grades.append(Grade(**vars(student), row=rows.get(team), reached=reached.get(team, set())))
    references = {rows[key].team: rows[key] for key in sorted(rows, reverse=True) if key < 0}
    return Gradebook(competition, identity_columns(course), references, grades, unsettled)


def _unsettled(competition: Competition) -> list[str]:
    ranked = competition.submissions.ranked()
    reasons = []
    if competition.state not in ("closed", "revealed"):
        is_open = competition.state == "open"
        reasons.append(f"The competition {'is still open' if is_open else 'has yet to open'}.")
    if extensions := running_extensions(competition).count():
        reasons.append(f"{count_of(extensions, 'extension')} still running.")
    if queued := ranked.filter(status="queued").count():
        reasons.append(f"{count_of(queued, 'submission')} still queued, and not counted yet.")
    if failed := ranked.filter(status="failed").count():
        reasons.append(f"{count_of(failed, 'submission')} failed on our side: see Manage.")
    if (rescoring := latest_job("rescore", competition)) and rescoring.queued:
        reasons.append("Every submission is being scored again.")
    return reasons
