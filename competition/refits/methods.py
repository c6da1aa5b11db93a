"""A team's methods side by side. Only the scores on hidden rows wait for the reveal."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from competition.core.axis import Axis, AxisMark
from competition.definition.access import CompetitionAccess
from competition.definition.hidden import config_of
from competition.definition.models import Solution
from competition.refits.queries import VisibleRefit, references_of, scores_of
from competition.submissions.method_settings import settings_text
from competition.submissions.models import Submission, Team
from competition.submissions.reviews import review_team
from scoring.refits.methods import MethodRow, side_by_side
from scoring.refits.results import RefitEntry
from scoring.wording import count_of


@dataclass(frozen=True)
class OwnSubmission:
    id: int
    number: int  # as on the page of submissions
    name: str
    final: bool
    selectable: bool


@dataclass(frozen=True)
class Method(MethodRow):
    """A row of the table: a refit, or a reference model."""

    refit: VisibleRefit | None
    submission: OwnSubmission | None
    mark: AxisMark


def _method_name(sent: VisibleRefit | Submission) -> str:
    settings = settings_text(sent.settings)
    repeated = f" {sent.note}".endswith(f" {settings}")
    words = " · ".join(filter(None, (sent.note, "" if repeated else settings)))
    return words or sent.file_name or "No name"


def compare_methods(
    access: CompetitionAccess,
    refits: Sequence[VisibleRefit],
    submissions: Mapping[int, OwnSubmission],
    splits: int,
    split_seed: int | None,
) -> tuple[list[Method], Axis]:
    """Scored refits and the reference models on the same splits, from the best down."""
    solution, by_id = access.solution, {refit.id: refit for refit in refits}
    scores = scores_of(solution, by_id)
    entries = [RefitEntry(pk, _method_name(by_id[pk]), cv) for pk, (cv, _) in scores.items()]
    references = references_of(solution, splits, [split_seed]).get(split_seed, [])
    rows = side_by_side(entries, references, config_of(solution))
    axis = Axis.over_rows(
        [vars(row.cv.tally.score) | {"split_scores": row.cv.split_scores} for row in rows]
    )
    methods = []
    for row in rows:
        refit, score = by_id.get(row.key), row.cv.tally.score
        named = submissions.get(refit.submission or 0) if refit else None
        mark = axis.mark(score.score, score.se, None, row.cv.split_scores)
        methods.append(Method(**vars(row), refit=refit, submission=named, mark=mark))
    return methods, axis


def numbered_submissions(solution: Solution, team: Team) -> dict[int, OwnSubmission]:
    """The team's, by id. A repeat stands for the submission that it repeats."""
    days, found = review_team(solution, team), dict[int, OwnSubmission]()
    finals, looks = (days[0].final_entries, set(days[0].looks)) if days else ([], set())
    for number, one in enumerate(team.history.order_by("pk"), 1):
        found[one.pk] = found.get(one.repeat_of_id or 0) or OwnSubmission(
            one.pk, number, _method_name(one), one.pk in finals, one.pk in looks
        )
    return found


def against_the_best(others: Collection[Method]) -> str:
    """How many of a team's other methods the best is clearly ahead of."""
    leads = [one.versus_best for one in others if one.versus_best and not one.flags]
    if not leads:
        return ""
    clear = sum(lead.clear for lead in leads)
    if len(leads) == 1:
        return f"Your other method is {'clearly worse' if clear else 'within noise of it'}."
    of = f"your {count_of(len(leads), 'other method')}"
    if clear == len(leads):
        return f"It is clearly better than each of {of}."
    if not clear:
        return f"Each of {of} is within noise of it."
    return f"It is clearly better than {clear} of {of}, and within noise of the rest."
