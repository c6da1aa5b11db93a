"""The guided form, driven by what its own pages would send."""

import tomllib
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
import tomli_w

from competition.core import audit
from competition.courses.actions import create_course
from competition.definition.models import Competition, Table
from scoring.examples import EXAMPLES
from scoring.preview.columns import describe_columns
from scoring.spec import validate_spec
from tests.support.classroom import Classroom, work
from tests.support.html_forms import entries
from tests.support.tables import as_csv, definition, line_table, named

NEW = "/courses/stats/new/"
EDIT, PREVIEW = "/c/line/manage/edit/", "/c/line/manage/preview/"


def upload(room, files):
    sent = [named(name, as_csv(content)) for name, content in files.items()]
    return room.organizer.pages.post(NEW, {"files": sent}, follow=True)


def send(room, page, **changes):
    address = page.request["PATH_INFO"]
    return room.organizer.pages.post(address, entries(page) | changes, follow=True)


def visit(room, address):
    return room.organizer.pages.get(address, follow=True)


def draft(room, table=None, **changes):
    form = upload(room, {"table.csv": line_table() if table is None else table})
    return send(room, form, **{"slug": "line", **changes})


def stored():
    return Competition.objects.get(whole=None)


def leaky_table():
    table = line_table()
    return table.assign(copy=table.y * 3)


def test_the_defaults_leave_out_ids_and_free_text_and_suit_the_outcome(room):
    table = line_table().assign(
        n=range(1, 201),
        customer_id=np.arange(200)[::-1] * 7,
        remark=[f"Remark {n}" for n in range(200)],
        same=1,
        Outcome=["yes", "no"] * 100,
        year=[2020, 2021, 2022, 2023] * 50,
    )
    sent = entries(upload(room, {"t.csv": table.rename(columns={"y": "z"})}))
    assert (sent["data_outcome"], sent["score_metric"]) == (["Outcome"], ["accuracy"])
    assert sent["inputs"] == ["x", "kind", "z", "year"]
    assert "data_date_order" not in sent


def test_a_second_competition_with_the_same_title_gets_its_own_slug(room):
    for _ in range(2):
        draft(room, slug="")
    assert {found.slug for found in Competition.objects.all()} == {"predict-y", "predict-y-2"}
    page = draft(room, slug="predict-y", description="Kept")
    assert "“predict-y-3” is free" in page.text
    assert entries(page)["description"] == ["Kept"]


def test_every_key_of_a_definition_survives_the_form_twice(room):
    table = line_table(300).assign(
        key=[f"k{n}" for n in np.random.default_rng(0).permutation(300)],
        year=[1, 2, 3] * 100,
        site=np.repeat([f"Site, {n}" for n in range(100)], 3),
        day=["01/02/2020", "03/04/2020"] * 150,
        f=lambda rows: 2 * rows.x,
    )
    fields = definition(
        description="Two\n\nparagraphs.\n",
        data={
            "outcome": "y",
            "inputs": ["day", "x"],
            "where": {"year": [1, 2], "kind": ["a", "b"]},
            "groups": ["kind"],
            "train_only": ["site"],
            "id": "key",
            "truth": "f",
            "known_because": {"x": "It is measured first."},
            "date_order": "day_first",
            "credit": "Simulated",
            "can_be_looked_up": True,
        },
        unit={"name": "site", "column": "site"},
        score={"metric": "mae"},
        split={"kind": "stratified", "column": "kind", "hidden": 1 / 3, "public": 0.57, "seed": 0},
        rules={"opens": "2040-01-01T09:00:30+02:00", "closes": "2040-02-01", "team_size": 2},
        references=[{"name": "Near", "model": "knn", "k": 3, "inputs": ["x"]}],
        extra_tests=[{"name": "later", "where": {"year": 3, "site": ["Site, 1", "Site, 2"]}}],
    )
    form = upload(room, {"competition.toml": tomli_w.dumps(fields).encode(), "t.csv": table})
    send(room, form)
    solution = stored().solution_id
    assert "The split is the same" in send(room, visit(room, EDIT)).text
    exported = tomllib.loads(visit(room, "/c/line/manage/competition.toml").getvalue().decode())
    assert (stored().solution_id, stored().seed) == (solution, 0)
    del fields["split"]["seed"]
    assert validate_spec(exported) == validate_spec(fields)


