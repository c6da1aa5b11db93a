"""Submissions as their viewer may see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any

from competition.definition.access import CompetitionAccess
from competition.definition.hidden import config_of, outcome_constants, solution_of
from competition.definition.models import Competition, StoredScore
from competition.submissions.method_settings import Settings, settings_text
from competition.submissions.models import Result, Submission, Upload
from competition.submissions.stand_ins import rows_too_late, too_late_hint
from competition.submissions.teams import team_of
from scoring.inference.boards import also_as_feedback
from scoring.inference.extremes import FAR_OFF_FLAG, is_far_off
from scoring.inference.tally import Score

PRACTICE_IS_PUBLIC = (
    "Practice is scored on the public rows only, since private scores would give away "
    "outcomes that stay hidden for later classes."
)
ScoresByPart = Mapping[str, StoredScore | None]
FAR_OFF_PRACTICE = "Vastly worse than a constant. Its digits could give outcomes away."


@dataclass(frozen=True)
class OutcomeScores:
    outcome: str
    metric: str
    label: str
    public: Score | None = None
    private: Score | None = None
    overall: Score | None = None


@dataclass(frozen=True)
class VisibleUpload:
    id: int
    status: str
    problems: list[str]
    hints: list[str]
    received_at: datetime
    file_name: str
    note: str
    settings: Settings
    practice: bool
    excluded_because: str

    @property
    def settings_text(self) -> str:
        return settings_text(self.settings)


@dataclass(frozen=True)
class VisibleSubmission(VisibleUpload):
    public: Score | None
    withheld: bool
    far_off: bool  # withheld for being vastly worse than a constant
    private: Score | None
    overall: Score | None
    by_outcome: list[OutcomeScores]  # where there are several
    no_private_because: str  # where the reveal has not brought those two
    test: str
    days_late: int
    repeat_of: int | None
    waits_for_outcomes: bool  # it is accepted, and no public row has an outcome yet
    rows_too_late: int  # whose outcomes had been uploaded when it came


def upload_fields(upload: Upload, hints: list[str]) -> dict[str, Any]:
    """Those of a `VisibleUpload`: the row's own, but with these `hints`."""
    return {one.name: getattr(upload, one.name) for one in fields(VisibleUpload)} | {"hints": hints}


def visible_scores(
    access: CompetitionAccess, submissions: Sequence[Submission]
) -> list[VisibleSubmission]:
    """Submissions with only the scores, and the digits, that this person may see."""
    stored = _stored_scores(access, [one.pk for one in submissions if one.status == "scored"])
    return [_visible(access, one, stored.get(one.pk, {})) for one in submissions]


def _stored_scores(access: CompetitionAccess, scored: list[int]) -> dict[int, ScoresByPart]:
    """By submission, and then by part. A part that this person may not see isn't even read."""
    if not scored:
        return {}
    parts = ("public", "private", "overall") if access.sees_private else ("public",)
    results = Result.objects.filter(solution=access.competition.solution_id, submission__in=scored)
    rows = list(results.values_list("submission", *(f"{part}_score" for part in parts)))
    if not access.sees_private and (tests := scored_at_once(access.competition)):
        # All the rows of such a test are public.
        rows += results.filter(submission__test__in=tests).values_list(
            "submission", "overall_score"
        )
    return {pk: dict(zip(parts, scores, strict=True)) for pk, *scores in rows}


def _visible(
    access: CompetitionAccess, submission: Submission, stored: ScoresByPart
) -> VisibleSubmission:
    competition = access.competition
    # Practice has no limit, and exact scores of files that differ in a row give its outcome.
    public_only = submission.practice and access.practice_is_public
    in_full = access.sees_private and not public_only
    scores = {part: score for part, score in stored.items() if in_full or part == "public"}
    withheld = submission.withheld and not access.sees_private
    public: Score | None = None if withheld else scores.get("public")
    far_off, hints = False, submission.hints
    if public and not in_full:
        config = config_of(solution_of(competition))
        far_off, also = is_far_off(public.score, config), also_as_feedback(public.also, config)
        public = None if far_off else replace(public.rounded(), also=also)
    if far_off:
        message = FAR_OFF_PRACTICE if public_only else FAR_OFF_FLAG.message
        hints = [f"{message} {FAR_OFF_FLAG.advice}", *hints]
    waits, too_late = False, 0
    if competition.spec.split.outcomes_later and submission.status == "scored":
        solution = solution_of(competition)
        waits = not submission.test and solution.facts.waits_for("public")
        if too_late := rows_too_late(submission, solution):
            hints = [too_late_hint(too_late, "submission"), *hints]
    if submission.test:  # every row of an extra test is private
        scores["private"] = scores.get("overall")
    if not public:
        scores["public"] = None
    return VisibleSubmission(
        **upload_fields(submission, hints),
        public=public,
        withheld=withheld or far_off,
        far_off=far_off,
        private=scores.get("private"),
        overall=scores.get("overall"),
        by_outcome=_outcome_scores(competition, scores, in_full=in_full),
        no_private_because=PRACTICE_IS_PUBLIC if public_only else "",
        test=submission.test,
        days_late=submission.days_late,
        repeat_of=submission.repeat_of_id,
        waits_for_outcomes=waits,
        rows_too_late=too_late,
    )


def _outcome_scores(
    competition: Competition, stored: ScoresByPart, *, in_full: bool
) -> list[OutcomeScores]:
    """Each outcome's own, from the scores that are `stored`.

    Unless `in_full`, each is rounded, and left out if it is far off by its own constant: a wild
    prediction of an outcome in small units hardly moves the mean, yet spells that outcome.
    """
    each = {name: score.by_outcome for name, score in stored.items() if score and score.by_outcome}
    if not each:
        return []
    solution, found = solution_of(competition), []
    for part in solution.target.parts:
        own = {name: Score(*scores[part.outcome]) for name, scores in each.items()}
        if not in_full:
            constant = outcome_constants(solution.stored_split)[part.outcome]
            config = replace(config_of(solution), metric=part.metric, constant=constant)
            own = {name: s.rounded() for name, s in own.items() if not is_far_off(s.score, config)}
        found.append(OutcomeScores(part.outcome, part.metric.name, part.metric.label, **own))
    return found


def scored_at_once(competition: Competition) -> list[str]:
    """The extra tests that show their score before the reveal.

    Their uploads use no attempt, so a team could read their outcomes from enough scores.
    Under per_team no outcome is a secret, and other competitions' checks count these as given out.
    Otherwise a test must be known to share no unit with the hidden rows, and its solution must be
    shared anyway. In a forecast, other units at the same time would tell of the hidden ones.
    """
    spec, rules = competition.spec, competition.rules
    if not spec.extra_tests or rules.feedback in ("blind", "ladder"):
        return []
    if competition.per_team:
        return [test.name for test in spec.extra_tests]
    if spec.split.kind == "time" or not rules.share_solution:
        return []
    sizes = solution_of(competition).facts.sizes
    return [test.name for test in sizes.extra_tests if test.units_hidden == 0]


def own_submissions(access: CompetitionAccess) -> list[Submission]:
    """Those of the person's team, oldest first."""
    team = team_of(access)
    return list(team.history.order_by("pk")) if team else []
