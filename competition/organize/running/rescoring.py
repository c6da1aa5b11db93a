"""Correcting outcomes or changing the metric. The new boards are built aside, then switched to."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from django.db import transaction
from django.utils import timezone

from competition.core import audit
from competition.core.discarding import discard
from competition.core.errors import Conflict, Refusal
from competition.core.jobs import Arguments, latest_job, start_job
from competition.core.models import Job
from competition.core.storage import Damaged, load
from competition.core.web import when
from competition.courses.models import User
from competition.debrief.ahead import start_revealed
from competition.definition.actions import locked, require_no_split_in_progress
from competition.definition.attachments.actions import check_corrected
from competition.definition.hidden import solution_of, split_of
from competition.definition.models import Competition, Solution
from competition.definition.rounds.family import require_no_rounds, rounds_of
from competition.leaderboard.standings import build_standings
from competition.organize.running.outcomes import PLAIN_NOTICE, OutcomeUpload
from competition.organize.running.round_rescores import (
    corrections_to_pass_on,
    require_score_of_whole,
)
from competition.refits.rescoring import RefitRescore
from competition.submissions.models import Result, Submission
from competition.submissions.scorer import DAMAGED, DAMAGED_CAUSE, predictions_of, result_of
from competition.submissions.teams import mark_changed
from scoring import splits
from scoring.errors import BadInput
from scoring.metrics import METRICS, metrics_for
from scoring.spec import Scoring, Spec, outcome_problems, validate_score
from scoring.splits.layout import ID, ROW, TRAIN, USAGE
from scoring.wording import abridged, count_of, joined

BATCH = 100
READ = (
    "competition",
    "file",
    "file_digest",
    "predictions_digest",
    "test",
    "split_seed",
    "practice",
    "received_at",
    "earlier_authors",
)
FEW_DAMAGED = 5  # more, and most of the class's, is a store that has gone and may come back
MAX_CORRECTIONS = 10_000


class RescoreArguments(Arguments):
    replaces: int  # a solution
    actor: int
    score: Scoring | None = None
    metric: str = ""  # in place of `score`, in a job that release 0.1.0 left queued
    outcomes: dict[str, str]  # by id
    upload: str = ""  # a stored file of outcomes that arrive later
    uploaded_at: float | None = None
    because: str = ""  # for the notice, where neither the score nor an outcome changes

    def scoring(self, current: Scoring) -> Scoring:
        return self.score or _changed(current, {"metric": self.metric})


def _changed(current: Scoring, keys: Mapping[str, Any]) -> Scoring:
    """Whatever isn't given stays, as far as it still applies. Raises BadInput."""
    metric, also = keys.get("metric") or current.metric, keys.get("also")
    if also is None:
        also = [name for name in current.also if name in METRICS and name != metric]
        also = current.also if metric == current.metric else also
    ranked = metric.values() if isinstance(metric, dict) else [metric]
    return validate_score(
        {**current.keys_for([*ranked, *also]), **keys, "metric": metric, "also": also}
    )


def _ranked_by(spec: Spec) -> str:
    if isinstance(spec.score.metric, str):
        return spec.metric.label
    each = (f"{name}: {spec.of_outcome(name).metric.label}" for name in spec.data.outcomes)
    return f"{spec.metric.label} ({', '.join(each)})"


def _score_changes(old: Spec, new: Spec) -> Iterator[str]:
    """For the class's notice."""
    was, now = old.score, new.score
    if was.metric != now.metric:
        yield f"the score changed from {_ranked_by(old)} to {_ranked_by(new)}"
    kept = {*was.names, *was.also} & {*now.names, *now.also}
    for name in sorted(kept & METRICS.keys()):
        if was.keys_for([name]) != now.keys_for([name]):
            yield f"the settings of {METRICS[name].label} changed (see the overview)"
    if was.also != now.also:
        labels = joined([metric.label for metric in now.also_metrics])
        yield f"the further scores are now {labels}" if labels else "no further score is shown now"


def _in_full(spec: Spec) -> str:
    """For the audit trail."""
    keys = spec.score.model_dump(exclude={"metric"})
    return _ranked_by(spec) + f" {json.dumps(keys, ensure_ascii=False)}" * bool(keys)


