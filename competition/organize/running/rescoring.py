"""Correcting outcomes or changing the metric. The new boards are built aside, then switched to.

A round's new outcomes reach the later rounds that have opened in the same job and the same switch.
"""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils import timezone

from competition.core import audit
from competition.core.discarding import discard
from competition.core.errors import Conflict, Refusal
from competition.core.jobs import Arguments, start_job
from competition.core.models import Job, Report
from competition.core.storage import load
from competition.core.web import when
from competition.courses.models import User
from competition.debrief.ahead import start_revealed
from competition.definition.actions import QUICK_ROUNDS, locked, require_no_split_in_progress
from competition.definition.attachments.actions import check_corrected
from competition.definition.folds import refit_splits
from competition.definition.hidden import solution_of, split_of
from competition.definition.models import Competition, Solution
from competition.definition.rounds.family import (
    is_being_rescored,
    naming_round,
    require_no_rounds,
    rounds_after,
    rounds_of,
)
from competition.definition.uploaded_outcomes import keep_uploaded
from competition.leaderboard.standings import build_standings
from competition.organize.running.outcomes import (
    PLAIN_NOTICE,
    NewSplit,
    passed_on,
    with_corrections,
    with_upload,
)
from competition.organize.running.rescored_uploads import refits_under, submissions_under
from competition.refits.references import refit_missing
from competition.submissions.teams import mark_changed
from competition.submissions.unscored import fail_damaged
from scoring.errors import BadInput
from scoring.metrics import METRICS, metrics_for
from scoring.spec import Scoring, Spec, outcome_problems, validate_score
from scoring.splits import check_scorable
from scoring.wording import joined, listed

MAX_CORRECTIONS = 10_000


class RescoreArguments(Arguments):
    replaces: int  # a solution
    actor: int
    score: Scoring | None = None
    metric: str = ""  # in place of `score`, in a job that release 0.1.0 left queued
    outcomes: dict[str, str] = {}  # by id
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
    *, actor: User, competition: Competition, score: Mapping[str, Any], outcomes: Mapping[str, Any]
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
    if (whole := competition.whole) and wanted not in (current, whole.spec.score):
        raise Conflict(f"All rounds share one score. Change it in “{whole.title}”.")
    if outcomes:
        require_no_rounds(competition)
    for one in [ready_to_rescore(one) for one in rounds_of(competition)]:
        if one.spec.score != wanted:
            queue_rescore(actor, one, score=wanted)
    by_id = {key.strip(): str(value) for key, value in outcomes.items()}
    return queue_rescore(actor, competition, score=wanted, outcomes=by_id)


def ready_to_rescore(competition: Competition) -> Competition:
    """Lock the competition, and refuse unless it has a split that is not being replaced."""
    competition = locked(competition)
    if competition.solution_id is None:
        raise Conflict("This competition's split isn't prepared yet.")
    require_no_split_in_progress(competition)
    if is_being_rescored(competition):
        raise Conflict("A rescore is running already. Wait for it to end.")
    return competition


def queue_rescore(
    actor: User, competition: Competition, *, small: bool = True, **asked: Any
) -> Job:
    """For one that is `ready_to_rescore`, with what is `asked` among the `RescoreArguments`.

    Unless its input is `small`, it is left to a worker.
    """
    asked = {"score": competition.spec.score, **asked}
    arguments = RescoreArguments(replaces=competition.solution_id or 0, actor=actor.pk, **asked)
    reached = [competition, *_rounds_reached(competition, arguments)]
    few = sum(one.received + one.sent_refits.count() for one in reached) < 200
    quick = small and few and len(reached) <= QUICK_ROUNDS and competition.table.is_small
    return start_job("rescore", competition, arguments, quick=quick)


def _rounds_reached(competition: Competition, asked: RescoreArguments) -> list[Competition]:
    """A draft takes the outcomes when its turn comes."""
    later = rounds_after(competition) if asked.outcomes or asked.upload else []
    return [one for one in later if one.published]


def rescore(job: Job) -> None:
    """The job that builds new solutions with their results and boards, then switches to them."""
    asked, competition = RescoreArguments.of(job), job.subject_in(Competition)
    try:
        # Or it was deleted, or an earlier try of this job got as far as the switch.
        if competition and competition.solution and competition.solution.pk == asked.replaces:
            _rescore(competition, asked, job)
    finally:
        discard([asked.upload])


