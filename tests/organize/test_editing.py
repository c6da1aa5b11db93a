"""The form, the second time round: from a stale tab, after Back, with a typo."""

import pytest

from competition.definition.models import Competition, Table
from competition.organize.creating.wording import in_form_words
from tests.organize.test_creating import EDIT, send, stored, upload, visit
from tests.rounds.test_rounds import SALES, sales
from tests.support.classroom import Classroom
from tests.support.html_forms import entries
from tests.support.tables import definition, line_predictions, line_table


def test_a_stale_form_saves_nothing_and_comes_back_with_both_sets_of_changes(room):
    room.open(rules={"reveals": "2040-01-01T12:00"})
    stale = visit(room, EDIT)
    send(room, visit(room, EDIT), rules_reveals="2040-02-01T12:00", rules_daily_limit="9")
    page = send(room, stale, title="Renamed")
    assert "“Submissions a day”, “Reveal” changed" in page.text
    assert stored().title == "A noisy line"
    assert "Saved" in send(room, page).text
    assert (stored().title, stored().rules.daily_limit, stored().reveals.month) == ("Renamed", 9, 2)


def test_a_form_from_before_the_first_submission_says_what_cannot_be_saved(room):
    before, ada = room.open(), room.student("ada")
    stale = visit(room, EDIT)
    ada.submit(line_predictions(ada.download("test.csv")))
    page = send(room, stale, title="New", why_x="Known.", split_hidden="10", rules_feedback="blind")
    assert "“How many”, “Feedback” can&#x27;t change" in page.text
    assert stored().definition == before.definition
    assert "data_outcome" not in entries(page)
    send(room, page)
    after = stored()
    assert (after.title, after.spec.data.known_because) == ("New", {"x": "Known."})
    assert (after.solution_id, after.rules.feedback) == (before.solution_id, "score")


def test_a_reveal_in_the_past_is_refused_beside_its_field(room):
    room.open()
    page = send(room, visit(room, EDIT), rules_reveals="2020-01-01T12:00")
    assert "Reveal</a>: This is in the past" in page.text
    assert stored().reveals is None


def test_a_later_closing_time_opens_it_again_and_says_so(room):
    room.open()
    room.organizer.post("/competitions/line/close")
    page = send(room, visit(room, EDIT), rules_closes="2040-01-01T12:00")
    assert "The competition is now open, until" in page.text
    assert stored().state == "open"


def test_a_typo_in_the_split_leaves_it_open_with_the_new_wording(room):
    before = room.open()
    page = send(room, visit(room, EDIT), split_hidden="5000", title="Renamed")
    assert "“How many” = 5000 leaves none for training" in page.text
    send(room, page, discard="")
    after = stored()
    assert (after.state, after.title, after.solution_id) == ("open", "Renamed", before.solution_id)


def test_a_day_whose_last_hour_comes_twice_survives_the_form(transactional_db):
    room = Classroom(time_zone="America/Santiago")
    before = room.open(rules={"closes": "2027-04-03"})
    send(room, visit(room, EDIT), title="Renamed")
    assert (stored().title, stored().rules.closes) == ("Renamed", before.rules.closes)


def test_going_back_from_the_preview_changes_the_same_draft(room):
    form = upload(room, {"t.csv": line_table()})
    address = form.request["PATH_INFO"]
    other_tab = visit(room, address)
    send(room, form, slug="line")
    send(room, form, slug="line", split_hidden="50")
    assert stored().solution.spec.split.hidden == 50
    assert visit(room, address).request["PATH_INFO"] == EDIT
    send(room, other_tab)
    send(room, visit(room, f"{address}?another"))
    assert (Competition.objects.count(), Table.objects.count()) == (3, 1)


def test_a_warning_stops_nothing_and_its_fix_leaves_the_rows_out(room):
    table = line_table()
    table.loc[:9, "y"] = -999
    assert room.open(table).state == "open"
    assert "is -999 in 10 rows" in room.organizer.redefine(definition()).json()["warnings"][0]
    page = visit(room, "/c/line/manage/preview/")
    assert 'name="fix" value="0">Read -999 as missing' in page.text
    assert "for want of an outcome: 10 rows" in send(room, page, fix="0").text


def clone_afresh(room):
    fields = {"course": "stats", "slug": "copy", "fresh_split": "on"}
    return room.organizer.pages.post("/c/line/manage/clone/", fields)


def test_a_fresh_split_of_a_given_division_deals_parts_of_the_same_sizes(room):
    parts = ["Train"] * 120 + ["Public"] * 15 + ["Private"] * 45 + ["Ignored"] * 20
    table = line_table().assign(part=parts)
    room.open(table, split={"kind": "column", "column": "part"})
    clone_afresh(room)
    usage = room.organizer.download("solution.csv", "copy").Usage
    assert usage.value_counts().to_dict() == {"Public": 15, "Private": 45}
    train, test = (set(room.organizer.download(n, "copy").x) for n in ("train.csv", "test.csv"))
    assert train | test == set(table.x[:180])
    assert test & set(table.x[:120])


def test_a_split_by_time_cannot_be_drawn_afresh(room):
    room.open(line_table().assign(day=range(200)), split={"kind": "time", "column": "day"})
    assert "latest rows" in clone_afresh(room).text
    assert Competition.objects.count() == 1


def test_a_second_rescore_keeps_the_notice_of_the_first(room):
    room.open()
    ada = room.student("ada")
    for body in ({"outcomes": {ada.download("train.csv").id[0]: 1.5}}, {"metric": "mae"}):
        room.organizer.post("/competitions/line/rescore", body, content_type="application/json")
    overview = ada.pages.get("/c/line/").text
    assert "Download train.csv again" in overview and "from MSE to MAE" in overview


@pytest.mark.parametrize(
    ("message", "worded"),
    [
        (
            'Raise split.hidden, or set split.kind to "stratified".',
            "Raise “How many”, or set “Hide units” to “At random, in proportion to a column”.",
        ),
        ("Set score.metric to mse or r2.", "Set “Score” to MSE or R²."),
        ("data.id “data.id” is empty.", "“Ids” “data.id” is empty."),
        ("references[2].k must be 1.", "In “Reference models”, number 2: k must be 1."),
    ],
)
def test_messages_are_put_in_the_forms_words(message, worded):
    assert in_form_words(message) == worded


def test_a_round_s_form_says_where_its_split_is_set_and_claims_no_submission(room):
    room.open(sales(), **SALES)
    page = visit(room, "/c/line-a/manage/edit/").text
    assert "has submitted" not in page
    assert f'are set in <a href="{EDIT}">' in page
