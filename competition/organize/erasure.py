"""Erasing a student from a course, with everything that they sent or that names them."""

import re

from django.db import transaction
from django.db.models import F

from competition.core import audit
from competition.core.errors import Refusal
from competition.core.models import AuditEntry, subject_of
from competition.courses.models import Membership, Seat, User
from competition.definition.actions import locked
from competition.definition.models import Competition
from competition.submissions.teams import mark_changed


@transaction.atomic
def erase(*, actor: User, student: Membership, typed_name: str) -> None:
    user, course = student.user, student.course
    if student.is_organizer:
        raise Refusal("Only a student can be erased. Take away the organizer's role first.")
    if typed_name.casefold().split() != user.name.casefold().split():
        raise Refusal(f"Nothing was erased. To confirm, type the name “{user.name}”.")
    competitions = [locked(competition) for competition in course.competitions.order_by("pk")]
    for competition in competitions:
        _erase_from(competition, student)
    seats = Seat.objects.filter(membership=student)
    names = {user.name, student.alias, *seats.values_list("name", flat=True)}
    entries = AuditEntry.objects.filter(subject__in=map(subject_of, [course, *competitions]))
    entries.filter(actor=user).delete()
    mention = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, names))})(?!\w)")
    for entry in entries:
        if mention.search(entry.text):
            entry.text = mention.sub("an erased student", entry.text)
            entry.save(update_fields=["text"])
    seats.delete()
    student.delete()
    if not user.memberships.exists() and not user.may_create_courses:
        audit.trail(user).delete()
        user.delete()
    audit.record(actor=actor, subject=course, text="Erased a student.")


def _erase_from(competition: Competition, student: Membership) -> None:
    own = competition.submissions.filter(author=student)
    holders = list(
        competition.teams.filter(history__in=own).values_list("pk", flat=True).distinct()
    )
    ranked = own.filter(practice=False, test="").count()
    Competition.objects.filter(pk=competition.pk).update(received=F("received") - ranked)
    own.delete()
    student.places.filter(competition=competition).delete()
    competition.teams.filter(members=None).delete()
    mark_changed(competition, competition.teams.filter(pk__in=holders))
    # What was derived from the class names this student too. Workers build it again.
    for solution in competition.solutions.all():
        solution.snapshots.all().delete()
        solution.debrief_parts.all().delete()