@transaction.atomic
def start_rescore(
    *,
    actor: User,
    competition: Competition,
    score: Mapping[str, Any],
    outcomes: Mapping[str, Any],
    with_whole: bool = False,
) -> Job:
    """Start the job that scores everything again, with keys of `[score]` or outcomes changed."""
    competition = ready_to_rescore(competition)
    current = competition.spec.score
    metric = score.get("metric") or current.metric
    names = competition.spec.data.outcomes
    for name in names:
        now = competition.spec.of_outcome(name).metric
        asked = metric.get(name, now.name) if isinstance(metric, dict) else metric
        usable = [found.name for found in metrics_for(now.predicts)]
        if asked != now.name and asked not in usable:
            what = f"predictions of “{name}”" if len(names) > 1 else "files"
            raise Refusal(
                f"The class's {what} can be scored by {', '.join(usable)}, not “{asked[:30]}”."
            )
    wanted = _changed(current, score)
    if problems := list(outcome_problems(names, wanted)):
        raise BadInput(*problems)
    if wanted == current and not outcomes:
        raise Refusal("Choose another metric, or give an outcome to correct.")
    if len(outcomes) > MAX_CORRECTIONS or "\\u0000" in json.dumps(outcomes):
        raise Refusal(f"Correct up to {MAX_CORRECTIONS:,} outcomes at a time, as plain text.")
    if not with_whole:
        require_score_of_whole(competition, wanted)
    if outcomes:
        require_no_rounds(competition)
    for one in rounds_of(competition):
        if one.spec.score != wanted:
            start_rescore(actor=actor, competition=one, score=score, outcomes={}, with_whole=True)
    arguments = RescoreArguments(
        replaces=competition.solution_id or 0,
        actor=actor.pk,
        score=wanted,
        outcomes={key.strip(): str(value) for key, value in outcomes.items()},
    )
    return queue_rescore(competition, arguments)


def ready_to_rescore(competition: Competition) -> Competition:
    """Lock the competition, and refuse unless it has a split that is not being replaced."""
    competition = locked(competition)
    if competition.solution_id is None:
        raise Conflict("This competition's split isn't prepared yet.")
    require_no_split_in_progress(competition)
    return competition


def queue_rescore(
    competition: Competition, arguments: RescoreArguments, *, small: bool = True
) -> Job:
    """With the competition locked. Unless its input is `small`, it is left to a worker."""
    if (running := latest_job("rescore", competition)) and running.queued:
        raise Conflict("A rescore is running already. Wait for it to end.")
    few = competition.received + competition.sent_refits.count() < 200
    quick = small and few and competition.table.is_small
    return start_job("rescore", competition, arguments, quick=quick)


def rescore(job: Job) -> None:
    """The job that builds a new solution with its results and boards, then switches to it."""
    try:
        _rescore(job)
    finally:
        discard([RescoreArguments.of(job).upload])


def _rescore(job: Job) -> None:
    from competition.definition.preparing import build_solution  # it imports scikit-learn

    asked = RescoreArguments.of(job)
    competition = job.subject_in(Competition)
    if not competition or not competition.solution or competition.solution_id != asked.replaces:
        return  # deleted, or an earlier try of this job got as far as the switch
    old = competition.solution
    spec = old.spec.model_copy(update={"score": asked.scoring(old.spec.score)})
    split = replace(split_of(old), spec=spec)
    if spec.score.metric != old.spec.score.metric:
        split = replace(split, least_squares=False)
    splits.check_scorable(split)
    for now, was in zip(split.target.parts, old.target.parts, strict=True):
        if competition.received and now.columns != was.columns:
            of = f" for “{now.outcome}”" * (now is not split.target)
            raise Conflict(
                f"That score takes the columns {abridged(now.columns)}{of}, and the class's "
                f"files have {abridged(was.columns)}."
            )
    corrected = split.frame[split.frame[ID].isin(asked.outcomes)].drop_duplicates(ID)
    if asked.outcomes:
        split = splits.corrected(split, asked.outcomes)
    rows = zip(corrected[ROW], corrected[ID], strict=True)
    by_row = {str(row): asked.outcomes[name] for row, name in rows}
    corrections, upload = old.corrections | by_row, None
    if asked.upload:
        upload = OutcomeUpload(load(asked.upload), split, asked.uploaded_at or math.nan)
        split, corrections = upload.split, upload.without_its_rows(corrections)
    new = build_solution(
        competition,
        split,
        lambda progress, step: job.report(progress / 4, step),
        old.preview.read_as,
        {name: old.files[name] for name in split.zips},
        leaks=old.leaks,
        corrections=corrections,
    )
    damaged: dict[int, str] = {}
    _score_missing(new, job, damaged)
    refits = RefitRescore(new, lambda _, step: job.report(0.95, step))
    refits.prepare()
    job.report(0.95, "Building the boards")
    build_standings(new)
    _switch(old, new, job, damaged, corrected, refits, upload)
    if passed_on := corrections_to_pass_on(competition, by_row):
        following, outcomes = passed_on
        arguments = asked.model_copy(
            update={"replaces": following.solution_id, "outcomes": outcomes}
        )
        start_job("rescore", following, arguments)
    for revealed in Competition.objects.filter(
        solution=new, revealed_at__isnull=False, rounds=None
    ):
        start_revealed(revealed)


