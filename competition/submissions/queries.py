"""Submissions as their viewer may see them, and teams' public histories."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import OuterRef, Subquery

from competition.definition.access import CompetitionAccess
from competition.definition.hidden import config_of, solution_of
from competition.definition.models import Scored, Solution
from competition.submissions.extra_tests import scored_at_once
from competition.submissions.method_settings import Settings, settings_text
from competition.submissions.models import Result, Submission
from competition.submissions.outcome_scores import OutcomeScores, outcome_scores
from competition.submissions.stand_ins import rows_too_late, too_late_hint
from competition.submissions.teams import team_of
from scoring.inference.boards import also_as_feedback
from scoring.inference.entries import BoardConfig
from scoring.inference.extremes import FAR_OFF_FLAG, is_far_off
from scoring.inference.tally import Score, Tally
from scoring.inference.tuning.history import History, Look, review_history

PRACTICE_IS_PUBLIC = (
    "Practice is scored on the public rows only, since private scores would give away "
    "outcomes that stay hidden for later classes."
)
FAR_OFF_PRACTICE = "Vastly worse than a constant. Its digits could give outcomes away."


@dataclass(frozen=True)
class VisibleSubmission:
    id: int
    status: str
    problems: list[str]
    hints: list[str]
    public: Score | None
    withheld: bool
    far_off: bool  # withheld for being vastly worse than a constant
    private: Score | None
    overall: Score | None
    by_outcome: list[OutcomeScores]  # where there are several
    no_private_because: str  # where the reveal has not brought those two
    received_at: datetime
    file_name: str
    note: str
    settings: Settings
    test: str
    practice: bool
    days_late: int
    repeat_of: int | None
    excluded_because: str
    waits_for_outcomes: bool  # it is accepted, and no public row has an outcome yet
    rows_too_late: int  # whose outcomes had been uploaded when it came

    @property
    def settings_text(self) -> str:
        return settings_text(self.settings)


def visible_scores(
    access: CompetitionAccess, submissions: Sequence[Submission]
) -> list[VisibleSubmission]:
    """Submissions with only the scores, and the digits, that this person may see."""
    parts = ("public", "private", "overall") if access.sees_private else ("public",)
    stored, early = {}, [] if access.sees_private else scored_at_once(access.competition)
    if scored := [submission.pk for submission in submissions if submission.status == "scored"]:
        results = Result.objects.filter(
            solution=access.competition.solution_id, submission__in=scored
        )
        columns = [f"{part}_score" for part in parts]
        stored = {row[0]: row[1:] for row in results.values_list("submission", *columns)}
        if early:  # all the rows of such a test are public
            open_tests = results.filter(submission__test__in=early)
            stored |= {
                row[0]: row[1:] for row in open_tests.values_list("submission", "overall_score")
            }
    shown = []
    for submission in submissions:
        # Practice has no limit, and exact scores of files that differ in a row give its outcome.
        public_only = submission.practice and access.practice_is_public
        in_full = access.sees_private and not public_only
        found = zip(parts if in_full else parts[:1], stored.get(submission.pk, ()), strict=False)
        fields = {part: dict(score) for part, score in found if score}
        own = {part: score.pop("by_outcome", {}) for part, score in fields.items()}
        scores = {part: Score(**score) for part, score in fields.items()}
        withheld = submission.withheld and not access.sees_private
        public = None if withheld else scores.get("public")
        far_off, hints = False, submission.hints
        if public and not in_full:
            config = config_of(solution_of(access.competition))
            far_off, also = is_far_off(public.score, config), also_as_feedback(public.also, config)
            public = None if far_off else replace(public.rounded(), also=also)
        if far_off:
            message = FAR_OFF_PRACTICE if public_only else FAR_OFF_FLAG.message
            hints = [f"{message} {FAR_OFF_FLAG.advice}", *hints]
        waits, too_late = False, 0
        if access.competition.spec.split.outcomes_later and submission.status == "scored":
            solution = solution_of(access.competition)
            waits = not submission.test and solution.facts.waits_for("public")
            if too_late := rows_too_late(submission, solution):
                hints = [too_late_hint(too_late, "submission"), *hints]
        own["public"] = own.get("public", {}) if public else {}
        own["private"] = own.get("overall" if submission.test else "private", {})
        shown.append(
            VisibleSubmission(
                id=submission.pk,
                status=submission.status,
                problems=submission.problems,
                hints=hints,
                public=public,
                withheld=withheld or far_off,
                far_off=far_off,
                # Every row of an extra test is private.
                private=scores.get("overall" if submission.test else "private"),
                overall=scores.get("overall"),
                by_outcome=outcome_scores(access.competition, own, in_full=in_full),
                no_private_because=PRACTICE_IS_PUBLIC if public_only else "",
                received_at=submission.received_at,
                file_name=submission.file_name,
                note=submission.note,
                settings=submission.settings,
                test=submission.test,
                practice=submission.practice,
                days_late=submission.days_late,
                repeat_of=submission.repeat_of_id,
                excluded_because=submission.excluded_because,
                waits_for_outcomes=waits,
                rows_too_late=too_late,
            )
        )
    return shown


def own_submissions(access: CompetitionAccess) -> list[Submission]:
    """Those of the person's team, oldest first."""
    team = team_of(access)
    return list(team.history.order_by("pk")) if team else []


