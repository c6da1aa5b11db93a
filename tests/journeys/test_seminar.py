"""The seminar's competition from start to reveal, against a real server."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from scoring.examples import EXAMPLES
from tests.support.browser import sign_in

pytestmark = pytest.mark.browser


def test_a_student_fits_a_line_and_the_board_shows_what_numpy_gives(server, browser, tmp_path):
    [organizer], [ada, rival] = server.add("teacher", organizer=True), server.add("ada", "rival")
    organizer.create_course([ada, rival])
    organizer.open(
        EXAMPLES["gapminder"].table(None),
        slug="life",
        title="Life expectancy in 2007",
        data={"where": {"year": 2007}, "outcome": "lifeExp", "inputs": ["lgdp", "continent"]},
        unit={"name": "country", "column": "country"},
        split={"hidden": 42},
        rules={},
    )
    page = sign_in(browser, ada.link)
    page.get_by_role("link", name="Life expectancy in 2007").click()
    expect(page.get_by_role("region", name="The hidden set")).to_contain_text("42 countries")
    files = {}
    for name in ("train.csv", "test.csv"):
        with page.expect_download() as started:
            page.get_by_role("link", name=name, exact=True).click()
        files[name] = pd.read_csv(started.value.path())
    train, test = files.values()
    assert (len(train), list(test.columns)) == (100, ["id", "lgdp", "continent"])
    test["lifeExp"] = np.polyval(np.polyfit(train.lgdp, train.lifeExp, 1), test.lgdp)
    test.to_csv(tmp_path / "line.csv", index=False)
    test.head(40).to_csv(tmp_path / "short.csv", index=False)

    page.get_by_role("link", name="Submit predictions").click()
    page.set_input_files("input[type=file]", tmp_path / "short.csv")
    expect(page.locator("#latest")).to_contain_text("used no attempt")
    expect(page.locator("#allowance")).to_contain_text("5 attempts left today")
    page.set_input_files("input[type=file]", tmp_path / "line.csv")
    expect(page.locator("#latest")).to_contain_text("on 21 public rows")
    expect(page.locator("#allowance")).to_contain_text("4 attempts left today")

    both = organizer.download("solution.csv", "life").merge(test, on="id")
    losses = ((both.lifeExp_x - both.lifeExp_y) ** 2).groupby(both.Usage)

    def expect_score_on(part):
        shown = page.locator("tr.mine .score").inner_text()
        score, se = map(float, re.findall(r"[\d.]+", shown))
        own = losses.get_group(part)
        assert score == pytest.approx(own.mean(), abs=se / 190)
        assert se == pytest.approx(own.std(ddof=1) / np.sqrt(21), rel=0.006)

    page.get_by_role("link", name="See the leaderboard").click()
    expect_score_on("Public")
    rival.submit(rival.download("sample_submission.csv", "life"), "life")
    expect(page.locator(".board-card")).to_contain_text("2 teams")

    assert organizer.post("/competitions/life/close").json()["state"] == "closed"
    assert organizer.post("/competitions/life/reveal").json()["state"] == "revealed"
    page.reload()
    expect(page.locator(".board thead")).to_contain_text("Private MSE")
    expect_score_on("Private")
    assert page.errors == []
