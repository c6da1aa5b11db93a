import tomllib
from datetime import datetime, timedelta

import pytest

from competition.core.errors import Conflict
from competition.courses.models import Course
from competition.definition import actions, editing, states
from competition.definition.models import Competition, Table
from scoring.spec import validate_spec
from tests.support.classroom import Classroom, work
from tests.support.tables import competition_files, definition, line_predictions, line_table


def create(room, table=None, **sections):
    files = competition_files(line_table() if table is None else table, definition(**sections))
    return room.organizer.post("/competitions", files)


def test_students_get_the_training_rows_and_only_the_inputs_of_the_rest(room):
    room.open()
    ada = room.student("ada")
    train, test = ada.download("train.csv"), ada.download("test.csv")
    assert (list(train.columns), list(test.columns)) == (["id", "x", "y"], ["id", "x"])
    assert sorted([*train.x, *test.x]) == sorted(line_table().x)
    assert ada.get("/competitions/line/files/solution.csv").status_code == 403
    usage = room.organizer.download("solution.csv").Usage
    assert usage.value_counts().to_dict() == {"Public": 40, "Private": 40}


def test_the_seed_is_for_organizers_and_no_export_has_it(room):
    room.open()
    assert room.organizer.get("/competitions/line").json()["split"]["seed"] == 7
    seen = room.student("ada").get("/competitions/line").json()
    assert "seed" not in seen["split"]
    assert [part["headline"] for part in seen["parts"]] == [
        "One row",
        "Predict y",
        "MSE",
        "80 rows",
    ]
    exported = tomllib.loads(
        room.organizer.get("/competitions/line/competition.toml").getvalue().decode()
    )
    assert "seed" not in exported["split"]
    assert validate_spec(exported) == Competition.objects.get().spec


@pytest.mark.parametrize(
    ("sections", "named"),
    [
        ({"data": {"outcome": "weight", "inputs": ["x"]}}, "weight"),
        ({"rules": {"dayly_limit": 3}}, "dayly_limit"),
        ({"split": {"hidden": 500}}, "hidden"),
        ({"rules": {"opens": "2030-01-02T00:00Z", "closes": "2030-01-01T09:00"}}, "rules.closes"),
    ],
)
def test_a_bad_definition_is_named_and_leaves_nothing_behind(room, sections, named):
    response = create(room, **sections)
    assert response.status_code == 400
    assert named in response.json()["detail"]
    assert not Competition.objects.exists() and not Table.objects.exists()


def test_a_slug_is_taken_once(room):
    room.open()
    assert create(room).status_code == 409
    assert Table.objects.count() == 1


def test_a_leak_comes_back_as_a_warning(room):
    table = line_table().assign(copy=lambda rows: rows.y * 3)
    warnings = create(room, table, data={"outcome": "y", "inputs": ["x", "copy"]}).json()[
        "warnings"
    ]
    assert "copy" in warnings[0]


def test_a_fresh_split_of_an_earlier_competition_warns_of_outcomes_given_out(room):
    room.open()
    assert create(room, slug="same").json()["warnings"] == []
    warnings = create(room, slug="fresh", split={"hidden": 80, "seed": 8}).json()["warnings"]
    assert ["A noisy line" in warning for warning in warnings] == [True, True]


def test_the_schedule_runs_in_the_course_time_zone(room, clock):
    room.course.time_zone = "America/New_York"
    room.course.save()
    clock("2030-03-01T00:00+00:00")
    room.open(rules={"opens": "2030-03-02T09:00", "closes": "2030-03-03"})
    ada = room.student("ada")
    seen = {}
    for moment in ("03-02T13:59", "03-02T14:00", "03-04T04:59", "03-04T05:00"):
        clock(f"2030-{moment}+00:00")
        train = ada.get("/competitions/line/files/train.csv")
        seen[moment] = (ada.get("/competitions/line").json()["state"], train.status_code)
    assert list(seen.values()) == [
        ("scheduled", 403),
        ("open", 200),
        ("open", 200),
        ("closed", 200),
    ]


