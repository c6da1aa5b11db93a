"""Every enrolled student, set beside their team's row on the final board and their points."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

from django.utils import timezone

from competition.courses.class_list import Enrolled, class_list
from competition.definition.access import CompetitionAccess
from competition.definition.hidden import solution_of
from competition.definition.late_period import accepts_late
from competition.definition.models import Competition, Solution
from competition.definition.rounds.family import is_being_rescored, rounds_of
from competition.leaderboard.grades.cutoffs import board_of, cutoffs_for
from competition.leaderboard.grades.rules import AppliedRule, applied, problems_of
from competition.leaderboard.models import Release
from competition.leaderboard.queries import BoardView, read_board
from competition.leaderboard.tasks import bring_up_to_date
from competition.submissions.deadlines import running_extensions
from competition.submissions.models import TeamMember
from scoring.grading.marks import Cutoff, Mark, Share, marks, possible, round_points, spread_of
from scoring.grading.redraws import Luck, luck
from scoring.grading.sentences import caution
from scoring.inference.boards import BoardRow
from scoring.spec.grading import ByScore, Rule
from scoring.wording import count_of


@dataclass(frozen=True)
class Adjusted:
    points: float
    reason: str


@dataclass(frozen=True, kw_only=True)
class Grade(Enrolled):
    key: int = 0  # their team's. One that has sent only refits has no `row`.
    row: BoardRow | None = None
    reached: set[str] = field(default_factory=set)
    earned: list[float] = field(default_factory=list)  # under each rule
    days_late: int = 0  # of the entry that gives the mark
    graded: tuple[float, int] | None = None  # its private score, and its rank that day
    penalty: float = 0
    adjustments: list[Adjusted] = field(default_factory=list)
    points: float | None = None  # None without rules, or while one can't be applied

    @property
    def team(self) -> str | None:
        return self.row.team if self.row else None

    @property
    def status(self) -> str:
        return "scored" if self.row else "no scored submission" if self.alias else "never joined"

    @property
    def by_hand(self) -> float:
        return round_points(sum(one.points for one in self.adjustments))


@dataclass(frozen=True)
class Gradebook:
    competition: Competition
    references: dict[str, BoardRow]  # by name, in the definition's order
    rules: list[AppliedRule]
    cutoffs: list[Cutoff]  # none where there are no points
    grades: list[Grade]
    provisional: list[str]  # why these grades may still change

    @property
    def problems(self) -> list[str]:
        return problems_of(self.rules)

    @property
    def warnings(self) -> list[str]:
        boards = self.cutoffs[-1].boards if self.cutoffs else {}
        return [
            f"Rule {number} {found}"
            for number, one in enumerate(self.rules, 1)
            if isinstance(one.rule, ByScore) and one.rule.rows in boards
            if (found := caution(one.rule, boards[one.rule.rows]))
        ]

    @property
    def possible(self) -> float:
        return possible([one.rule for one in self.rules])

    @property
    def goes_by_score(self) -> bool:
        return any(cutoff.boards for cutoff in self.cutoffs)

    @cached_property
    def spread(self) -> list[Share]:
        points = [grade.points for grade in self.grades if grade.points is not None]
        return spread_of(points, self.possible)

    @cached_property
    def redrawn(self) -> Luck | None:
        """How much of the marks is luck. None where no mark depends on a score."""
        if not self.goes_by_score:
            return None
        sizes = Counter(grade.key for grade in self.grades)
        return luck([one.rule for one in self.rules], self.cutoffs, sizes, self.competition.seed)

    @property
    def has_saved_rules(self) -> bool:
        return self.rules == applied(self.competition, self.competition.spec.grading)

    @property
    def released(self) -> bool:
        return is_released(self.competition)


def read_gradebook(access: CompetitionAccess, tried: Sequence[Rule] | None = None) -> Gradebook:
    """Under the saved rules, unless others are `tried`."""
    competition = access.competition
    # Asked first, so that a submission scored meanwhile is either counted or announced.
    reasons = why_provisional(competition)
    bring_up_to_date(competition.pk)
    final = read_board(access, "final")
    rows = {row.key: row for row in final.standings.rows}
    references = {rows[key].team: rows[key] for key in sorted(rows, reverse=True) if key < 0}
    reached = _reached(access.solution, final) if references else {}
    shown = applied(competition, competition.spec.grading if tried is None else tried)
    rules = [] if problems_of(shown) else [one.rule for one in shown]
    cutoffs = cutoffs_for(access.solution, final, rules) if rules else []
    by_team, by_hand = marks(rules, cutoffs), defaultdict(list)
    for one in competition.adjustments.all():
        by_hand[one.membership_id].append(Adjusted(round_points(one.points), one.reason))
    places = TeamMember.objects.filter(competition=competition)
    team_of = final.standings.row_keys or dict(places.values_list("membership", "team"))
    grades = []
    for student in class_list(competition.course):
        team, adjustments = team_of.get(student.membership, 0), by_hand[student.membership]
        mark = by_team.get(team)
        grade = Grade(
            **vars(student),
            key=team,
            row=rows.get(team),
            reached=reached.get(team, set()),
            earned=mark.earned if mark else [0] * len(rules),
            days_late=mark.cutoff.days_late if mark else 0,
            graded=mark.score_and_rank(team) if mark else None,
            penalty=mark.penalty if mark else 0,
            adjustments=adjustments,
            points=total_of(mark, adjustments) if rules else None,
        )
        grades.append(grade)
    return Gradebook(competition, references, shown, cutoffs, grades, reasons)


def is_released(competition: Competition) -> bool:
    return competition.revealed and Release.objects.filter(competition=competition).exists()


def total_of(mark: Mark | None, adjustments: Sequence[Adjusted]) -> float:
    """It is never below 0, and can pass full marks."""
    return round_points(
        max((mark.total if mark else 0) + sum(one.points for one in adjustments), 0)
    )


def _reached(solution: Solution, final: BoardView) -> dict[int, set[str]]:
    """By team, the references that it reaches on the private rows."""
    reached = defaultdict(set)
    if board := board_of(solution, final, "private"):
        for name in board.references:
            for team in compress(board.teams, board.reached(name)):
                reached[team].add(name)
    return reached


def why_provisional(competition: Competition) -> list[str]:
    """Why its grades may still change."""
    reasons = _unsettled(competition)
    if is_being_rescored(competition):
        of_rounds = competition.whole_id or competition.has_rounds
        reasons.append(
            "A rescore is running, which may reach any round."
            if of_rounds
            else "Every submission is being scored again."
        )
    return reasons


def _unsettled(competition: Competition) -> list[str]:
    if rounds := rounds_of(competition):
        left = sum(not one.revealed for one in rounds)
        return [f"{count_of(left, 'round')} still to be revealed."] * bool(left) + [
            f"In {one.round_name}: {why}"
            for one in rounds
            if one.revealed
            for why in _unsettled(one)
        ]
    ranked = competition.submissions.ranked()
    reasons = []
    if competition.state not in ("closed", "revealed"):
        is_open = competition.state == "open"
        reasons.append(f"The competition {'is still open' if is_open else 'has yet to open'}.")
    elif accepts_late(competition, timezone.now()):
        reasons.append("Late work is still accepted.")
    if extensions := running_extensions(competition).count():
        reasons.append(f"{count_of(extensions, 'extension')} still running.")
    if queued := ranked.filter(status="queued").count():
        reasons.append(f"{count_of(queued, 'submission')} still queued, and not counted yet.")
    if failed := ranked.filter(status="failed").count():
        reasons.append(f"{count_of(failed, 'submission')} failed on our side: see Manage.")
    if any(isinstance(one, ByScore) and one.rows == "splits" for one in competition.spec.grading):
        refits = competition.sent_refits.filter(practice=False, status__in=("queued", "failed"))
        if count := refits.count():
            reasons.append(f"{count_of(count, 'refit')} still queued, or failed on our side.")
        if not competition.revealed:
            reasons.append("Refits are self-reported until the reveal.")
    later = competition.spec.split.outcomes_later and competition.solution_id
    if later and (missing := solution_of(competition).facts.missing_outcomes):
        reasons.append(f"{count_of(missing, 'hidden row')} without an outcome so far, left out.")
    return reasons
