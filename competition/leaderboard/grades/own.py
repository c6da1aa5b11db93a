"""What a student reads: the rules, how they stand on the public board, and their released marks."""

from dataclasses import dataclass, field
from functools import cache

from competition.definition.access import CompetitionAccess
from competition.definition.hidden import solution_of
from competition.leaderboard.grades.book import Adjusted, is_released, total_of, why_provisional
from competition.leaderboard.grades.cutoffs import cutoffs_for, sent_by_team
from competition.leaderboard.grades.rules import AppliedRule, applied, problems_of
from competition.leaderboard.queries import BoardName, read_board
from competition.leaderboard.tasks import bring_up_to_date
from competition.submissions.teams import team_of
from scoring.grading.boards import ShownBoard
from scoring.grading.marks import Cutoff, marks, possible, round_points
from scoring.grading.sentences import finding, lateness
from scoring.spec.grading import ByScore, Rule


@dataclass(frozen=True)
class Earned:
    points: float
    why: str


@dataclass
class OwnRule(AppliedRule):
    standing: Earned | None = None  # had the public board been the graded one
    earned: Earned | None = None  # once the marks are released


@dataclass
class OwnGrading:
    rules: list[OwnRule]
    possible: float
    late_penalty: float  # percent for each day begun
    released: bool
    points: float | None = None
    late: Earned | None = None  # the penalty, if anything was late
    adjustments: list[Adjusted] = field(default_factory=list)
    provisional: bool = False


def own_grading(access: CompetitionAccess) -> OwnGrading:
    competition = access.competition
    rules = applied(competition, competition.spec.grading)
    own = OwnGrading(
        [OwnRule(**vars(one)) for one in rules],
        possible(competition.spec.grading),
        competition.rules.late_penalty if competition.rules.late_until else 0,
        is_released(competition),
    )
    if not rules or access.membership.is_organizer:
        return own
    if own.released and not problems_of(rules):
        _add_marks(own, access)
    elif access.started and (team := team_of(access)):
        _add_standings(own, access, team.pk)
    return own


def _add_marks(own: OwnGrading, access: CompetitionAccess) -> None:
    competition, rules = access.competition, [one.rule for one in own.rules]
    own.provisional = bool(why_provisional(competition))
    bring_up_to_date(competition.pk)
    final = read_board(access, "final")
    own_team = team_of(access)  # none on an overall board
    team = final.standings.row_keys.get(access.membership.pk, own_team.pk if own_team else 0)
    cutoffs = cutoffs_for(solution_of(competition), final, rules, team)
    mark = marks(rules, cutoffs).get(team)
    for place, one in enumerate(own.rules):
        why = finding(one.rule, mark.cutoff if mark else cutoffs[0], team)
        one.earned = Earned(mark.earned[place] if mark else 0, why)
    if mark and (why := lateness(mark.cutoff, team)):
        own.late = Earned(-mark.penalty, why)
    by_hand = competition.adjustments.filter(membership=access.membership)
    own.adjustments = [Adjusted(round_points(one.points), one.reason) for one in by_hand]
    own.points = total_of(mark, own.adjustments)


def _add_standings(own: OwnGrading, access: CompetitionAccess, team: int) -> None:
    """Scores come from the rows of the board that this student is shown, and from nowhere else."""
    sent = sent_by_team(access.competition, team)
    days_late = max((one.days_late for one in sent[team]), default=0)

    @cache
    def shown(name: BoardName) -> ShownBoard:
        rows = read_board(access, name).standings.rows
        kept = [r for r in rows if r.reference or (r.key == team and (r.rank or name == "public"))]
        return ShownBoard.of(kept, access.competition.metric.sign)

    def standing(rule: Rule) -> Earned | None:
        boards = {}
        if isinstance(rule, ByScore):
            board = boards[rule.rows] = shown("splits" if rule.rows == "splits" else "public")
            if not board.teams or not set(rule.references) <= set(board.references):
                return None
        cutoff = Cutoff(days_late, boards, sent)
        mark = marks([rule], [cutoff]).get(team)
        return Earned(mark.total if mark else 0, finding(rule, cutoff, team))

    for one in own.rules:
        one.standing = None if one.problem else standing(one.rule)
