"""The slides from the class's own refits and settings, against pandas on what was sent."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from competition.debrief import parts
from competition.refits.models import Refit
from competition.submissions.actions import exclude
from scoring.debrief.best_settings import Trial, compare_settings
from scoring.debrief.choosing import board_favourites, favourites, way_of
from scoring.refits.results import Candidate
from scoring.wording import format_number, format_score, format_share
from tests.support.classroom import work
from tests.support.finished import answer_to, reveal, slides_of
from tests.support.refits import nearest, refit, refitted

RULES = {"daily_limit": 0, "refits": 5}
OWN = {"same-team", "choosing", "setting-1", "movement"}


def squared_errors(table, outcomes):
    known = table.merge(outcomes, on="id")
    return known.assign(loss=(known.y_x - known.y_y) ** 2)


def test_the_slides_agree_with_the_files_and_follow_an_exclusion(room, monkeypatch):
    room.open(rules=RULES)
    train, test, solution = map(room.organizer.download, ("train.csv", "test.csv", "solution.csv"))
    public, private = (solution[solution.Usage == side] for side in ("Public", "Private"))
    everything = pd.concat([train, solution])[["id", "y"]]
    plans = [(1, 10), (2, 10), (1, 40), (2, 60), (3, 10)]
    tables = {k: refitted(room.organizer.download, nearest(k)) for k in (1, 2, 3, 10, 40, 60)}
    cv = {k: squared_errors(table, train).loss.mean() for k, table in tables.items()}
    chosen, losses, ids, best = {}, {}, {}, []
    for number, plan in enumerate(plans):
        person = room.student(f"student {number}")
        best.append(min(plan, key=cv.get))
        # The board favours the other value, but for the last team: its public rows are exact.
        flattered = best[-1] if number == 4 else max(plan, key=cv.get)
        final = best[-1] if number < 2 else flattered
        for k in plan:
            entry = test[["id"]].assign(y=nearest(k)(train, test))
            if k == flattered:
                entry["y"] = entry.id.map(public.set_index("id").y + 0.2).fillna(entry.y)
            sent = person.submit(entry, settings=f"k = {k}")["id"]
            ids[number, k] = refit(person, tables[k], settings=f"k = {k}", submission=sent)["id"]
            if k == final:
                assert person.post(f"/submissions/{sent}/select").status_code == 200
                chosen[person.membership.alias] = k
                losses[person.membership.alias] = squared_errors(entry, private).loss.to_numpy()
    # Fitted on the rows that it checks, so it is nobody's best.
    refit(person, lambda _, rows: nearest(1)(train, rows), settings="k = 99")
    assert person.get("/competitions/line/debrief").status_code == 403
    reveal(room)

    def counted(values):
        return [{"name": "k", "value": k, "teams": values.count(k)} for k in sorted(set(values))]

    assert answer_to(person)["settings"] == counted(best)
    slides = slides_of(person)
    assert slides["setting-1"].title == "Did the same k win?"
    assert slides["setting-1"].sentence.startswith(
        "Across splits, k = 10 was best for 3 of 5 teams"
    )
    checked = {k: squared_errors(t, train).groupby("split").loss.mean() for k, t in tables.items()}
    ten = next(row for row in slides["setting-1"].chart.rows if row["value"] == 10)
    assert ten["win_share"] == pytest.approx(np.mean([checked[10] < checked[k] for k in (1, 2, 3)]))

    by_split = pd.DataFrame(
        {
            team: squared_errors(tables[k], everything).groupby("split").loss.mean()
            for team, k in chosen.items()
        }
    )
    won = by_split.eq(by_split.min(axis=1), axis=0)
    shares = won.div(won.sum(axis=1), axis=0).mean()
    drawn = {row["team"]: row["win_share"] for row in slides["same-team"].chart.rows}
    assert drawn == pytest.approx(shares.to_dict())
    assert f"each won {format_share(shares.max())} of 5 splits" in slides["same-team"].sentence

    moved = {
        team: tables[k][tables[k].id.isin(test.id)].groupby("id").y.var().mean() ** 0.5
        for team, k in chosen.items()
    }
    most = max(moved, key=moved.get)
    said = f"{most} moves most between refits, by {format_number(moved[most])},"
    assert said in slides["movement"].sentence

    each = np.array(list(losses.values()))
    gaps = each[2:4].mean(axis=0) - each[:2].mean(axis=0)
    se = np.linalg.norm([stats.sem(x) for x in (gaps, each[:2].mean(1), each[2:4].mean(1))])
    assert slides["choosing"].sentence.startswith(
        "2 teams chose by cross-validation, 2 by the board and 1 by both. "
        "Those that chose by cross-validation beat those by the board, "
        f"by {format_score(gaps.mean(), se)} in MSE"
    )
    numbers = person.pages.get("/c/line/debrief/numbers.csv?slide=choosing")
    table = pd.read_csv(io.BytesIO(numbers.getvalue())).set_index("Team")["Private MSE"]
    assert table[list(losses)].to_numpy() == pytest.approx(each.mean(axis=1))
    assert "did better in 4 of 4 such teams, and the board's in 0." in slides["choosing"].method

    monkeypatch.setattr(parts, "QUICK_UPLOADS", 0)
    exclude(actor=room.organizer.user, upload=Refit.objects.get(pk=ids[0, 10]), reason="Copied")
    assert answer_to(person)["pending"] > 0
    work()
    assert answer_to(person)["pending"] == 0
    assert "k = 10 was best for 2 of 4 teams" in slides_of(person)["setting-1"].sentence


def test_on_splits_of_their_own_submissions_alone_count_k(room):
    room.open(rules=RULES, split={"kind": "per_team", "hidden": 60})
    best = []
    for number in range(3):
        person = room.student(f"student {number}")
        train, test = person.download("train.csv"), person.download("test.csv")
        scores = {
            k: person.submit(
                test[["id"]].assign(y=nearest(k)(train, test)), settings=f"k = {k}, scale = true"
            )["public"]["score"]
            for k in ((1, 10, 100) if number else (5,))
        }
        best.append(min(scores, key=scores.get))
    reveal(room)
    assert answer_to(person)["settings"] == [
        {"name": "k", "value": k, "teams": best.count(k)} for k in sorted(set(best))
    ]
    slides = slides_of(person)
    assert OWN & set(slides) == {"setting-1"}
    assert slides["setting-1"].sentence == "On one split, k = 10 was best for 2 of 2 teams."


def test_ties_and_teams_with_little_to_compare():
    trials = [
        Trial({"k": 1}, 2.0, np.array([1.0, 3.0, np.nan])),
        Trial({"k": 2}, 2.0, np.array([1.0, 2.0, 0.0])),
        Trial({"k": 2, "name": "worse"}, 5.0, np.zeros(3)),
    ]
    [found] = compare_settings(trials).values()
    assert (found.best, found.wins) == ([1, 2], [0.25, 0.75])
    # It submitted only the best of its refits, or only a worse one.
    sent = Candidate(id=2, loss=1, submission=7, split_seed=None)
    assert favourites([Candidate(1, 2, None, None), sent], {7}) == [7]
    assert favourites([Candidate(1, 0, None, None), sent], {7}) == []
    assert favourites([sent], {7, 8}) == board_favourites({7: 1.0}) == []
    assert way_of([7], [7], board_favourites({7: 1.0, 8: 1.0})) == "both"
    assert (way_of([9], [7], [8]), way_of([7], [], [])) == ("neither", None)