def _rescore(competition: Competition, asked: RescoreArguments, job: Job) -> None:
    later_rounds = _rounds_reached(competition, asked)

    def report_of(place: int) -> Report:
        return lambda share, step: job.report((place + share) / (1 + len(later_rounds)), step)

    change = _new_split(solution_of(competition), asked)
    rescores = [_Rescore(change, report_of(0))]
    for place, one in enumerate(later_rounds, 1):
        with naming_round(one.round_name):
            if theirs := passed_on(change, one):
                rescores.append(_Rescore(theirs, report_of(place)))
    for own in rescores:
        own.catch_up()  # so that few are left for under the lock
    with transaction.atomic():
        for own in rescores:
            own.switch(User.objects.filter(pk=asked.actor).first())
    switched = Competition.objects.filter(solution__in=[own.new for own in rescores], rounds=None)
    for revealed in switched.exclude(revealed_at=None):
        start_revealed(revealed)


def _new_split(old: Solution, asked: RescoreArguments) -> NewSplit:
    spec = old.spec.model_copy(update={"score": asked.scoring(old.spec.score)})
    split = replace(split_of(old), spec=spec)
    if spec.score.metric != old.spec.score.metric:
        split = replace(split, least_squares=False)
    check_scorable(split)
    if asked.outcomes:
        return with_corrections(old, split, asked.outcomes)
    if asked.upload:
        return with_upload(old, split, load(asked.upload), asked.uploaded_at or math.nan)
    return NewSplit(old, split, reason=asked.because)


class _Rescore:
    """Making one builds a solution with its results and boards, which are unused until `switch`."""

    def __init__(self, change: NewSplit, report: Report) -> None:
        from competition.definition.preparing import build_solution  # it imports scikit-learn

        self.change, self.report = change, report
        old, split = change.old, change.split
        for now, was in zip(split.target.parts, old.target.parts, strict=True):
            if old.competition.received and now.columns != was.columns:
                of = f" for “{now.outcome}”" * (now is not split.target)
                raise Conflict(
                    f"That score takes the columns {listed(now.columns)}{of}, and the class's "
                    f"files have {listed(was.columns)}."
                )
        self.new = build_solution(
            old.competition,
            split,
            lambda progress, step: report(progress / 4, step),
            old.preview.read_as,
            change.zips or {name: old.files[name] for name in split.zips},
            leaks=old.leaks,
            corrections=change.corrections,
        )
        self.submissions, self.refits = submissions_under(self.new), refits_under(self.new)
        self.late: list[int] = []  # the submissions that the new boards lack
        self.submissions.score_missing(lambda share, step: report(0.25 + 0.7 * share, step))
        self.refits.score_missing(self._nearly_done)
        if self.refits.scored.exists() and (splits := refit_splits(old.competition)):
            refit_missing(self.new, splits, self._nearly_done)
        report(0.95, "Building the boards")
        build_standings(self.new)

    def _nearly_done(self, _share: float, step: str) -> None:
        self.report(0.95, step)

    def catch_up(self) -> None:
        """Score what has come in meanwhile."""
        self.late += self.submissions.score_missing(self._nearly_done)
        self.refits.score_missing(self._nearly_done)

    def switch(self, actor: User | None) -> None:
        """In a transaction."""
        change, old, new = self.change, self.change.old, self.new
        competition = locked(new.competition)
        if competition.solution_id != old.pk:
            raise Conflict("The competition's split changed during the rescore. Start it again.")
        self.catch_up()
        for uploads in (self.submissions, self.refits):
            fail_damaged(competition, uploads.scored, uploads.damaged)
        with timezone.override(competition.course.zone):
            notice = _notice(change)
        if change.uploaded is not None:
            keep_uploaded(competition, change.uploaded)
            competition.notice = PLAIN_NOTICE.sub("", competition.notice)
        competition.add_notice(notice)
        competition.solution = new
        competition.definition["score"] = new.definition["score"]
        competition.save()
        if change.corrected or change.uploaded is not None:
            check_corrected(competition)
        # The other teams were summed up when the new boards were built.
        mark_changed(competition, competition.teams.filter(history__in=self.late))
        values = {"Score": (_in_full(old.spec), _in_full(new.spec)), **change.values}
        audit.record(actor=actor, subject=competition, text=notice, changes=values)


def _notice(change: NewSplit) -> str:
    old, new = change.old.spec, change.split.spec
    reasons = joined([*filter(None, [*_score_changes(old, new), change.reason])])
    notice = f"Everything was scored again on {when(timezone.now())}: {reasons}."
    if change.alters_training:
        notice += " Download train.csv again."
    if new.score != old.score and (domain := change.split.metric.domain):
        notice += f" {domain.earlier}"
    return notice
