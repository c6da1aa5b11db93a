"""What was handed out counts as a leak for as long as anyone could have it."""

import pytest

from competition.courses.actions import create_course
from competition.definition.models import Competition
from tests.support.classroom import Classroom, work
from tests.support.html_forms import entries
from tests.support.tables import competition_files, definition, line_table

LEAKY = {"outcome": "y", "inputs": ["x", "copy"]}
SHARING = {"share_solution": True}


def create(room, slug, table=None, **sections):
    fields = definition(slug, room.course.slug, **sections)
    files = competition_files(line_table() if table is None else table, fields)
    return room.organizer.post("/competitions", files).json()


def open_draft(room, slug, *accept):
    path = f"/competitions/{slug}/open"
    return room.organizer.post(path, {"accept": accept}, content_type="application/json")


def leaky_table():
    return line_table().assign(copy=lambda rows: rows.y * 3)


def test_a_leak_leaves_a_draft_until_it_is_accepted(room):
    made = create(room, "line", leaky_table(), data=LEAKY)
    assert (made["state"], made["leaks"]) == ("draft", ["input_gives_outcome"])
    assert room.student("ada").get("/competitions/line/files/test.csv").status_code == 404
    for refused in (
        open_draft(room, "line", "duplicate_rows"),
        room.organizer.post("/competitions/line/open", "", content_type="application/json"),
    ):
        assert refused.status_code == 409
        assert "input_gives_outcome" in refused.json()["detail"]
    assert open_draft(room, "line", "input_gives_outcome").json()["state"] == "open"


def test_a_new_split_is_checked_against_every_train_file_that_was_downloaded(room):
    room.open()
    ada, seen = room.student("ada"), set()
    assert room.organizer.redefine(definition(split={"hidden": 42})).json()["state"] == "open"
    for split in ({"hidden": 60}, {"hidden": 60, "seed": 8}):
        seen |= set(ada.download("train.csv").x)
        answer = room.organizer.redefine(definition(split=split)).json()
        count = room.organizer.download("test.csv").x.isin(seen).sum()
        assert (answer["state"], answer["leaks"]) == ("draft", ["already_given_out"])
        assert f"the outcomes of {count} of these 60" in answer["warnings"][0]
        open_draft(room, "line", "already_given_out")
    assert "Download the files again" in ada.pages.get("/c/line/").text


def test_an_input_that_was_downloaded_leaks_after_it_is_dropped(room):
    room.open(leaky_table(), data=LEAKY)
    room.student("ada").download("test.csv")
    [warning] = room.organizer.redefine(definition()).json()["warnings"]
    assert "gave out “copy” for 80 of these 80" in warning


def test_looking_at_a_drafts_files_hands_nothing_out(room):
    create(room, "line", leaky_table(), data=LEAKY)
    room.organizer.download("test.csv")
    answer = room.organizer.redefine(definition()).json()
    assert (answer["state"], answer["leaks"]) == ("draft", [])


@pytest.mark.parametrize(("name", "seed"), [("train.csv", 8), ("solution.csv", 7)])
def test_a_deleted_competition_is_remembered_in_its_organizers_next_course(room, name, seed):
    room.open(rules=SHARING)
    room.organizer.post("/competitions/line/reveal")
    room.student("ada").download(name)
    assert room.organizer.api.delete("/api/v1/competitions/line?confirm=line").status_code == 204
    split, stranger = {"hidden": 80, "seed": seed}, Classroom("strangers")
    assert create(stranger, "theirs", split=split)["leaks"] == []
    room.course = create_course(actor=room.organizer.user, slug="next", name="Next term")
    assert "“A noisy line” already gave out" in create(room, "line", split=split)["warnings"][0]


def test_an_organizers_own_copy_of_the_solution_is_no_handout(room):
    room.open()
    room.organizer.download("solution.csv")
    assert create(room, "same")["state"] == "open"


def test_what_is_handed_out_after_the_preview_stops_the_opening(room):
    room.open()
    pages = room.organizer.pages
    pages.post("/c/line/manage/clone/", {"course": "stats", "slug": "copy"})
    preview = pages.get("/c/copy/manage/preview/")
    assert "found no leak" in preview.text
    room.organizer.redefine(definition(rules=SHARING))
    assert pages.post("/c/copy/manage/preview/", entries(preview)).status_code == 409
    assert open_draft(room, "copy").status_code == 409
    assert "80 of these 80" in pages.get("/c/copy/manage/preview/").text


