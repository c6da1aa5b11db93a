import json
import re

import numpy as np
import pandas as pd
import pytest

from scoring.examples import EXAMPLES
from tests.support.classroom import work
from tests.support.finished import answer_to, reveal, slides_of

PER_TEAM = {"kind": "per_team", "hidden": 42}


def test_a_class_of_forty_runs_the_gapminder_seminar_on_splits_of_their_own(room):
    example, expected = EXAMPLES["gapminder"], {}
    table = example.table(None)
    room.open(table, **{**example.fields, "split": PER_TEAM})
    countries = table.query("year == 2007").set_index(table.lgdp[table.year == 2007].round(9))
    for number in range(40):
        student = room.student(f"student {number}")
        train, test = student.download("train.csv"), student.download("test.csv")
        said = np.polyval(np.polyfit(train.lgdp, train.lifeExp, 1), test.lgdp)
        assert student.upload(test[["id"]].assign(lifeExp=said)).status_code == 202
        actual = countries.loc[test.lgdp.round(9)]
        expected[student.membership.alias] = actual.assign(loss=(actual.lifeExp - said) ** 2)
    assert "/c/line/own-splits/" in student.pages.get("/c/line/leaderboard/").text
    assert "Working out" in student.pages.get("/c/line/own-splits/").text
    work()

    fragment = student.pages.get("/c/line/own-splits/")
    dots = json.loads(re.search(r'json">(.*?)</script>', fragment.text)[1])["data"]["values"]
    rounded = {row["team"]: row["score"] for row in student.board()["rows"]}
    assert {dot["team"]: dot["score"] for dot in dots} == rounded
    assert rounded == pytest.approx({a: own.loss.mean() for a, own in expected.items()}, abs=0.06)
    assert int(re.search(r"holds (\d+) of 40 teams", fragment.text)[1]) >= 30
    again = student.pages.get("/c/line/own-splits/", headers={"If-None-Match": fragment["ETag"]})
    assert again.status_code == 304

    reveal(room)
    answer = answer_to(student)
    assert (
        " ".join(slides_of(student))
        == "own-splits resplits flexibility-1 groups-1 hardest elsewhere-1"
    )
    groups = pd.DataFrame(answer["groups"]).set_index(["team", "value"]).score
    for alias, own in expected.items():
        assert groups[alias].to_dict() == pytest.approx(
            own.groupby("continent").loss.mean().to_dict()
        )
    models = pd.DataFrame(answer["resplits"])
    means = [147.1, 51.1, 95.0, 72.1, 62.4, 56.6, 53.1, 54.1, 65.8]
    assert models["mean"].tolist() == pytest.approx(means, abs=5)
    wins = [0.01, 0.03, 0.12, 0.2, 0.32, 0.31, 0.02]
    assert models.kind_win_share[2:].tolist() == pytest.approx(wins, abs=0.1)
    assert models.win_share[1] == pytest.approx(0.4, abs=0.1)


@pytest.mark.parametrize("sections", [{}, {"split": PER_TEAM, "rules": {"feedback": "blind"}}])
def test_there_is_no_chart_on_a_shared_split_or_under_blind_feedback(room, sections):
    room.open(**sections)
    ada = room.student("ada")
    ada.submit(ada.download("sample_submission.csv"))
    for person in (ada, room.organizer):
        assert person.pages.get("/c/line/own-splits/").content == b""
