"""Cloning and deleting a competition."""

from django.db import transaction

from competition.core import audit
from competition.core.errors import Refusal
from competition.core.models import Job, subject_of
from competition.courses.models import Course, User
from competition.definition.actions import create_competition, locked
from competition.definition.models import Competition, Table
from scoring.spec import validate_spec


@transaction.atomic
def clone(
    *, actor: User, original: Competition, course: Course, slug: str, fresh_split: bool
) -> Competition:
    """A draft with the same table, definition, corrections and points, and no schedule."""
    definition = original.definition
    spec = validate_spec(
        {
            **definition,
            "course": course.slug,
            "slug": slug,
            "split": {**definition["split"], "seed": None if fresh_split else original.seed},
            "rules": {**definition["rules"], "opens": None, "closes": None, "reveals": None},
        }
    )
    table = Table.objects.get(pk=original.table_id)
    table.pk, table.course = None, course
    table.save(force_insert=True)
    corrections = original.solution.corrections if original.solution else {}
    copy, _ = create_competition(actor=actor, table=table, spec=spec, corrections=corrections)
    for worth in original.reference_points.all():
        copy.reference_points.create(reference=worth.reference, points=worth.points)
    rows = "a fresh split" if fresh_split else "the same hidden rows"
    audit.record(actor=actor, subject=copy, text=f"Cloned it from “{original.slug}”, with {rows}.")
    audit.record(actor=actor, subject=original, text=f"Cloned it as “{slug}”, with {rows}.")
    return copy


@transaction.atomic
def delete(*, actor: User, competition: Competition, typed_name: str) -> None:
    competition = locked(competition)
    if typed_name.casefold().split() != competition.title.casefold().split():
        raise Refusal(f"Nothing was deleted. To confirm, type the name “{competition.title}”.")
    text = f"Deleted the competition “{competition.title}”."
    audit.record(actor=actor, subject=competition.course, text=text)
    audit.trail(competition).delete()
    Job.objects.filter(subject=subject_of(competition)).delete()
    competition.delete()
    Table.objects.filter(pk=competition.table_id, competitions=None).delete()
