"""What a student reads: the rules, how they stand on the public board, and their released marks."""

from dataclasses import dataclass, field
from functools import cache

from competition.definition.access import CompetitionAccess
from competition.definition.hidden import solution_of
from competition.leaderboard.grades.book import Adjusted, total_of, unsettled
from competition.leaderboard.grades.cutoffs import cutoffs_for, sent_by_team
from competition.leaderboard.grades.rules import AppliedRule, applied, problems_of
from competition.leaderboard.models import Release
from competition.leaderboard.queries import BoardName, read_board
from competition.leaderboard.tasks import bring_up_to_date
from competition.submissions.teams import team_of
from scoring.grading.boards import ShownBoard
from scoring.grading.marks import Cutoff, marks, plain, possible
from scoring.grading.sentences import finding, lateness
from scoring.spec.grading import ByScore, Rule


@dataclass(frozen=True)
class Earned:
    points: float
    why: str


@dataclass
class OwnRule:
    rule: Rule
    sentence: str
    problem: str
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
    released = competition.revealed and Release.objects.filter(competition=competition).exists()
    shown = [OwnRule(**vars(one)) for one in rules]
    own = OwnGrading(
        shown,
        possible(competition.spec.grading),
        competition.rules.late_penalty if competition.rules.late_until else 0,
        released,
    )
    if competition.has_rounds and released and rules and not problems_of(rules):
        bring_up_to_date(competition.pk)
        keys = read_board(access, "final").standings.row_keys
        if not access.membership.is_organizer:
            _add_marks(own, access, keys.get(access.membership.pk, 0))
    if not rules or not access.started or access.membership.is_organizer:
        return own
    team = team_of(access)
    if released and not problems_of(rules):
        _add_marks(own, access, team.pk if team else 0)
    elif team:
        for one, standing in zip(shown, _standings(access, rules, team.pk), strict=True):
            one.standing = standing
    return own


def _add_marks(own: OwnGrading, access: CompetitionAccess, team: int) -> None:
    competition, rules = access.competition, [one.rule for one in own.rules]
    own.provisional = bool(unsettled(competition))
    bring_up_to_date(competition.pk)
    cutoffs = cutoffs_for(solution_of(competition), read_board(access, "final"), rules, team)
    mark = marks(rules, cutoffs).get(team)
    for place, one in enumerate(own.rules):
        why = finding(one.rule, mark.cutoff if mark else cutoffs[0], team)
        one.earned = Earned(mark.earned[place] if mark else 0, why)
    if mark and (why := lateness(mark.cutoff, team)):
        own.late = Earned(-mark.penalty, why)
    by_hand = competition.adjustments.filter(membership=access.membership)
    own.adjustments = [Adjusted(plain(one.points), one.reason) for one in by_hand]
    own.points = total_of(mark, own.adjustments)


def _standings(
    access: CompetitionAccess, rules: list[AppliedRule], team: int
) -> list[Earned | None]:
    """Scores come from the rows of the board that this student is shown, and from nowhere else."""
    sent = sent_by_team(access.solution, team)

    @cache
    def shown(name: BoardName) -> ShownBoard:
        rows = read_board(access, name).standings.rows
        own = [r for r in rows if r.reference or (r.key == team and (r.rank or name == "public"))]
        return ShownBoard.of(own, access.competition.metric.sign)

    def standing(rule: Rule) -> Earned | None:
        board = shown("splits" if getattr(rule, "rows", "") == "splits" else "public")
        names = {bar for bar in getattr(rule, "bars", ()) if isinstance(bar, str)}
        hidden = isinstance(rule, ByScore) and (not board.teams or names - set(board.references))
        if hidden:
            return None
        boards = {rule.rows: board} if isinstance(rule, ByScore) else {}
        cutoff = Cutoff(max((one.days_late for one in sent.get(team, ())), default=0), boards, sent)
        mark = marks([rule], [cutoff]).get(team)
        return Earned(mark.total if mark else 0, finding(rule, cutoff, team))

    return [None if one.problem else standing(one.rule) for one in rules]
