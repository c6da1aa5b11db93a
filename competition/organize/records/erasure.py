"""Erasing a student from a course. What a team shares stays, with no author."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import F, Q, QuerySet

from competition.core import audit
from competition.core.errors import NotFound, Refusal
from competition.core.file_names import safe_name
from competition.core.jobs import Arguments, start_job
from competition.core.models import AuditEntry, Job, subject_of
from competition.core.space import wipe_free_pages
from competition.core.upgrade_copies import delete_upgrade_copy, upgrade_copies
from competition.courses.actions.courses import lock
from competition.courses.actions.people import ALIAS_CHANGE
from competition.courses.matching import lookalikes
from competition.courses.models import Membership, Seat, User
from competition.definition.actions import locked
from competition.definition.models import Competition
from competition.organize.records.export_tables import extension_of
from competition.organize.records.mentions import Mentions, words_of
from competition.refits.models import RefitResult
from competition.submissions.method_settings import settings_text
from competition.submissions.models import Result, Team
from competition.submissions.teams import drop_erased, mark_changed

IN_THE_TRAIL = "an erased student"
IN_TEXT = "[…]"


def namesakes_of(student: Membership) -> list[Membership]:
    """The other people in the course whose names look like the student's."""
    others = list(student.course.memberships.exclude(pk=student.pk).select_related("user"))
    pairs = lookalikes([student.user.name], [other.user.name for other in others])
    return [others[place] for _, place in pairs]


def confirmation_for(student: Membership) -> str:
    """What an organizer must type: the name or, if that isn't theirs alone, the user name."""
    return student.user.username if namesakes_of(student) else student.user.name


def unclaimed_seats(student: Membership) -> dict[Seat, bool]:
    """The unclaimed seats in the student's name, each with whether it can only be theirs."""
    seats, names = student.course.seats, sorted(_names(student))
    free = list(seats.filter(membership=None).order_by("pk"))
    found = dict.fromkeys(free[at] for _, at in lookalikes(names, [seat.name for seat in free]))
    seated = seats.filter(membership=student).exists()
    only_one = len(found) == 1 and not seated and not namesakes_of(student)
    return {seat: only_one and not seat.owner_is_new for seat in found}


@transaction.atomic
def erase(
    *, actor: User, student: Membership, typed_name: str, seats: Mapping[int, bool] | None = None
) -> None:
    """Erase a student from a course, keeping what teammates share.

    `seats` says, by key, which of `unclaimed_seats` are the student's and which are not.
    """
    course = student.course
    lock(course)
    current = course.memberships.filter(pk=student.pk).select_related("user").first()
    if current is None:
        raise NotFound("This student has been erased already.")
    student, user, expected = current, current.user, confirmation_for(current)
    if student.is_organizer:
        raise Refusal("Only a student can be erased. Take away the organizer's role first.")
    if typed_name.casefold().split() != expected.casefold().split():
        raise Refusal(f"Nothing was erased. To confirm, type “{expected}”.")
    competitions = [locked(competition) for competition in course.competitions.order_by("pk")]
    theirs = [
        seat.pk
        for seat, surely in unclaimed_seats(student).items()
        if (seats or {}).get(seat.pk, surely)
    ]
    own_seats = course.seats.filter(Q(membership=student) | Q(pk__in=theirs))
    full_names = _names(student)
    names = full_names | _seat_names(own_seats)
    if student.former_seat:
        names |= _identifiers(student.former_seat.cells.values())
    own_seats.delete()
    others = _all_names(course.memberships.exclude(pk=student.pk)) | _seat_names(course.seats.all())

    entries = AuditEntry.objects.filter(subject__in=map(subject_of, [course, *competitions]))
    handles = _redact_aliases(entries, student, others) | {user.username}
    entries.filter(actor=user).delete()
    # One short word, or an alias of one word, would match too much of what others have written.
    distinctive = {name for name in names if len(name) > 4 or not name.isascii()}
    by_name = Mentions(distinctive, others)
    audit.redact(entries, lambda text: by_name.replaced(text, IN_THE_TRAIL))
    distinctive |= {handle for handle in handles if len(words_of(handle)) > 1}
    anywhere = Mentions(distinctive, others)
    parts = _with_parts(full_names) | names | handles
    for competition in competitions:
        _redact_own_teams(competition, student, parts)
        _erase_work(competition, student)
        _redact_class(competition, anywhere)
    student.delete()
    if not user.memberships.exists() and not user.may_create_courses:
        audit.trail(user).delete()
        user.delete()
    audit.record(actor=actor, subject=course, text="Erased a student.")
    start_job("wipe", course, WipeArguments(copies=upgrade_copies()), quick=True)


class WipeArguments(Arguments):
    copies: list[str]  # of older schemas, so they can't be redacted


def wipe(job: Job) -> None:
    """Overwrite the database's free pages. PostgreSQL skips the results, which name nobody."""
    for name in WipeArguments.of(job).copies:
        delete_upgrade_copy(name)
    wipe_free_pages(model for model in apps.get_models() if model not in (Result, RefitResult))


def _names(student: Membership) -> set[str]:
    seats = Seat.objects.filter(membership=student)
    former = [student.former_seat.name] if student.former_seat else []
    return {student.user.name, *seats.values_list("name", flat=True), *former}


def _all_names(people: QuerySet[Membership]) -> set[str]:
    return {
        name for row in people.values_list("user__name", "user__username", "alias") for name in row
    }


def _seat_names(seats: QuerySet[Seat]) -> set[str]:
    rows = seats.values_list("name", "identity")
    return {found for name, identity in rows for found in (name, *_identifiers(identity))}


def _identifiers(cells: Iterable[str]) -> set[str]:
    """The cells of a roster that look like an ID or an address."""
    return {cell for cell in cells if len(cell) > 4 and set(cell) & set("@0123456789")}


