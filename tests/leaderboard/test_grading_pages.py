"""The organizers' editor of grading rules."""

from competition.core.audit import trail
from competition.definition.models import Competition
from tests.support.classroom import work
from tests.support.gradebooks import gradebook, post_rules
from tests.support.html_forms import entries
from tests.support.tables import line_predictions

PAGE = "/c/line/grades/"


def press(room, page, button, value="", **typed):
    fields = entries(page) | {name.replace("_", "-", 1): text for name, text in typed.items()}
    return room.organizer.pages.post(PAGE, fields | {button: value}, follow=True)


def saved():
    return [
        rule.model_dump(exclude_defaults=True) for rule in Competition.objects.get().spec.grading
    ]


def test_rules_are_added_previewed_saved_and_removed(room):
    room.open()
    ada = room.student("ada")
    ada.submit(line_predictions(ada.download("test.csv"), noise=1))
    assert "Grading" not in ada.pages.get("/c/line/").text
    page = room.organizer.pages.get(PAGE)
    page = press(room, page, "add", "reach")
    page = press(room, page, "add", "rank", rule0_target="Training mean", rule0_points="4")
    page = press(room, page, "add", "scale", rule1_through_0="3", rule1_points_0="2.5")
    page = press(room, page, "preview", rule2_start="100", rule2_to="10", rule2_points="1")
    assert "This is a preview" in page.text and "7.5 points</th>" in page.text
    assert "No mark changed" in page.text
    assert saved() == []
    for slip in (
        *({"rule0_points": text} for text in ("-1", "many", "NaN", "1e9", "0.001", "")),
        *({"rule2_to": text} for text in ("0,35", "1e999", "200", "100")),
        {"rule1_points_1": "1"},
        {"rule1_through_1": "9", "rule1_points_1": "3"},
    ):
        refused = press(room, page, "save", **slip).text
        assert "Nothing was saved" in refused and '<p class="problem">Rule' in refused, slip
    page = press(room, page, "save")
    assert saved() == [
        {"kind": "reach", "reference": "Training mean", "points": 4},
        {"kind": "rank", "bands": [{"through": 3, "points": 2.5}]},
        {"kind": "scale", "from": 100, "to": 10, "points": 1, "written_for": "mse"},
    ]
    assert gradebook(room)[0]["Points"] == "7.5"
    assert "2.5 points for ranks 1 to 3" in ada.pages.get("/c/line/grading/").text
    press(room, press(room, page, "remove", "rule1"), "save")
    assert [rule["kind"] for rule in saved()] == ["reach", "scale"]

    # The page from before that removal is stale.
    page = press(room, page, "save", rule0_points="5")
    assert "the rules have changed since" in page.text and len(saved()) == 2
    press(room, page, "save")
    assert [rule.get("points") for rule in saved()] == [5, None, 1]


def test_an_empty_rule_has_each_problem_said_once(room):
    room.open()
    page = press(room, room.organizer.pages.get(PAGE), "add", "reach")
    refused = press(room, page, "save").text
    assert refused.count("This field is required.") == 2
    assert "Rule 1. At least as good as: This" in refused and "Rule 1. Points: This" in refused


def test_saving_changes_nothing_unasked_even_after_a_rescore(room):
    competition = room.open()
    post_rules(
        room,
        [
            {"kind": "reach", "score": 0, "points": 0, "rows": "public", "within_noise": True},
            {"kind": "submitted", "count": 2, "by": "2030-03-01", "points": 0.25},
            {"kind": "rank", "bands": [{"through": n, "points": 9 - n} for n in range(1, 10)]},
        ],
    )
    room.organizer.post(
        "/competitions/line/rescore", {"metric": "mae"}, content_type="application/json"
    )
    work()
    before, rows = saved(), trail(competition).count()
    page = press(room, room.organizer.pages.get(PAGE), "save")
    assert (saved(), trail(competition).count()) == (before, rows)
    assert "There are no points for now" in page.text
    page = press(room, page, "save", rule0_updated="on")
    assert saved()[0]["written_for"] == "mae"
    assert "There are no points for now" not in page.text
    edit = "/c/line/manage/edit/"
    form = entries(room.organizer.pages.get(edit)) | {"title": "Another title"}
    assert room.organizer.pages.post(edit, form).status_code == 302
    assert saved()[1:] == before[1:]
