"""Organizers make working competitions in the browser, from tables of three common shapes."""

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import sign_in
from tests.support.tables import ward_table

pytestmark = pytest.mark.browser


def panel():
    rng, years = np.random.default_rng(0), [1997, 2002, 2007]
    table = pd.DataFrame({"nation": np.repeat([f"Land {n}" for n in range(90)], 3)})
    table["region"] = np.repeat(rng.choice(["north", "south", "east"], 90), 3)
    table["year"], wealth = years * 90, np.repeat(rng.normal(size=90), 3)
    table["lifespan"] = 65 + 5 * wealth + rng.normal(scale=4, size=270)
    return table.assign(income=np.exp(8 + wealth + rng.normal(scale=0.1, size=270)))


def hourly_counts():
    rng, hours = np.random.default_rng(1), pd.date_range("2020-01-01", periods=2400, freq="h")
    table = pd.DataFrame({"record": range(1, 2401), "day": hours.date, "hour": hours.hour})
    table["warmth"] = rng.uniform(size=2400).round(2)
    table["visitors"], table["members"] = rng.poisson(30 + 20 * table.warmth), rng.poisson(40, 2400)
    return table.assign(rides=table.visitors + table.members)


def birds():
    rng = np.random.default_rng(2)
    kind = rng.integers(3, size=240)
    table = pd.DataFrame({"species": np.array(["auk", "gull", "tern"])[kind]})
    table["beak"], table["mass"] = (kind + rng.normal(size=(2, 240))).round(2)
    table["sex"] = np.where(np.arange(240) % 24, rng.choice(["female", "male"], 240), "NA")
    return table.assign(year=rng.choice([2007, 2008], 240))


@pytest.fixture(scope="module")
def student(server):
    [student] = server.add("ada")
    return student


@pytest.fixture
def start(server, browser, student, tmp_path):
    """Signs in a new organizer, who uploads the table to her new course."""

    def upload(course, table, separator=","):
        [organizer] = server.add(f"teacher-{course}", organizer=True)
        organizer.create_course([student], course)
        page = sign_in(browser, organizer.link)
        page.get_by_role("link", name="Upload a table").click()
        table.to_csv(tmp_path / "table.txt", sep=separator, index=False)
        page.set_input_files("[name=files]", tmp_path / "table.txt")
        expect(page.get_by_role("heading", name="What is one unit?")).to_be_visible()
        return page

    return upload


def open_and_submit(page, student, slug):
    """Gives train.csv and test.csv, once the sample submission has been scored."""
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("button", name="Close submissions")).to_be_visible()
    assert page.errors == []
    sample = student.download("sample_submission.csv", slug)
    assert student.submit(sample, slug)["status"] == "scored"
    return student.download("train.csv", slug), student.download("test.csv", slug)


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    return [fault["id"] for fault in found if fault["impact"] in ("serious", "critical")]


def test_a_panel_is_filtered_to_one_year_and_split_by_its_unit(start, student):
    page = start("panel", panel(), "\t")
    page.get_by_label("Rows of one unit share").select_option("nation")
    page.get_by_label("Filter: column").select_option("year")
    page.get_by_label("Filter: values").fill("2007")
    page.get_by_label("Outcome", exact=True).select_option("lifespan")
    page.get_by_label("How many").fill("30")
    page.get_by_role("radio", name="Seminar").check()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Preview the split").click()
    expect(page.get_by_text("With 15 public nations, gaps under")).to_be_visible()
    expect(page.locator("[data-drawn]")).to_have_count(2)
    assert serious_faults(page) == []
    train, test = open_and_submit(page, student, "predict-lifespan")
    assert (len(train), len(test), list(test.columns)) == (60, 30, ["id", "region", "income"])
    rules = student.get("/competitions/predict-lifespan").json()["rules"]
    assert (rules["daily_limit"], rules["share_solution"]) == (0, True)


@pytest.mark.slow
def test_hourly_counts_are_split_by_time_and_lose_the_inputs_that_sum_to_them(start, student):
    page = start("hours", hourly_counts())
    page.get_by_label("Hide units").select_option("time")
    page.get_by_role("button", name="Preview the split").click()
    page.get_by_role("button", name="Leave out").click()
    expect(page.get_by_text("The checks found no leak")).to_be_visible()
    train, test = open_and_submit(page, student, "predict-rides")
    assert list(test.columns) == ["id", "day", "hour", "warmth"]
    assert train.day.max() < test.day.min()


@pytest.mark.slow
def test_a_date_and_an_amount_become_a_forecast_of_the_last_months(start):
    days = pd.date_range("2022-01-01", "2023-11-30")
    sales = np.random.default_rng(3).poisson(50 + 20 * (days.day_of_week > 4))
    page = start("sales", pd.DataFrame({"date": days.strftime("%d.%m.%Y"), "sold": sales}))
    expect(page.get_by_label("Hide units")).to_have_value("time")
    page.get_by_label("Hide all that follows").fill("the last 3 months")
    expect(page.get_by_label("How many")).to_be_hidden()
    page.get_by_role("button", name="Preview the split").click()
    expect(page.locator("[data-chart=series] svg")).to_contain_text("Private")
    expect(page.get_by_text("The checks found no leak")).to_be_visible()
    hidden = page.get_by_role("region", name="The hidden set")
    expect(hidden).to_contain_text("(2023-09-01 to 2023-10-16) give feedback")
    page.get_by_role("link", name="Change the definition or rules").click()
    expect(page.get_by_label("Hide all that follows")).to_have_value("the last 3 months")
    page.get_by_label("Hide all that follows").fill("September 2023")
    page.get_by_role("button", name="Preview the split").click()
    expect(hidden).to_contain_text("(2023-10-01 to")


