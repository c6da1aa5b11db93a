"""Cloning and deleting a competition."""

from typing import Any

from django.db import transaction

from competition.core import audit
from competition.core.errors import Conflict, Refusal
from competition.core.jobs import Arguments, start_job, wait_for
from competition.core.models import Job, subject_of
from competition.courses.models import Course, User
from competition.definition.actions import create_competition, locked
from competition.definition.attachments.actions import copy_attachments
from competition.definition.changes import SCHEDULE
from competition.definition.editing import corrections_of
from competition.definition.hidden import split_of
from competition.definition.models import Benchmark, Competition, KeptRows
from competition.definition.rounds.family import rounds_of
from competition.definition.row_files import copy_table
from competition.definition.states import mark_deleted, solution_seen
from competition.definition.uploaded_outcomes import copy_uploaded
from competition.organize.running.deleting import BATCH
from scoring.spec import validate_spec
from scoring.spec.rounds import ROUND_TIMES
from scoring.splits.layout import IGNORED, TEST, USAGE

NO_FRESH_SPLIT = "A split by time always hides the latest rows, so it can't be drawn afresh."


@transaction.atomic
def clone(
    *, actor: User, original: Competition, course: Course, slug: str, fresh_split: bool
) -> Competition:
    """Create a draft with the same table, definition, corrections and grading, and no schedule."""
    definition = original.definition
    spec = validate_spec(
        {
            **definition,
            "course": course.slug,
            "slug": slug,
            "split": {**definition["split"], "seed": original.seed},
            "rules": {
                **definition["rules"],
                **dict.fromkeys(key.removeprefix("rules.") for key in SCHEDULE),
            },
            "grading": [
                {key: value for key, value in rule.items() if key != "by"}
                for rule in definition.get("grading", [])
            ],
            "rounds": [one | dict.fromkeys(ROUND_TIMES) for one in definition.get("rounds", [])],
            **(_fresh_split(original) if fresh_split else {}),
        }
    )
    table = copy_table(original.table, course)
    corrections = corrections_of(original)
    copy, _ = create_competition(actor=actor, table=table, spec=spec, corrections=corrections)
    carried: list[KeptRows | Benchmark] = [
        *KeptRows.objects.filter(competition=original),
        *original.benchmarks.all(),
    ]
    for kept in carried:
        kept.pk, kept.competition = None, copy
        kept.save(force_insert=True)
    copy_attachments(original, copy)
    copy_uploaded([*rounds_of(original), original], copy)
    rows = "a fresh split" if fresh_split else "the same hidden rows"
    audit.record(actor=actor, subject=copy, text=f"Cloned it from “{original.slug}”, with {rows}.")
    audit.record(actor=actor, subject=original, text=f"Cloned it as “{slug}”, with {rows}.")
    return copy


def _fresh_split(original: Competition) -> dict[str, Any]:
    """The sections of a definition that hide other rows. A new seed isn't always enough."""
    data, design = original.definition["data"], original.definition["split"]
    if design["kind"] == "time":
        raise Refusal(NO_FRESH_SPLIT)
    if design["kind"] != "column":
        return {"split": design}
    split = split_of(solution_seen(original, None))
    sizes, frame, column = split.sizes, split.frame, design["column"]
    training, public = sizes.training.units, sizes.public.units
    hidden = public + sizes.private.units
    if sizes.ignored.rows:
        used = frame[(frame[USAGE] != IGNORED) & (frame[TEST] == 0)][column]
        data = {**data, "where": {**data["where"], column: sorted(map(str, used.unique()))}}
    shares = {"hidden": hidden / (hidden + training), "public": public / hidden}
    return {"data": data, "split": {"kind": "random", **shares}}


def delete(*, actor: User, competition: Competition, typed_name: str) -> None:
    """Delete a competition. It waits for the job that does so: call it outside a transaction."""
    with transaction.atomic():
        competition = locked(competition)
        if whole := competition.whole:
            raise Conflict(f"A round can be deleted only with the rest of “{whole.title}”.")
        if typed_name.casefold().split() != competition.title.casefold().split():
            raise Refusal(f"Nothing was deleted. To confirm, type the name “{competition.title}”.")
        text = f"Deleted the competition “{competition.title}”."
        audit.record(actor=actor, subject=competition.course, text=text)
        family = [competition, *map(locked, competition.rounds.all())]
        for one in family:
            mark_deleted(competition=one)
            one.submissions.filter(status="queued").update(status="failed")
            one.sent_refits.filter(status="queued").update(status="failed")
            Job.objects.filter(subject=subject_of(one)).exclude(kind="delete").delete()
        quick = sum(one.submissions.count() + one.sent_refits.count() for one in family) <= BATCH
        job = start_job("delete", competition, Arguments(), quick=quick)
    if wait_for(job).status != "done":
        raise Refusal("The class no longer sees it, but deleting has not finished. Try again.")
