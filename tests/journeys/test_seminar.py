"""docs/seminar.md, step by step, against a real server."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from scoring.examples import EXAMPLES
from tests.support.browser import open_page, sign_in
from tests.support.refits import refitted
from tests.support.server import eventually
from tests.support.student import Student, printed_scores
from tests.support.tables import as_csv

pytestmark = pytest.mark.browser
PLAN = Path(__file__).parents[2] / "docs/seminar.md"


def neighbors(train, test, k):
    apart = np.abs(np.subtract.outer(test.lgdp.to_numpy(), train.lgdp.to_numpy()))
    return train.lifeExp.to_numpy()[apart.argsort(axis=1)[:, :k]].mean(axis=1)


def line(train, test):
    return np.polyval(np.polyfit(train.lgdp, train.lifeExp, 1), test.lgdp)


@pytest.mark.integration
def test_the_plan_runs_as_written(server, browser, tmp_path):
    [bo] = server.add("bo")
    ada, example = Student(server, tmp_path, [bo]), EXAMPLES["gapminder"]
    table, teacher = example.table(None), ada.teacher
    teacher.open(table, "plan", **example.fields | {"split": {"kind": "per_team", "hidden": 42}})
    screen = sign_in(browser, teacher.link)
    screen.goto(f"{server.url}/c/plan/leaderboard/")

    # The starter, its loop over k, a few submissions, and 1997.
    then = "submit(neighbors, k=1); submit(neighbors, k=10); submit(neighbors, k=10, test='1997')"
    output = ada.script("plan", then)
    train, folds = (ada.remote.download(name, "plan") for name in ("train.csv", "folds.csv"))
    hidden = table[(table.year == 2007) & ~table.country.isin(train.country)]
    earlier = table[table.year == 1997]

    def mse(rows, predicted):
        return pytest.approx(np.mean((rows.lifeExp - predicted) ** 2), rel=0.01)  # it is rounded

    _, straight, _, ten = printed_scores(output)
    assert (straight, ten) == (
        mse(hidden, line(train, hidden)),
        mse(hidden, neighbors(train, hidden, 10)),
    )
    assert printed_scores(output, "test_1997.csv") == [mse(earlier, neighbors(train, earlier, 10))]
    refits = {refit["settings"].get("k"): refit for refit in ada.refits("plan")}
    assert list(refits) == [None, 1, 2, 3, 5, 10, 25, 50]
    splits = [
        (train[role == "fit"], train[role == "check"])
        for _, role in folds.filter(like="split_").items()
    ]
    errors = [check.lifeExp - neighbors(fit, check, 10) for fit, check in splits]
    assert refits[10]["cv"]["score"] == pytest.approx((pd.concat(errors) ** 2).mean())
    assert ada.remote.post(f"/submissions/{refits[10]['submission']}/select").ok

    # A neighbor fits the same line, and gets another score.
    own, test = (bo.download(name, "plan") for name in ("train.csv", "test.csv"))
    assert bo.submit(test.assign(lifeExp=line(own, test)), "plan")["public"]["score"] != straight
    theirs = refitted(lambda name: bo.download(name, "plan"), line).rename(columns={"y": "lifeExp"})
    assert bo.post("/competitions/plan/refits", files={"file": ("r.csv", as_csv(theirs))}).ok

    page = open_page(browser)
    page.context.add_cookies(
        [{"name": c.name, "value": c.value, "url": server.url} for c in ada.pages.cookies]
    )
    page.goto(re.findall(r"http\S+/refits/", output)[-1])
    expect(page.locator("main")).to_contain_text("k = 50")
    expect(page.locator("main svg.marks").first).to_be_visible()

    screen.goto(f"{server.url}/c/plan/projector/")
    screen.get_by_role("link", name="The chart of splits").click()
    expect(screen.locator("svg.marks")).to_be_visible()
    screen.goto(f"{server.url}/c/plan/projector/")
    screen.get_by_role("link", name="Across splits").click()
    expect(screen.locator("h1")).to_contain_text("across splits")

    assert teacher.post("/competitions/plan/close").ok
    assert teacher.post("/competitions/plan/reveal").ok
    eventually(lambda: teacher.get("/competitions/plan/debrief").json()["pending"] == 0)
    slides = html.unescape(ada.pages.get(f"{server.url}/c/plan/debrief/offline.html").text)
    planned = re.findall(r"^\| (.+) \| \d \|", PLAN.read_text(), re.MULTILINE)
    assert len(planned) >= 5
    assert [title for title in planned if title not in slides] == []
    assert page.errors == screen.errors == []


def test_with_one_split_for_everyone_the_board_shows_what_numpy_gives(server, browser, tmp_path):
    [organizer], [ada, rival] = server.add("host", organizer=True), server.add("cy", "rival")
    organizer.create_course([ada, rival], "one")
    organizer.open(
        EXAMPLES["gapminder"].table(None),
        slug="life",
        course="one",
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
    test["lifeExp"] = line(train, test)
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