def test_filters_references_and_extra_tests_can_be_typed(room):
    draft(
        room,
        line_table().assign(year=[1, 2] * 100),
        where_column=["year", "kind"],
        where_wanted=["1", "a, b"],
        test_name=["next"],
        test_column=["year"],
        test_wanted=["2"],
        reference_set="own",
        reference_name=["Curve", ""],
        reference_model=["polynomial", ""],
        reference_setting=["2", ""],
        reference_inputs=["x", ""],
        split_hidden="20",
        split_column="kind",
        inputs=["x", "y"],
        why_x="Measured first.",
        why_kind="Not an input.",
    )
    spec = stored().solution.spec
    assert spec.data.where == {"year": 1, "kind": ["a", "b"]}
    assert (spec.data.inputs, spec.data.known_because) == (["x"], {"x": "Measured first."})
    assert [(test.name, test.where) for test in spec.extra_tests] == [("next", {"year": 2})]
    assert [(r.name, r.degree, r.inputs) for r in spec.references] == [("Curve", 2, ["x"])]
    assert (spec.split.hidden, spec.split.column) == (20, None)


def test_a_column_of_true_and_false_can_filter_the_rows(room):
    table = line_table().assign(adult=[True, False] * 100)
    draft(room, table, where_column="adult", where_wanted="TRUE", inputs=["x"])
    assert stored().solution.facts.sizes.training.rows == 70


def test_a_header_with_a_line_break_can_be_chosen(room):
    table = line_table().rename(columns={"x": "length\n(cm)", "y": "mass\n(g)"})
    draft(room, table, data_outcome="mass\r\n(g)")
    data = stored().solution.spec.data
    assert (data.outcome, data.inputs) == ("mass\n(g)", ["length\n(cm)", "kind"])


def test_the_schedule_is_typed_in_the_courses_time_zone(transactional_db):
    room = Classroom(time_zone="America/New_York")
    assert "ambiguous" in draft(room, rules_closes="2040-03-11T02:30").text
    draft(room, rules_closes="2040-01-10T18:00")
    assert stored().deadline == datetime(2040, 1, 10, 23, tzinfo=UTC)
    assert entries(visit(room, EDIT))["rules_closes"] == ["2040-01-10T18:00"]


def test_the_order_of_day_and_month_is_asked_only_for_dates_that_need_it(room):
    table = line_table().assign(day=["01/02/2020", "03/04/2020"] * 100)
    page = draft(room, table)
    assert "Say how “day” writes its dates" in page.text
    send(room, page, data_date_order="month_first")
    assert set(room.organizer.download("train.csv").day) == {"2020-01-02", "2020-03-04"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"split_hidden": "lots"}, "Write a plain number"),
        ({"split_hidden": "120%"}, "This must be a whole number"),
        ({"split_public": "nan"}, "This must be a finite"),
        ({"split_kind": "time"}, "needs “By the column”"),
        ({"where_column": "kind"}, "Say which value of “kind”"),
        ({"slug": "no spaces"}, "This can hold only"),
        (
            {"reference_set": "own", "reference_name": "N", "reference_model": "knn"},
            "needs a value for k",
        ),
    ],
)
def test_a_bad_answer_is_named_and_the_others_are_kept(room, changes, message):
    page = draft(room, title="Mine", groups=["kind"], **changes)
    assert message in page.text
    assert (entries(page)["title"], entries(page)["groups"]) == (["Mine"], ["kind"])
    assert not Competition.objects.exists()


def test_a_split_that_cannot_be_made_leads_back_to_what_was_entered(room):
    draft(room)
    page = send(room, visit(room, EDIT), split_hidden="5000", title="Renamed")
    assert "leaves none for training" in page.text
    form = visit(room, EDIT)
    assert (entries(form)["split_hidden"], entries(form)["title"]) == (["5000"], ["Renamed"])
    assert "50 rows" in send(room, form, split_hidden="50").text
    assert stored().title == "Renamed"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"t.csv": b"%PDF-1.7"}, "t.csv: The file is a PDF"),
        ({"a.csv": b"x\n1", "b.csv": b"x\n1"}, "Choose one table"),
        ({"c.toml": b"colour = 1", "t.csv": b"x\n1"}, "colour is not a key"),
        (
            {
                "c.toml": tomli_w.dumps(definition()).encode(),
                "t.csv": line_table().rename(columns={"kind": "kinds"}),
            },
            "data.groups names “kind”, which is not a column",
        ),
    ],
)
def test_a_bad_upload_is_explained(room, files, message):
    assert message in upload(room, files).text


