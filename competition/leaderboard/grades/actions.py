"""Changing the grading rules, adjusting a mark by hand, and releasing the marks to the class."""

from collections.abc import Sequence
from itertools import zip_longest

from django.db import transaction

from competition.core import audit
from competition.core.errors import Conflict, Refusal
from competition.core.web import etag_of
from competition.courses.models import Membership, User
from competition.courses.queries import students_of
from competition.definition.actions import definition_of, locked, save_definition
from competition.definition.models import Competition
from competition.definition.rounds.family import rounds_of
from competition.leaderboard.grades.rules import applied, problems_of
from competition.leaderboard.models import MAX_REASON, Adjustment, Release
from competition.submissions.models import TeamMember
from scoring.grading.marks import round_points
from scoring.spec import Spec, validate_spec
from scoring.spec.grading import MAX_POINTS, ByBar
from scoring.wording import joined


class RulesChanged(Conflict):
    pass


def rules_version(competition: Competition) -> str:
    """It changes whenever the rules do."""
    return etag_of(competition.spec.grading)


def with_rules(competition: Competition, rules: Sequence[object]) -> Spec:
    """Its definition with these rules, or their keys, in place of its own. Raises BadInput."""
    return validate_spec({**definition_of(competition.spec), "grading": rules})


@transaction.atomic
def set_rules(
    *, actor: User, competition: Competition, rules: Sequence[object], seen: str | None = None
) -> None:
    """Replace the grading rules, unless they have changed since the version that was `seen`."""
    competition = locked(competition)
    spec = with_rules(competition, rules)
    if spec.grading == competition.spec.grading:
        return
    before, after = (
        [one.sentence for one in applied(competition, own.grading)]
        for own in (competition.spec, spec)
    )
    if seen is not None and seen != rules_version(competition):
        raise RulesChanged(
            "Nothing was saved: the rules have changed since you opened this page. Save again to "
            f"replace them. They are now: {' '.join(before) or 'none.'}"
        )
    save_definition(competition, spec)
    changes = {f"Rule {n}": pair for n, pair in enumerate(zip_longest(before, after), 1)}
    text = "Changed the grading rules."
    audit.record(actor=actor, subject=competition, text=text, changes=changes)


def rules_naming(competition: Competition, reference: str) -> list[int]:
    """The numbers of the rules that need a reference model."""
    numbered = enumerate(competition.spec.grading, 1)
    return [n for n, rule in numbered if isinstance(rule, ByBar) and reference in rule.bars]


@transaction.atomic
def rename_reference(*, actor: User, competition: Competition, old: str, new: str) -> None:
    """Make the rules follow a reference model to its new name."""
    saved = locked(competition).spec.grading
    rules = [rule.renamed([old], new) if isinstance(rule, ByBar) else rule for rule in saved]
    set_rules(actor=actor, competition=competition, rules=rules)


@transaction.atomic
def adjust(
    *, actor: User, competition: Competition, alias: str, points: float, reason: str, team: bool
) -> None:
    """Add to a student's mark, or take from it; with `team`, to each present teammate's too.

    It replaces their adjustment that has the same reason, and 0 points remove that.
    """
    competition, reason = locked(competition), " ".join(reason.split())
    if not 0 < len(reason) <= MAX_REASON or "\0" in reason:
        raise Refusal(f"Give a reason, of {MAX_REASON} characters at most. The student reads it.")
    if not abs(points) <= MAX_POINTS or points != round_points(points):
        raise Refusal(f"Adjust by up to {MAX_POINTS:,} points, with two decimals at most.")
    if points and not competition.spec.grading:
        raise Conflict("There are no marks to adjust until a grading rule is saved.")
    students = _students(competition, alias, team=team)
    own = competition.adjustments.filter(membership__in=students, reason=reason)
    before = dict(own.values_list("membership", "points"))
    if not points and not before:
        raise Refusal(f"{alias} has no adjustment with that reason to remove.")
    own.delete()
    Adjustment.objects.bulk_create(
        Adjustment(competition=competition, membership=student, points=points, reason=reason)
        for student in students
        if points
    )
    changes = {
        one.alias: (round_points(before.get(one.pk, 0)), round_points(points)) for one in students
    }
    done = "Adjusted the mark" if points else "Removed an adjustment"
    text = f"{done} of {joined([student.alias for student in students])}: {reason}"
    audit.record(actor=actor, subject=competition, text=text, changes=changes)


def _students(competition: Competition, alias: str, *, team: bool) -> list[Membership]:
    everyone = students_of(competition.course).order_by("pk")
    student = None if "\0" in alias else everyone.filter(alias=alias).first()
    if student is None:
        raise Refusal(f"No student of this course has the alias “{alias[:40]}”.")
    latest_first = rounds_of(competition)[::-1] or [competition]
    for one in latest_first if team else ():
        places = TeamMember.objects.filter(competition=one, team__members__membership=student)
        if teammates := list(everyone.filter(places__in=places)):
            return teammates
    return [student]


@transaction.atomic
def set_released(*, actor: User, competition: Competition, released: bool) -> None:
    """Show each student their own marks from now on, or stop showing them."""
    competition = locked(competition)
    if not released:
        changed = bool(Release.objects.filter(competition=competition).delete()[0])
    elif not competition.revealed:
        raise Conflict("Marks tell of the private scores, so they are released after the reveal.")
    elif not competition.spec.grading:
        raise Conflict("There are no marks to release until a grading rule is saved.")
    elif problems := problems_of(applied(competition, competition.spec.grading)):
        raise Conflict(f"There are no marks to release yet. {problems[0]}")
    else:
        changed = Release.objects.get_or_create(competition=competition)[1]
    if changed:
        text = "Released the marks." if released else "Withdrew the marks."
        audit.record(actor=actor, subject=competition, text=text)
