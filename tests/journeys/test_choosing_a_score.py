"""The form's question about the score, in a browser."""

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import sign_in

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def payments():
    rng = np.random.default_rng(0)
    fraud = np.arange(1500) % 50 == 0
    table = pd.DataFrame(
        {"speed": rng.normal(2.5 * fraud).round(2), "amount": rng.poisson(3, 1500) * 1.5}
    )
    return table.assign(outcome=np.where(fraud, "fraud", "ok"))


def test_an_organizer_is_warned_off_accuracy_and_fills_in_a_table_of_costs(
    server, browser, tmp_path
):
    [student], [organizer] = server.add("ada"), server.add("teacher", organizer=True)
    organizer.create_course([student], "risk")
    page = sign_in(browser, organizer.link)
    page.get_by_role("link", name="Upload a table").click()
    payments().to_csv(tmp_path / "payments.csv", index=False)
    page.set_input_files("[name=files]", tmp_path / "payments.csv")
    question, score = page.locator("#score-question"), page.get_by_label("Score", exact=True)

    def offered():
        return set(score.locator("option:enabled").evaluate_all("all => all.map(o => o.value)"))

    expect(score).to_have_value("balanced_accuracy")
    expect(question.locator("input:visible")).to_have_count(0)
    assert {"f1", "auc", "mse"} & offered() == {"f1", "auc"}
    score.select_option("accuracy")
    expect(question.get_by_role("status")).to_contain_text("has an accuracy of 98%")

    page.get_by_label("Outcome", exact=True).select_option("amount")
    assert {"f1", "rmsle", "mse"} & offered() == {"rmsle", "mse"}
    score.select_option("mape")
    expect(question.get_by_role("status")).to_contain_text("near zero")
    question.get_by_role("button", name="Show every score").click()
    assert "f1" in offered()

    page.get_by_label("Outcome", exact=True).select_option("outcome")
    score.select_option("f1")
    expect(question.get_by_role("status")).to_be_hidden()
    question.get_by_role("combobox", name="The class to find").select_option(label="ok")
    expect(question.get_by_role("status")).to_contain_text("the common class")
    score.select_option("cost")
    expect(question.get_by_role("status")).to_be_hidden()
    question.get_by_label("Actually fraud, predicted ok").fill("40")
    question.get_by_label("Actually ok, predicted fraud").fill("2.5")
    question.get_by_text("Show further scores").click()
    question.get_by_label("F1", exact=True).check()
    expect(question.get_by_role("combobox", name="The class to find")).to_have_value("fraud")
    assert Axe().run(page, "#score-question").violations_count == 0
    page.get_by_role("button", name="Preview the split").click()
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("button", name="Close submissions")).to_be_visible()
    slug = "predict-outcome"
    sent = student.submit(
        student.download("sample_submission.csv", slug).assign(outcome="ok"), slug
    )
    assert sent["public"]["score"] == pytest.approx(40 * 0.02, abs=0.15)
    assert sent["public"]["also"]["f1"]["score"] == 0

    page.get_by_role("link", name="Correct and rescore").click()
    cell = page.get_by_label("Actually fraud, predicted ok")
    expect(cell).to_have_value("40")
    cell.fill("10")
    page.get_by_role("button", name="Rescore").click()
    expect(page.locator("main")).to_contain_text("Everything was scored again")
    expect(cell).to_have_value("10")
    assert page.errors == []
