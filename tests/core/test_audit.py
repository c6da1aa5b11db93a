from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from competition.core import audit
from competition.core.models import Job
from competition.courses.actions import accounts, courses, people
from competition.courses.models import Course
from competition.definition.attachments.actions import attach
from competition.submissions import deadlines
from competition.submissions.actions import exclude
from competition.submissions.models import Submission
from tests.support.tables import line_predictions


@pytest.mark.django_db
def test_old_and_new_values_are_kept_and_can_be_redacted():
    subject = Job.objects.create(kind="any")
    changes = {
        "Closes": (None, datetime(2030, 5, 17, 18, tzinfo=UTC)),
        "Limit": (5, 5),
        "Ada's team": (["Ada", "Bo"], ["Bo"]),
        "Shared": (False, True),
    }
    with timezone.override(UTC):
        audit.record(actor=None, subject=subject, text="Moved Ada.", changes=changes)
    audit.redact(audit.trail(subject), lambda text: text.replace("Ada", "X"))
    assert audit.trail(subject).get().in_full.splitlines() == [
        "Moved X.",
        "Closes: “” to “Fri 17 May 2030, 18:00 UTC”",
        "X's team: “X, Bo” to “Bo”",
        "Shared: “no” to “yes”",
    ]


def last_changes(subject):
    return {one["what"]: (one["old"], one["new"]) for one in audit.trail(subject)[0].changes}


def test_changes_to_a_course_and_its_people_keep_the_old_value(room):
    actor, course, ada = room.organizer.user, room.course, room.student("ada")
    stale = Course.objects.get(pk=course.pk)
    courses.edit_course(actor=actor, course=course, name="First", time_zone="UTC")
    courses.edit_course(actor=actor, course=stale, name="Second", time_zone="Asia/Tokyo")
    assert last_changes(course) == {"Name": ("First", "Second"), "Time zone": ("UTC", "Asia/Tokyo")}

    name, username = ada.user.name, ada.user.username
    accounts.rename(user=ada.user, name="Ada King")
    assert last_changes(course) == {"Name": (name, "Ada King")}
    accounts.set_sign_in(user=ada.user, username="king", password_hash="!", knew_password=True)
    assert last_changes(ada.user) == {"User name": (username, "king")}

    people.set_role(actor=actor, person=ada.membership, is_organizer=True)
    people.remove(actor=actor, person=ada.membership)
    assert last_changes(course) == {"Organizer": ("yes", "no")}


def test_a_switch_that_stays_as_it_was_leaves_no_entry(room):
    actor, ada = room.organizer.user, room.student("ada")
    entries = audit.trail(room.course).count()
    courses.set_joining(actor=actor, course=room.course, is_open=True)
    people.set_role(actor=actor, person=ada.membership, is_organizer=False)
    assert audit.trail(room.course).count() == entries


def test_changes_in_a_competition_keep_the_old_value(room, clock):
    clock("2030-01-01T09:00+00:00")
    competition = room.open(rules={"closes": "2030-01-02T12:00"})
    actor, ada = room.organizer.user, room.student("ada")
    own = {"actor": actor, "competition": competition}
    with timezone.override(UTC):
        for day in (3, 4):
            deadlines.extend(
                **own, student=ada.membership, until=datetime(2030, 1, day, tzinfo=UTC)
            )
        third, fourth = "Thu 3 Jan 2030, 00:00 UTC", "Fri 4 Jan 2030, 00:00 UTC"
        assert last_changes(competition) == {"Extension": (third, fourth)}
        deadlines.end_extension(**own, student=ada.membership)
        assert last_changes(competition) == {"Extension": (fourth, "Tue 1 Jan 2030, 09:00 UTC")}

    sent = ada.submit(line_predictions(ada.download("test.csv")))
    stale = Submission.objects.get(pk=sent["id"])
    exclude(actor=actor, upload=Submission.objects.get(pk=sent["id"]), reason="Copied")
    exclude(actor=actor, upload=stale, reason="")
    assert last_changes(competition) == {"Reason": ("Copied", "")}

    for audience in ("after_reveal", "class"):
        attach(**own, upload=SimpleUploadedFile("notes.txt", b"Notes"), audience=audience)
    audiences = ("For the class, after the reveal", "For the class")
    assert last_changes(competition) == {"Audience": audiences}