def _score_missing(solution: Solution, job: Job, damaged: dict[int, str]) -> list[int]:
    """Returns those that it tried. It adds to `damaged` why a file couldn't be read again."""
    scored = Submission.objects.filter(competition=solution.competition_id, status="scored")
    # Each set of hidden rows in turn, so that it is loaded once.
    missing = scored.exclude(results__solution=solution).order_by("test", "split_seed", "pk")
    waiting = [submission for submission in missing.only(*READ) if submission.pk not in damaged]
    for start in range(0, len(waiting), BATCH):
        job.report(
            0.25 + 0.7 * start / len(waiting), f"Scoring {count_of(len(waiting), 'submission')}"
        )
        results = []
        for submission in waiting[start : start + BATCH]:
            try:
                predictions = predictions_of(submission, solution)
            except Damaged as error:
                damaged[submission.pk] = str(error)
            except BadInput as error:
                _refuse_if_only_the_new_score_fails(submission, solution, error)
                damaged[submission.pk] = f"Submission {submission.pk} can't be read again. {error}"
            else:
                results.append(result_of(submission, solution, predictions))
        Result.objects.bulk_create(results)
    if len(damaged) > max(FEW_DAMAGED, scored.count() / 2):
        raise Conflict(
            f"{len(damaged):,} of the stored files can't be read, so nothing was changed. "
            f"Check the server's file store. {next(iter(damaged.values()))}"
        )
    return [submission.pk for submission in waiting]


def _refuse_if_only_the_new_score_fails(
    submission: Submission, new: Solution, error: BadInput
) -> None:
    """A file that was accepted must not lose its score because another metric is stricter."""
    try:
        predictions_of(submission, solution_of(new.competition))
    except (BadInput, Damaged):
        return
    raise Conflict(f"Submission {submission.pk} can't be scored by {new.metric.label}. {error}")


def _fail_damaged(competition: Competition, damaged: dict[int, str]) -> None:
    """Their old scores can't stand beside the new ones."""
    Submission.objects.filter(pk__in=damaged).update(
        status="failed", counts=False, problems=[DAMAGED], causes=[DAMAGED_CAUSE]
    )
    for problem in damaged.values():
        audit.record(actor=None, subject=competition, text=f"{problem} It has failed.")


def _switch(
    old: Solution,
    new: Solution,
    job: Job,
    damaged: dict[int, str],
    corrected: pd.DataFrame,
    refits: RefitRescore,
    upload: OutcomeUpload | None,
) -> None:
    """`corrected` has the rows whose outcomes change, as they were."""
    late = _score_missing(new, job, damaged)  # so that few are left for under the lock
    with transaction.atomic():
        competition = locked(new.competition)
        if competition.solution_id != old.pk:
            raise Conflict("The competition's split changed during the rescore. Start it again.")
        late += _score_missing(new, job, damaged)
        _fail_damaged(competition, damaged)
        refits.finish(competition)
        changes = list(_score_changes(old.spec, new.spec))
        asked = RescoreArguments.of(job)
        changes += filter(None, [asked.because])
        if outcomes := asked.outcomes:
            changes.append(f"an organizer corrected {count_of(len(outcomes), 'outcome')}")
        if upload:
            changes.append(upload.in_words)
            competition.notice = PLAIN_NOTICE.sub("", competition.notice)
        with timezone.override(competition.course.zone):
            notice = (
                f"Everything was scored again on {when(timezone.now())}: {' and '.join(changes)}."
                + " Download train.csv again." * bool((corrected[USAGE] == TRAIN).any())
            )
        if new.spec.score != old.spec.score and new.metric.domain:
            notice += f" {new.metric.domain.earlier}"
        competition.add_notice(notice)
        competition.solution = new
        competition.definition["score"] = new.definition["score"]
        competition.save()
        if outcomes:
            check_corrected(competition)
        # The other teams were summed up when the new boards were built.
        mark_changed(competition, competition.teams.filter(history__in=late))
        rows = corrected[old.spec.data.outcomes].itertuples(index=False)
        cells = (row[0] if len(row) == 1 else ", ".join(map(str, row)) for row in rows)
        before = zip(corrected[ID], cells, strict=True)
        values = {"Score": (_in_full(old.spec), _in_full(new.spec))}
        values |= {f"The outcome of {name}": (was, outcomes[name]) for name, was in before}
        if upload:
            upload.keep(competition)
            values |= upload.revisions()
        actor = User.objects.filter(pk=asked.actor).first()
        audit.record(actor=actor, subject=competition, text=notice, changes=values)
