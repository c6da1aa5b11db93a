"""Feedback that could be decoded, entries that have decoded it, and what a board says it shows."""

import re

import numpy as np
import pytest
from django.urls import reverse

from tests.support.classroom import work
from tests.support.tables import line_predictions

PAGES = ("/c/line/submit/", "/c/line/leaderboard/")


def flags_of(row):
    return [flag["kind"] for flag in row["flags"]]


def what_is_seen(room, slug, sizes, **sections):
    """Two teams send huge predictions of these sizes; one of them has a sane score too."""
    room.open(slug=slug, **sections)
    ada, bo, cy = room.people
    for person, own in ((ada, sizes), (bo, sizes[::-1]), (cy, ())):
        test = person.download("test.csv", slug)
        for size in own:
            person.submit(test[["id"]].assign(y=size * 1.5 ** (test.index % 9)), slug)
        if person is cy:
            person.submit(line_predictions(test, noise=1), slug)
    rows = ada.get(f"/competitions/{slug}/submissions").json()["rows"]
    told = [
        {key: row[key] for key in ("public", "withheld", "far_off")} | {"hints": row["hints"][:1]}
        for row in rows
    ]
    pages = [ada.pages.get(page.replace("line", slug)).text for page in PAGES]
    # The other hints quote the team's own predictions.
    texts = [re.sub(r'<p class="note warning">.*|<[^>]*>|\d+:\d+', "", page) for page in pages]
    return told, ada.board(slug=slug), texts


@pytest.mark.parametrize("feedback", ["score", "ladder"])
def test_whatever_its_digits_a_far_off_score_looks_the_same(room, feedback):
    room.people = [room.student(name) for name in ("ada", "bo", "cy")]
    rules = {"daily_limit": 0, "feedback": feedback}
    one = what_is_seen(room, "one", [1e3, 1e6, 1e9], rules=rules)
    assert one == what_is_seen(room, "two", [1e12, 1e5, 1e2], rules=rules)
    told, board, (submit_page, board_page) = one
    assert [(row["public"], row["withheld"], row["far_off"]) for row in told] == [
        (None, True, True)
    ] * 3
    assert "Vastly worse than a constant" in told[0]["hints"][0] and "Far off" in submit_page
    teams = [row for row in board["rows"] if not row["reference"]]
    assert [(row["rank"], row["score"] is None, flags_of(row)) for row in teams] == [
        (1, False, []),
        *[(2, True, ["far_off"])] * 2,
    ]
    assert "vastly worse" in board_page
    assert room.organizer.pages.get("/c/one/projector/").status_code == 200
    assert room.organizer.board(slug="one")["rows"][-1]["score"] > 1e6
    room.organizer.post("/competitions/one/reveal")
    assert room.people[0].board(slug="one")["own"]["score"] > 1e6


@pytest.mark.parametrize(("metric", "power"), [("mse", 2), ("mae", 1)])
def test_far_off_starts_at_ten_times_the_constant_s_errors(room, metric, power):
    room.open(score={"metric": metric})
    ada = room.student("ada")
    train, solution = ada.download("train.csv"), room.organizer.download("solution.csv")
    constant = train.y.mean() if metric == "mse" else train.y.median()
    sides = (train.y, solution.query("Usage == 'Public'").y)
    size = max(np.mean(abs(y - constant) ** power) ** (1 / power) for y in sides)
    for times, far_off in ((9.99, False), (10.01, True)):
        sent = ada.submit(solution[["id"]].assign(y=solution.y + times * size))
        assert sent["far_off"] == far_off


def test_under_a_ladder_the_first_sane_score_is_shown(room):
    room.open(rules={"daily_limit": 0, "feedback": "ladder"})
    ada, solution = room.student("ada"), room.organizer.download("solution.csv")
    one_row = solution.index == solution.query("Usage == 'Public'").index[0]
    assert ada.submit(solution[["id"]].assign(y=solution.y + 420 * one_row))["far_off"]
    assert ada.submit(solution[["id"]].assign(y=solution.y + 40))["public"]["score"] == 1600


@pytest.mark.parametrize("references", [{}, {"references": []}])
def test_an_entry_that_knows_the_public_outcomes_is_marked_for_the_class(room, references):
    room.open(**references)
    ada, bo = room.student("ada"), room.student("bo")
    test = ada.download("test.csv")
    honest, solution = line_predictions(test), test.merge(room.organizer.download("solution.csv"))
    bo.submit(honest)
    ada.submit(honest.assign(y=solution.y.round(1).where(solution.Usage == "Public", honest.y)))
    teams = [row for row in bo.board()["rows"] if not row["reference"]]
    assert [flags_of(row) for row in teams] == [["implausibly_good"], []]
    assert "implausibly good" in bo.pages.get("/c/line/leaderboard/").text


def test_on_splits_of_their_own_a_tie_is_zero_and_a_far_off_score_has_no_digits(room):
    room.open(split={"kind": "per_team", "hidden": 80})
    ada, bo = room.student("ada"), room.student("bo")
    train, test = ada.download("train.csv"), ada.download("test.csv")
    ada.submit(test[["id"]].assign(y=np.polyval(np.polyfit(train.x, train.y, 1), test.x)))
    bo.submit(line_predictions(bo.download("test.csv"), slope=1e6))
    board = ada.board()
    assert "same_rows" in flags_of(board)
    tie, far = board["rows"]
    assert (far["score"], far["versus"], far["versus_se"]) == (None, None, None)
    assert (tie["versus"], tie["versus_se"]) == (0, 0)
    for _ in range(2):  # the first visit asks for the refits
        assert ada.pages.get(reverse("own_splits_chart", args=["line"])).status_code == 200
        work()
    assert ">0 ± 0<" in room.organizer.pages.get("/c/line/leaderboard/").text


@pytest.mark.parametrize(
    ("feedback", "shown", "sentence"),
    [
        ("score", 1, "each by its best public submission"),
        ("ladder", 0, "each by the best score that the ladder showed it"),
        ("blind", 2, "each by its latest submission"),
    ],
)
def test_after_the_reveal_the_public_board_says_which_score_it_shows(
    room, feedback, shown, sentence
):
    room.open(rules={"daily_limit": 0, "feedback": feedback})
    ada, solution = room.student("ada"), room.organizer.download("solution.csv")
    one_row = solution.index == solution.query("Usage == 'Public'").index[0]
    for errors in (2 + one_row, 2, 3):
        ada.submit(solution[["id"]].assign(y=solution.y + errors))
    room.organizer.post("/competitions/line/reveal")
    assert ada.board()["own"]["score"] == pytest.approx([4 + 5 / 40, 4, 9][shown])
    assert sentence in ada.pages.get("/c/line/leaderboard/?board=public").text


def test_a_grid_gets_advice_on_its_own_page_and_no_flag(room):
    room.open()
    ada = room.student("ada")
    test = ada.download("test.csv")
    for seed in range(10):
        ada.submit(line_predictions(test, noise=0.5, seed=seed))
    assert flags_of(ada.board()["own"]) == []
    assert "Taking the best of 10 scores flatters yours" in ada.pages.get(PAGES[0]).text
    assert "flatters" not in ada.pages.get(PAGES[1]).text
