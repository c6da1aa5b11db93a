"""Every enrolled student, set beside their team's row on the final board."""

from dataclasses import dataclass

from competition.core.jobs import latest_job
from competition.courses.queries import free_seats, students_of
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


@dataclass(frozen=True)
class Grade:
    name: str
    identity: list[str] | None  # under `identity_columns`; None for someone the roster lacks
    alias: str  # empty for a seat that nobody has claimed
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
    grades = [Grade(seat.name, seat.identity, "", None, set()) for seat in free_seats(course)]
    for pk, alias, name, username, seat_name, identity in students_of(course).values_list(
        "pk", "alias", "user__name", "user__username", "seat__name", "seat__identity"
    ):
        team = team_of.get(pk, 0)
        identity = identity if course.roster_columns else [name, username]
        grades.append(
            Grade(seat_name or name, identity, alias, rows.get(team), reached.get(team, set()))
        )
    grades.sort(key=lambda grade: (grade.name.casefold(), grade.identity or [], grade.alias))
    references = {rows[key].team: rows[key] for key in sorted(rows, reverse=True) if key < 0}
    columns = course.roster_columns or ["Name", "User name"]
    return Gradebook(competition, columns, references, grades, unsettled)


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