@pytest.mark.parametrize(
    ("zone", "day", "next_day_starts"),
    [
        ("America/Santiago", "2027-04-03", "2027-04-04T04:00Z"),  # its last hour comes twice
        ("America/Santiago", "2027-09-04", "2027-09-05T04:00Z"),  # no midnight follows
        ("America/Nuuk", "2027-03-27", "2027-03-28T01:00Z"),  # it has no last hour
        ("America/Havana", "2027-11-06", "2027-11-07T04:00Z"),  # two midnights follow
    ],
)
def test_a_closing_day_ends_where_the_next_starts(zone, day, next_day_starts):
    competition = Competition(
        course=Course(time_zone=zone), definition=definition(rules={"closes": day})
    )
    left = datetime.fromisoformat(next_day_starts) - competition.deadline
    assert left == timedelta(microseconds=1)


def test_a_course_with_capitals_in_its_slug_can_have_a_competition(transactional_db):
    assert Classroom("STAT200").open().course.slug == "STAT200"


def test_a_closed_competition_reopens_and_a_revealed_one_does_not(room, clock):
    clock("2030-03-01T00:00+00:00")
    room.open(rules={"closes": "2030-03-02"})
    clock("2030-03-05T00:00+00:00")
    steps = ["reopen", "close", "reopen", "reveal"]
    seen = [room.organizer.post(f"/competitions/line/{step}").json()["state"] for step in steps]
    assert seen == ["open", "closed", "open", "revealed"]
    assert room.organizer.post("/competitions/line/reopen").status_code == 409


def test_the_split_changes_until_a_student_submits_and_wording_always(room):
    competition, ada = room.open(), room.student("ada")

    def redefine(**sections):
        spec = validate_spec(definition(**sections))
        editing.redefine(actor=room.organizer.user, competition=competition, spec=spec)
        work()

    room.organizer.submit(line_predictions(ada.download("test.csv")))
    redefine(split={"hidden": 50})
    states.open_draft(actor=room.organizer.user, competition=competition, accept=["0"])
    assert ada.submit(line_predictions(ada.download("test.csv")))["public"]["n"] == 25
    with pytest.raises(Conflict, match="split.hidden can't change"):
        redefine(split={"hidden": 60})
    redefine(split={"hidden": 50}, title="Renamed")
    assert ada.get("/competitions/line").json()["title"] == "Renamed"
    assert ada.board()["total"] == 3


def test_an_organizer_who_previews_sees_what_a_student_sees(room):
    room.open()
    pages = room.organizer.pages
    assert b"solution.csv" in pages.get("/c/line/").content
    pages.post("/c/line/as-student/")
    assert b"solution.csv" not in pages.get("/c/line/").content
    assert pages.get("/c/line/leaderboard/?board=final").status_code == 403
    pages.post("/c/line/as-student/", {"stop": ""})
    assert pages.get("/c/line/leaderboard/?board=final").status_code == 200


def test_a_table_that_nothing_uses_goes_after_thirty_days(room, clock):
    def upload(name, day):
        clock(f"2030-{day}T12:00+00:00")
        actions.add_table(course=room.course, name=name, content=b"x,y", size=3)

    upload("old", "01-01")
    room.open()
    upload("recent", "01-20")
    upload("new", "02-05")
    assert set(Table.objects.values_list("name", flat=True)) == {"table.csv", "recent", "new"}


@pytest.mark.parametrize(
    ("split", "promise"),
    [
        ({"hidden": 10}, " The rows of one are never separated."),
        ({"kind": "column", "column": "part"}, ""),
    ],
)
def test_a_unit_is_named_after_its_column_and_called_whole_only_where_it_is(room, split, promise):
    table = line_table().assign(
        clinic=[row // 10 for row in range(200)], part=["Train"] * 100 + ["Public", "Private"] * 50
    )
    room.open(table, unit={"column": "clinic"}, split=split)
    unit = room.organizer.get("/competitions/line").json()["parts"][0]
    assert unit["headline"] == "One clinic"
    assert unit["detail"] == f"You get 100 rows from 10 clinics to train on.{promise}"
