"""Refits as their viewer may see them, and as the boards and the debrief take them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Q
from django.db.models.functions import Coalesce

from competition.definition.access import CompetitionAccess
from competition.definition.hidden import config_of, solution_of
from competition.definition.models import Solution
from competition.refits.models import Refit, RefitResult
from competition.refits.references import stored_references
from competition.submissions.queries import VisibleUpload, upload_fields
from competition.submissions.scorer import baseline_reference
from competition.submissions.stand_ins import rows_too_late, too_late_hint
from competition.submissions.teams import team_of
from scoring.inference.tally import Score
from scoring.refits.feedback import scores_as_feedback
from scoring.refits.results import Candidate, CrossValidated, RefitEntry, Revealed

PRACTICE_IS_NOT_HIDDEN = (
    "Practice is scored on the training rows only, since scores on hidden rows would give away "
    "outcomes that stay hidden for later classes."
)
FAR_OFF_HIDDEN = (
    "On the hidden rows it is vastly worse than a constant. Its digits could give outcomes away."
)
RefitScores = tuple[CrossValidated, Revealed | None]


@dataclass(frozen=True)
class VisibleRefit(VisibleUpload):
    cv: Score | None  # from training rows alone, as are the next two
    split_scores: list[float | None]
    split_sd: float | None
    hidden: Score | None
    overall: Score | None
    no_hidden_because: str  # where the reveal has not brought those two
    submission: int | None


def own_refits(access: CompetitionAccess) -> list[Refit]:
    """Those of the person's team, oldest first."""
    team = team_of(access)
    return list(team.sent_refits.order_by("pk")) if team else []


def visible_refits(access: CompetitionAccess, refits: Sequence[Refit]) -> list[VisibleRefit]:
    """Refits with only the scores, and the digits, that this person may see."""
    scored = [refit.pk for refit in refits if refit.status == "scored"]
    stored = scores_of(solution_of(access.competition), scored, revealed=access.sees_private)
    shown = []
    for refit in refits:
        cv, revealed = stored.get(refit.pk, (None, None))
        found, why_not = (revealed.hidden.score, revealed.overall.score) if revealed else None, ""
        if access.practice_is_public and refit.practice:
            found, why_not = None, PRACTICE_IS_NOT_HIDDEN
        elif access.practice_is_public and found:
            found = scores_as_feedback(*found, config_of(solution_of(access.competition)))
            why_not = "" if found else FAR_OFF_HIDDEN
        too_late = rows_too_late(refit, solution_of(access.competition)) if cv else 0
        hints = [too_late_hint(too_late, "refit")] * bool(too_late) + refit.hints
        shown.append(
            VisibleRefit(
                **upload_fields(refit, hints),
                cv=cv.tally.score if cv else None,
                split_scores=cv.split_scores if cv else [],
                split_sd=cv.split_sd if cv else None,
                hidden=found[0] if found else None,
                overall=found[1] if found else None,
                no_hidden_because=why_not,
                submission=refit.submission_id,
            )
        )
    return shown


def scores_of(
    solution: Solution, refits: Collection[int], *, revealed: bool = False
) -> dict[int, RefitScores]:
    """By refit. Without `revealed`, nothing is read that depends on a hidden outcome."""
    results = RefitResult.objects.filter(solution=solution, refit__in=refits)
    return {pk: _parsed(*data) for pk, *data in results.values_list("refit", *_columns(revealed))}


def references_of(
    solution: Solution, splits: int, seeds: Collection[int | None], *, revealed: bool = False
) -> dict[int | None, list[RefitEntry]]:
    """The reference models that are refitted by now, by a team's seed or None for shared folds."""
    wanted = Q(split_seed__in=seeds) | (Q(split_seed=None) if None in seeds else Q())
    rows = stored_references(solution, splits).filter(wanted).order_by("fit__position")
    fits = {fit.pk: fit for fit in solution.referencefits.only("solution", "position", "reference")}
    found = defaultdict(list)
    for seed, pk, *data in rows.values_list("split_seed", "fit", *_columns(revealed)):
        found[seed].append(RefitEntry(fits[pk].key, fits[pk].name, *_parsed(*data)))
    return dict(found)


def baselines_among(
    solution: Solution, references: Mapping[int | None, Sequence[RefitEntry]]
) -> dict[int | None, RefitEntry]:
    """By seed, the reference that a team with a split of its own is set against."""
    fit = baseline_reference(solution) if solution.competition.per_team else None
    return {
        seed: one for seed, own in references.items() for one in own if fit and one.key == fit.key
    }


def _columns(revealed: bool) -> list[str]:
    return ["cv", "revealed"] if revealed else ["cv"]


def _parsed(cv: bytes, revealed: bytes | None = None) -> RefitScores:
    return CrossValidated.from_bytes(cv), Revealed.from_bytes(revealed) if revealed else None


def candidates_of(solution: Solution, team: int | None = None) -> Mapping[int, list[Candidate]]:
    """Each team's refits that are on the board, oldest first."""
    refits = Refit.objects.on_board().filter(refit_results__solution=solution)
    refits = refits.filter(teams=team) if team else refits.filter(teams__isnull=False)
    counting = Coalesce("submission__repeat_of", "submission")
    fields = ("teams", "pk", "refit_results__loss", counting, "split_seed")
    found = defaultdict(list)
    for key, *values in refits.order_by("pk").values_list(*fields):
        found[key].append(Candidate(*values))
    return dict(found)


def standing_refit(candidates: Sequence[Candidate], final_entries: Collection[int]) -> Candidate:
    """The latest refit of a final entry, or else the team's best.

    Of several final entries it takes the best by cross-validation. Which of them counts depends
    on private rows, and those must check the choice, not make it.
    """
    latest = {one.submission: one for one in candidates if one.submission in final_entries}
    return min(latest.values() or candidates, key=lambda one: (one.loss, -one.id))