@dataclass(frozen=True)
class Review:
    """What a team sent on time, or on one day late."""

    looks: list[int]  # the submissions that count, in order
    history: History
    latest: list[int]  # the same, the last sent first. Sending predictions again moves them up.
    days_late: int
    later: tuple["Review", ...] = ()

    @property
    def days(self) -> tuple["Review", ...]:
        return (self, *self.later)

    def chosen(self, choices: Sequence[int], places: int) -> list[int]:
        """The team's choices that stand."""
        return [pk for pk in choices if pk in self.looks][:places]

    def final_entries(self, choices: Sequence[int], places: int) -> list[int]:
        """Its choices, and then the best scores as it was shown them, and then its latest."""
        entries = [*self.chosen(choices, places), self.history.best]
        if places > 1:
            usable, sign = self.history.usable, self.history.config.metric.sign
            shown = [look for look in usable if not look.withheld]
            shown.sort(key=lambda look: sign * look.public.score.rounded().score)
            withheld = [look for look in reversed(usable) if look.withheld]
            entries += [*(look.id for look in shown + withheld), *self.latest]
        return list(dict.fromkeys(entries))[:places]


def review_teams(solution: Solution, teams: Collection[int]) -> dict[int, Review]:
    """For each of these teams that has a submission on the board. It reads no private row.

    A review is of the team's earliest day, which the boards show, and holds those of later days.
    """
    # By team and days late. Each day's looks are by id, in the order last sent.
    looks: dict[int, dict[int, dict[int, Look]]] = defaultdict(dict)
    # As a join, SQLite would start from the results of the whole class.
    result = Result.objects.filter(submission=OuterRef("pk"), solution=solution)
    stored = {name: Subquery(result.values(name)) for name in ("public", "sketch")}
    sent = Submission.objects.filter(teams__in=teams).annotate(**stored).order_by("pk")
    fields = ("teams", "pk", "days_late", "counts", "excluded_because", "repeat_of", "withheld")
    for row in sent.values_list(*fields, *stored):
        team, pk, days_late, counts, excluded, original, withheld, public, sketch = row
        if public is None:
            continue
        if counts and not excluded:
            look = Look(pk, Tally.from_bytes(public), Scored.read_sketch(sketch), withheld)
            looks[team].setdefault(days_late, {})[pk] = look
        elif original in (own := looks.get(team, {}).get(days_late, {})):
            own[original] = own.pop(original)
    config, reviews = config_of(solution), {}
    if solution.facts.waits_for("public"):
        config = replace(config, feedback="blind")
    for team, days in looks.items():
        first, *rest = (_review(days[day], day, config, solution) for day in sorted(days))
        reviews[team] = replace(first, later=tuple(rest))
    return reviews


def _review(
    looks: dict[int, Look], days_late: int, config: BoardConfig, solution: Solution
) -> Review:
    ids, latest = sorted(looks), list(reversed(looks))
    history = review_history([looks[pk] for pk in ids], config)
    if config.feedback == "blind":
        history = replace(history, best=latest[0])
    elif solution.spec.split.outcomes_later:
        missing, hidden = solution.facts.rows_of("hidden")
        in_table = hidden - missing - sum(rows for _, rows in solution.facts.uploads)
        history = replace(history, could_tune=in_table > 0)
        # A newer forecast has the public score of the one that stands in for it.
        best = looks[history.best].public.score
        history = replace(history, best=max(pk for pk in ids if looks[pk].public.score == best))
    return Review(ids, history, latest, days_late)
