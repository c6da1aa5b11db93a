"""Starting from an example, and applying a ready fix."""

import pandas as pd
from django.db import transaction

from competition.core import audit
from competition.core.errors import Refusal
from competition.courses.models import Course, User
from competition.definition import actions as definition
from competition.definition.changes import Definition
from competition.definition.editing import redefine
from competition.definition.models import Competition
from competition.definition.states import solution_seen
from competition.organize.creating.suggestions import free_slug
from scoring.examples import EXAMPLES
from scoring.spec import validate_spec
from scoring.tables.writing import write_csv


def create_example(*, actor: User, course: Course, name: str) -> Competition:
    """Create a draft competition from one of the built-in examples."""
    if name not in EXAMPLES:
        raise Refusal(f"There is no example called “{name[:60]}”.")
    example = EXAMPLES[name]
    rows = example.table(definition.fresh_seed())
    fields = example.fields | {"slug": free_slug(name)}
    return create_from_rows(actor=actor, course=course, name=name, rows=rows, fields=fields)


def create_from_rows(
    *, actor: User, course: Course, name: str, rows: pd.DataFrame, fields: Definition
) -> Competition:
    """Store rows as the table `name`.csv, and create a draft from it."""
    content, spec = write_csv(rows), validate_spec({**fields, "course": course.slug})
    with transaction.atomic():
        table = definition.add_table(
            course=course, name=f"{name}.csv", content=content, size=len(content)
        )
        return definition.create_competition(actor=actor, table=table, spec=spec)[0]


@transaction.atomic
def apply_fix(*, actor: User, competition: Competition, seen: str, number: str) -> None:
    """Change the definition as a leak or warning suggests.

    `number` counts from 0 through the leaks, then the warnings, of the solution `seen`.
    """
    competition = definition.locked(competition)
    solution = solution_seen(competition, seen)
    fixes = [leak.fix for leak in solution.leaks] + [one.fix for one in solution.preview.warnings]
    if not (fix := {str(place): fix for place, fix in enumerate(fixes)}.get(number)):
        raise Refusal("That has no ready fix. Change the definition.")
    audit.record(actor=actor, subject=competition, text=f"Applied a fix: {fix.label}.")
    redefine(actor=actor, competition=competition, spec=fix.applied_to(competition.spec))