def test_a_kaggle_style_set_keeps_its_ids_and_its_split(room):
    table = line_table().assign(Id=[f"{n:04}" for n in range(200)])
    hidden = table[140:].assign(Usage=["Public", "Private", "Private"] * 20)
    files = {
        "test.csv": hidden[["Id", "x"]],
        "sample_submission.csv": hidden[["Id", "y"]],
        "test_solution.csv": hidden[["Id", "y", "Usage"]],
        "train.csv": table[:140][["Id", "x", "y"]],
    }
    send(room, upload(room, files), slug="line")
    solution = room.organizer.get("/competitions/line/files/solution.csv").getvalue().decode()
    got = {line.split(",")[0]: line.split(",")[2] for line in solution.splitlines()[1:]}
    assert got == dict(zip(hidden.Id, hidden.Usage, strict=True))


def test_opening_is_refused_until_a_leak_is_accepted_and_that_is_recorded(room):
    page = draft(room, leaky_table())
    assert "fix or accept 1 leak" in send(room, page).text
    assert stored().state == "draft"
    send(room, page, accept="0")
    assert stored().state == "open"
    [accepted] = audit.trail(stored()).filter(text__startswith="Accepted a leak")
    assert "copy" in accepted.text


def test_a_fix_removes_its_leak_and_the_page_from_before_it_cannot_open(room):
    before = draft(room, leaky_table())
    after = send(room, before, fix="0")
    assert (stored().spec.data.inputs, stored().solution.leaks) == (["x", "kind"], [])
    assert "have changed since that page" in send(room, before, accept="0").text
    send(room, after)
    assert stored().state == "open"


def test_a_new_split_of_an_open_competition_waits_to_be_opened(room):
    room.open(leaky_table())
    send(room, visit(room, EDIT), rules_daily_limit="9")
    assert (stored().state, stored().rules.daily_limit) == ("open", 9)
    assert "1 leak to fix or accept" in send(room, visit(room, EDIT), inputs=["x", "copy"]).text
    assert stored().state == "draft"


def test_a_large_table_shows_progress_and_cannot_open_meanwhile(room):
    page = upload(room, {"t.csv": line_table(12_000)})
    assert "<progress" in page.text
    work()
    form = visit(room, page.request["PATH_INFO"])
    assert "<progress" in send(room, form, slug="line", reference_set="none").text
    work()
    shown = visit(room, PREVIEW)
    page = send(room, visit(room, EDIT), slug="moved", split_hidden="100")
    assert "<progress" in page.text
    assert "being prepared" in send(room, page, **entries(shown)).text
    work()
    assert "100 rows" in visit(room, "/c/moved/manage/preview/").text


def test_five_hundred_columns_go_through(room):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 500)).round(2)).add_prefix("v")
    draft(room, wide.rename(columns={"v499": "y"}), reference_set="none")
    assert len(stored().solution.spec.data.inputs) == 499


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_takes_one_click_and_survives_the_form(room, name):
    room.organizer.pages.post(NEW, {"example": name})
    work()
    before = stored()
    assert "gaps under about" in visit(room, f"/c/{name}/manage/").text
    send(room, visit(room, f"/c/{name}/manage/edit/"))
    assert (stored().definition, stored().solution_id) == (before.definition, before.solution_id)


def test_a_table_is_reached_only_through_its_own_course(room):
    upload(room, {"t.csv": line_table()})
    create_course(actor=room.organizer.user, slug="other", name="Other")
    assert visit(room, f"/courses/other/new/{Table.objects.get().pk}/").status_code == 404


def test_examples_of_a_column_are_short():
    [column] = describe_columns(pd.DataFrame({"x": [1 / 3, 1234567.891, 2.0]}))
    assert column.examples == ["0.33333", "1234568", "2"]


def test_a_panel_split_by_row_is_fixed_by_naming_its_unit(room):
    page = draft(room, EXAMPLES["gapminder"].table(None), data_outcome="lifeExp", inputs=["lgdp"])
    assert "Keep each “country” on one side" in page.text
    send(room, page, fix="0")
    assert (stored().spec.unit.column, stored().solution.leaks) == ("country", [])


def test_a_split_that_could_not_be_made_can_be_given_up(room):
    draft(room)
    send(room, send(room, visit(room, EDIT), split_hidden="5000"), discard="")
    assert entries(visit(room, EDIT))["split_hidden"] == ["30%"]
