"""Changing a competition through the API."""

from functools import partial

import pytest

from competition.core import audit
from competition.core.errors import Conflict
from competition.courses.actions.courses import edit_course
from competition.definition.actions import create_competition
from competition.definition.editing import redefine, version_of
from competition.definition.models import Competition, Table
from competition.organize.running.rescoring import start_rescore
from scoring.spec import validate_spec
from tests.support.classroom import Classroom, work
from tests.support.tables import competition_files, definition, line_predictions, line_table

PAST, LATER = "2020-01-01T12:00:00", "2040-01-01T12:00:00"


def stored():
    return Competition.objects.get()


def test_a_change_from_a_stale_read_is_refused(room):
    room.open()
    etag = room.organizer.get("/competitions/line")["ETag"]
    saved = room.organizer.redefine(definition(title="First"), if_match=f"W/{etag}")
    assert (saved.status_code, saved.json()["state"]) == (200, "open")
    assert saved["ETag"] == room.organizer.get("/competitions/line")["ETag"] != etag
    assert room.organizer.redefine(definition(title="Second"), if_match=etag).status_code == 412
    assert stored().title == "First"


def test_the_audit_trail_keeps_old_and_new_values(room):
    room.open()
    room.organizer.redefine(definition(rules={"daily_limit": 3}, split={"hidden": 50}))
    lines = [line for entry in audit.trail(stored()) for line in entry.in_full.splitlines()]
    assert {"Submissions a day: “0” to “3”", "How many: “80” to “50”"} <= set(lines)
    assert "State: “open” to “draft”" in lines


@pytest.mark.parametrize(
    ("sections", "status"),
    [
        ({"split": {"hidden": 5000}}, 400),
        ({"rules": {"reveals": PAST}}, 422),
        ({"course": "other"}, 409),
    ],
)
def test_a_refused_change_changes_nothing(room, sections, status):
    before = room.open()
    assert room.organizer.redefine(definition(title="New", **sections)).status_code == status
    after = stored()
    assert (after.state, after.definition) == ("open", before.definition)
    assert after.solution_id == before.solution_id


@pytest.mark.parametrize(
    "sections",
    [
        {"score": {"metric": "mae"}},
        {"split": {"hidden": 80, "seed": 8}},
        {"rules": {"feedback": "blind"}},
    ],
)
def test_the_first_submission_fixes_the_four_parts_and_the_feedback(room, sections):
    room.open()
    ada = room.student("ada")
    ada.submit(line_predictions(ada.download("test.csv")))
    assert room.organizer.redefine(definition(**sections)).status_code == 409


def test_no_competition_is_made_with_a_reveal_in_the_past(room):
    files = competition_files(line_table(), definition(rules={"reveals": PAST}))
    assert room.organizer.post("/competitions", files).status_code == 422
    assert not Competition.objects.exists() and not Table.objects.exists()


def test_a_draft_whose_reveal_has_passed_does_not_open(room, clock):
    room.open(rules={"reveals": LATER})
    Competition.objects.update(published=False)
    clock("2040-01-02T00:00+00:00")
    refused = room.organizer.post("/competitions/line/open", {}, content_type="application/json")
    assert (refused.status_code, stored().state) == (409, "draft")


def test_a_new_time_zone_cannot_move_a_reveal_into_the_past(room, clock):
    room.open(rules={"reveals": LATER})
    clock("2040-01-01T09:00+00:00")
    edit = partial(edit_course, actor=room.organizer.user, course=room.course, name="Statistics")
    with pytest.raises(Conflict, match="would be in the past"):
        edit(time_zone="Asia/Tokyo")
    edit(time_zone="Europe/Paris")
    assert stored().reveals.isoformat() == "2040-01-01T12:00:00+01:00"