def test_a_competition_does_not_give_away_the_hidden_outcomes_of_a_running_one(room):
    table = line_table().assign(
        first=["Train"] * 100 + ["Public", "Private"] * 50,
        second=["Train"] * 130 + ["Public", "Private"] * 35,
    )
    room.open(table, split={"kind": "column", "column": "first"})
    [warning] = create(room, "second", table, split={"kind": "column", "column": "second"})[
        "warnings"
    ]
    assert warning.startswith("This competition's files would give out 30 of the hidden outcomes")
    room.organizer.post("/competitions/line/reveal")
    assert open_draft(room, "second").status_code == 200
    refused = room.organizer.redefine(
        definition(split={"kind": "column", "column": "first"}, rules=SHARING)
    )
    assert refused.status_code == 409
    assert "would give out 70" in refused.json()["detail"]


def test_a_download_while_a_large_split_is_prepared_is_not_missed(room, monkeypatch):
    competition = room.open()
    form = room.organizer.pages.get("/c/line/manage/edit/")
    monkeypatch.setattr("competition.definition.models.Table.is_small", False)
    room.organizer.pages.post("/c/line/manage/edit/", entries(form) | {"split_hidden": "100"})
    room.student("ada").download("train.csv")
    work()
    monkeypatch.undo()
    assert Competition.objects.get().solution_id != competition.solution_id
    assert open_draft(room, "line").status_code == 409


@pytest.mark.parametrize("sorted_since", [False, True])
def test_an_extra_tests_rows_are_hidden_rows_too(room, sorted_since):
    table = line_table().assign(year=[1] * 150 + [2] * 50)

    def year(number):
        return {"outcome": "y", "inputs": ["x"], "where": {"year": number}}

    room.open(table, data=year(2), split={"hidden": 20})
    later = [{"name": "later", "where": {"year": 2}}]
    table = table.sort_values("x") if sorted_since else table
    [warning] = create(room, "first", table, data=year(1), extra_tests=later)["warnings"]
    assert "outcomes of 30 of the 50 rows of the extra test “later” (60%)." in warning
    open_draft(room, "first", "already_given_out")
    room.organizer.api.delete("/api/v1/competitions/line?confirm=line")
    warnings = create(room, "second", table, data=year(2), split={"hidden": 10})["warnings"]
    assert "would give out 40 of the hidden outcomes" in " ".join(warnings)


def test_an_extra_test_that_is_scored_at_once_gives_its_outcomes_out(room):
    table = line_table().assign(year=[1] * 150 + [2] * 50)
    data = {"outcome": "y", "inputs": ["x"]}
    room.open(table, data=data | {"where": {"year": 2}}, split={"hidden": 20})
    made = create(
        room,
        "own",
        table,
        data=data | {"where": {"year": 1}},
        split={"kind": "per_team"},
        extra_tests=[{"name": "later", "where": {"year": 2}}],
    )
    assert "would give out 20 of the hidden outcomes" in " ".join(made["warnings"])


@pytest.mark.parametrize(("shared", "leaks"), [(True, ["already_given_out"]), (False, [])])
def test_a_debrief_that_plots_outcomes_has_handed_them_out(room, shared, leaks):
    room.open(rules={"share_solution": shared})
    room.organizer.post("/competitions/line/reveal")
    assert room.student("ada").pages.get("/c/line/debrief/").status_code == 200
    room.organizer.api.delete("/api/v1/competitions/line?confirm=line")
    assert create(room, "line")["leaks"] == leaks


def test_the_class_is_told_of_each_new_split_that_follows_an_opening(room, clock):
    room.open()
    ada = room.student("ada")
    ada.download("test.csv")
    for day, hidden in ((1, 70), (2, 60)):
        clock(f"2030-01-0{day}T09:00+00:00")
        room.organizer.redefine(definition(split={"hidden": hidden}))
        assert Competition.objects.get().notice.startswith(
            f"The split changed on {('Tue', 'Wed')[day - 1]} {day} Jan 2030, 09:00 UTC."
        )