@pytest.mark.slow
def test_classes_with_missing_outcomes_and_no_id_get_ids_and_a_score_for_classes(start, student):
    page = start("birds", birds())
    page.get_by_label("Outcome", exact=True).select_option("mass")
    expect(page.get_by_label("Score", exact=True)).to_have_value("mse")
    page.get_by_label("Outcome", exact=True).select_option("sex")
    page.get_by_role("button", name="Preview the split").click()
    expect(page.get_by_text("for want of an outcome: 10 rows")).to_be_visible()
    expect(page.get_by_role("region", name="The score")).to_contain_text("Accuracy")
    train, test = open_and_submit(page, student, "predict-sex")
    assert len(train) + len(test) == 230
    assert list(test.columns) == ["id", "beak", "mass", "year", "species"]


@pytest.mark.slow
def test_a_file_past_the_limit_is_refused_before_it_is_sent(start, tmp_path):
    page = start("huge", birds())
    page.go_back()
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(1_200_000_000)
    methods = []
    page.on("request", lambda request: methods.append(request.method))
    page.set_input_files("[name=files]", tmp_path / "huge.csv")
    expect(page.locator("#messages")).to_contain_text("1.2 GB, and the limit is 1 GB")
    assert "POST" not in methods


@pytest.mark.slow
def test_going_back_from_the_preview_keeps_the_draft_and_its_inputs(start):
    page = start("back", birds())
    page.get_by_label("Outcome", exact=True).select_option("mass")
    ticked = page.locator("[name=inputs]:checked")
    inputs = [box.get_attribute("value") for box in ticked.all()]
    assert "sex" in inputs  # the outcome that the form first suggested
    for hidden in ("50", "60"):
        page.get_by_label("How many").fill(hidden)
        page.get_by_role("button", name="Preview the split").click()
        expect(page.get_by_role("region", name="The hidden set")).to_contain_text(f"{hidden} rows")
        assert "/c/predict-mass/" in page.url
        page.go_back()
        expect(page.get_by_role("link", name="Export competition.toml")).to_be_visible()
        expect(page.get_by_label("How many")).to_have_value(hidden)
        assert [box.get_attribute("value") for box in ticked.all()] == inputs


@pytest.mark.slow
def test_reading_the_table_again_keeps_the_answers_that_were_changed(start):
    page = start("again", birds())
    page.select_option("[name=data_outcome]", "mass")
    page.fill("[name=title]", "Heavy birds")
    page.uncheck("[name=inputs][value=beak]")
    page.get_by_role("button", name="Add a condition").click()
    page.locator("[name=where_column]").last.select_option("year")
    page.locator("[name=where_wanted]").last.fill("2008")
    for code in ("auk", "gull"):
        page.get_by_text("Correct the reading").click()
        page.fill("[name=reading-missing]", code)
        page.get_by_role("button", name="Read it again").click()
        expect(page.get_by_text(f"“{code}” counts as missing")).to_be_visible()
        expect(page.locator("[name=title]")).to_have_value("Heavy birds")
        expect(page.locator("[name=data_outcome]")).to_have_value("mass")
        expect(page.locator("[name=inputs][value=beak]")).not_to_be_checked()
        expect(page.locator("[name=where_wanted]").nth(1)).to_have_value("2008")
    assert page.errors == []


@pytest.mark.slow
def test_further_outcomes_get_scores_that_suit_them_and_leave_the_inputs(start, student):
    page = start("ward", ward_table())
    page.select_option("#id_data_outcome", "lactate")
    page.select_option("#id_score_metric", "auc")
    page.get_by_text("Predict further outcomes").click()
    page.get_by_label("Further outcome: column").select_option("troponin")
    page.get_by_role("button", name="Add an outcome").click()
    page.get_by_label("Further outcome: column").last.select_option("pulse")
    expect(page.get_by_label("Further outcome: score").first).to_have_value("")
    expect(page.get_by_label("Further outcome: score").last).to_have_value("r2")
    expect(page.get_by_label("pulse is an input")).to_be_disabled()
    page.get_by_text("Let some rows count more").click()
    page.get_by_label("Weight each row by").select_option("stay")
    page.fill("#id_title", "Ward")
    page.get_by_role("button", name="Preview the split").click()
    expect(page.get_by_text("Mean of AUC and R²").first).to_be_visible()
    train, test = open_and_submit(page, student, "ward")
    assert list(test) == ["id", "age", "fever", "ward"]
    assert list(train) == [*test, "lactate", "troponin", "pulse"]