def test_after_the_reveal_the_wording_changes_and_the_schedule_does_not(room, clock):
    room.open(rules={"reveals": LATER})
    clock("2040-01-02T00:00+00:00")
    room.organizer.post("/competitions/line/reveal")
    renamed = room.organizer.redefine(definition(title="New", rules={"reveals": LATER}))
    assert renamed.json()["state"] == "revealed"
    assert room.organizer.redefine(definition(rules={"reveals": "2041-01-01"})).status_code == 409


def test_only_a_new_closing_time_undoes_a_closing_by_hand(room):
    room.open(rules={"closes": LATER})
    room.organizer.post("/competitions/line/close")
    states = [
        room.organizer.redefine(definition(title="New", rules=rules)).json()["state"]
        for rules in ({"closes": LATER}, {}, {"closes": "2041-01-01"})
    ]
    assert states == ["closed", "closed", "open"]


def test_only_an_organizer_changes_or_deletes_and_deleting_takes_the_slug(room):
    room.open()
    ada, path = room.student("ada"), "/api/v1/competitions/line"
    assert ada.redefine(definition(title="Mine")).status_code == 403
    assert ada.api.delete(f"{path}?confirm=line").status_code == 403
    assert room.organizer.api.delete(path).status_code == 400
    assert room.organizer.api.delete(f"{path}?confirm=line").status_code == 204
    assert not Competition.objects.exists()


def test_the_audit_trail_writes_times_as_pages_do(transactional_db):
    room = Classroom(time_zone="Europe/Berlin")
    room.open(rules={"closes": "2040-01-01"})
    room.organizer.redefine(definition(rules={"closes": "2040-07-01T10:00:00Z"}))
    [change] = audit.trail(stored()).first().changes
    assert change["old"] == "Sun 1 Jan 2040, 23:59 CET"
    assert change["new"] == "Sun 1 Jul 2040, 12:00 CEST"


def test_the_etag_cannot_be_computed_from_a_guess_at_the_seed(room, settings):
    competition = room.open()
    etag = room.student("ada").get("/competitions/line")["ETag"]
    assert version_of(competition) == etag
    settings.SECRET_KEY = "a student's own installation"
    assert version_of(competition) != etag


def correct_a_row(room):
    outcomes = {room.organizer.download("train.csv").id[0]: 123.5}
    path = "/competitions/line/rescore"
    return room.organizer.post(path, {"outcomes": outcomes}, content_type="application/json")


@pytest.mark.parametrize(
    "change", [{"data": {"outcome": "x", "inputs": ["y"]}}, {"reading": {"header": 1}}]
)
def test_a_change_that_would_lose_corrections_is_refused(room, change):
    room.open()
    correct_a_row(room)
    refused = room.organizer.redefine(definition(**change))
    assert refused.status_code == 409
    assert "would lose the corrected outcomes" in refused.json()["detail"]
    room.organizer.redefine(definition(split={"hidden": 70}))
    assert 123.5 in set(room.organizer.download("train.csv").y)


def test_corrections_outlast_a_first_split_that_could_not_be_made(room):
    table, user = room.open().table, room.organizer.user
    spec = validate_spec(definition("copy", split={"hidden": 5000}))
    create_competition(actor=user, table=table, spec=spec, corrections={"3": "123.5"})
    work()
    assert room.organizer.redefine(definition("copy"), "copy").status_code == 200
    files = (room.organizer.download(name, "copy") for name in ("train.csv", "solution.csv"))
    assert any(123.5 in set(file.y) for file in files)


def test_a_rescore_and_a_new_split_wait_for_each_other(room, monkeypatch):
    asked = {"actor": room.organizer.user, "competition": room.open()}
    rescore = partial(start_rescore, **asked, score={"metric": "mae"}, outcomes={})

    def split(hidden):
        redefine(**asked, spec=validate_spec(definition(split={"hidden": hidden})))

    monkeypatch.setattr(Table, "is_small", False)
    split(70)
    with pytest.raises(Conflict, match="being prepared"):
        rescore()
    work()
    rescore()
    with pytest.raises(Conflict, match="undo the rescore"):
        split(60)
    work()
    assert (stored().spec.split.hidden, stored().metric.name) == (70, "mae")