def _with_parts(names: set[str]) -> set[str]:
    return names | {word for name in names for word in words_of(name) if len(word) > 1}


def _redact_aliases(
    entries: QuerySet[AuditEntry], student: Membership, others: set[str]
) -> set[str]:
    """Follow their alias back through the trail, and return each one that they have had.

    An alias is redacted only for the time that it was theirs, since others may have had it too.
    """

    def finder(*aliases: str) -> Mentions:
        return Mentions(aliases, others - set(aliases))

    alias, aliases, theirs = student.alias, {student.alias}, finder(student.alias)
    for entry in entries.order_by("-pk"):
        here, ending = theirs, f" to {alias}."
        if entry.text.startswith(ALIAS_CHANGE) and entry.text.endswith(ending):
            older = entry.text.removeprefix(ALIAS_CHANGE).removesuffix(ending)
            here, theirs, alias = finder(alias, older), finder(older), older
            aliases.add(older)
        elif entry.text.startswith(f"{ALIAS_CHANGE}{alias} to "):
            break  # someone else gave it up, before the student joined
        audit.redact([entry], partial(here.replaced, by=IN_THE_TRAIL))
    return aliases


def _been_in(competition: Competition, student: Membership) -> QuerySet[Team]:
    return competition.teams.filter(Q(members__membership=student) | Q(former_members=student))


def _redact_own_teams(competition: Competition, student: Membership, names: set[str]) -> None:
    """Where they could type, or were written of by teammates, any part of a name is theirs."""
    sent = competition.submissions.filter(author=student)
    for team in _been_in(competition, student).union(competition.teams.filter(history__in=sent)):
        mates = Membership.objects.filter(places__team=team).exclude(pk=student.pk)
        kept = _all_names(mates) | _with_parts(set(mates.values_list("user__name", flat=True)))
        mentions = Mentions(names, kept)
        _redact_teams(competition.teams.filter(pk=team.pk), mentions)
        _redact_uploads(team.history.all(), mentions)
        _redact_uploads(team.sent_refits.all(), mentions)
        _redact(competition.adjustments.filter(membership__in=mates), ["reason"], mentions)


def _erase_work(competition: Competition, student: Membership) -> None:
    _rename_hand_ins(competition, student)
    drop_erased(competition, student)
    competition.hand_ins.filter(Q(author=student) | ~Q(file=""), teams=None).delete()
    own = competition.submissions.filter(author=student)
    holders = list(competition.teams.filter(history__in=own).values_list("pk", flat=True))
    unshared = own.filter(Q(teams=None) | Q(status="rejected")).values("pk")
    lost = competition.submissions.filter(pk__in=unshared)
    ranked = lost.ranked().count()
    Competition.objects.filter(pk=competition.pk).update(received=F("received") - ranked)
    lost.delete()
    refits = competition.sent_refits.filter(author=student)
    refits.filter(Q(teams=None) | Q(status="rejected")).delete()
    _remove_author(own)
    _remove_author(refits)
    mark_changed(competition, competition.teams.filter(pk__in=holders))
    # What was derived from the class names this student too. Workers build it again.
    for solution in competition.solutions.all():
        solution.snapshots.all().delete()
        solution.debrief_parts.all().delete()


def _rename_hand_ins(competition: Competition, student: Membership) -> None:
    """A file's name often lists its whole team, in a form that no search for names would find."""
    been_in = _been_in(competition, student)
    sent_by = Q(author=student) | Q(author__places__team__in=been_in)
    for one in competition.hand_ins.filter(sent_by | Q(teams__in=been_in)).distinct():
        one.file_name = safe_name(one.kind + extension_of(one.file_name))
        one.save(update_fields=["file_name"])


def _remove_author(uploads: QuerySet[Any]) -> None:
    for pk, file_name in uploads.values_list("pk", "file_name"):
        plain = f"predictions{PurePosixPath(file_name).suffix[:8]}"
        uploads.filter(pk=pk).update(author=None, note="", settings={}, file_name=plain)


def _redact_class(competition: Competition, mentions: Mentions) -> None:
    _redact_teams(competition.teams.all(), mentions)
    _redact_uploads(competition.submissions.all(), mentions)
    _redact_uploads(competition.sent_refits.all(), mentions)
    _redact(competition.posts.all(), ["text"], mentions)
    _redact(competition.adjustments.all(), ["reason"], mentions)


def _redact_teams(teams: QuerySet[Team], mentions: Mentions) -> None:
    """A team that was named after the student goes by its members' aliases again."""
    for pk, name in teams.exclude(name="").values_list("pk", "name"):
        if mentions.occur_in(name):
            teams.filter(pk=pk).update(name="")
    _redact(teams, ["method"], mentions)


def _redact_uploads(uploads: QuerySet[Any], mentions: Mentions) -> None:
    """A setting that names the student goes altogether."""
    _redact(uploads, ["note", "file_name", "excluded_because"], mentions)
    for pk, settings in uploads.exclude(settings={}).values_list("pk", "settings"):
        texts = {name: settings_text({name: value}) for name, value in settings.items()}
        kept = {name: settings[name] for name in texts if not mentions.occur_in(texts[name])}
        if kept != settings:
            uploads.filter(pk=pk).update(settings=kept)


def _redact(rows: QuerySet[Any], fields: Iterable[str], mentions: Mentions) -> None:
    for field in fields:
        most = rows.model._meta.get_field(field).max_length
        for pk, text in rows.exclude(**{field: ""}).values_list("pk", field):
            if (clean := mentions.replaced(text, IN_TEXT)) != text:
                rows.filter(pk=pk).update(**{field: clean[:most]})
