import numpy as np
import pytest

from competition.leaderboard import queries, standings
from tests.support.classroom import work
from tests.support.tables import line_predictions, line_table

BOARD = "/competitions/line/leaderboard"


def fill(room, teams, start=0):
    students = [room.student(f"student {n}") for n in range(start, start + teams)]
    test = students[0].download("test.csv")
    for n, student in enumerate(students, start):
        student.upload(line_predictions(test, noise=0.2 + n, seed=n))
    work()
    return students, test


def kinds(flagged):
    return [flag["kind"] for flag in flagged["flags"]]


def test_references_stand_among_the_teams_with_no_rank(room):
    room.open()
    [ada, *_], test = fill(room, 3)
    rows = room.organizer.board()["rows"]
    assert [row["score"] for row in rows] == sorted(row["score"] for row in rows)
    assert [row["rank"] for row in rows if not row["reference"]] == [1, 2, 3]
    train = ada.download("train.csv")
    public = room.organizer.download("solution.csv").query("Usage == 'Public'").merge(test)
    fitted = np.polyval(np.polyfit(train.x, train.y, 1), public.x)
    [line] = [row for row in rows if row["team"] == "Straight line"]
    assert (line["rank"], line["score"]) == (None, pytest.approx(((public.y - fitted) ** 2).mean()))


def test_names_and_notices_are_for_organizers_even_after_the_reveal(room):
    room.open()
    ada = room.student("Ada Example")
    ada.submit(room.organizer.download("solution.csv")[["id", "y"]])
    assert ada.get(f"{BOARD}?board=final").status_code == 403
    room.organizer.post("/competitions/line/reveal")
    assert "too_good" in kinds(room.organizer.board("final"))
    assert room.organizer.board("final")["rows"][0]["members"] == ["Ada Example"]
    bo = room.student("bo")
    for seen in (bo.get(f"{BOARD}?board=final"), bo.pages.get("/c/line/leaderboard/")):
        assert b"Ada Example" not in seen.content and b"too_good" not in seen.content


def test_a_climber_is_flagged_at_once_and_over_tuned_for_the_class_at_the_reveal(room):
    room.open(line_table(400), split={"hidden": 200, "seed": 7})
    [ada], test = fill(room, 1)
    rng, best = np.random.default_rng(1), line_predictions(test)
    to_beat = ada.submit(best)["public"]["score"]
    for _ in range(60):
        nudged = best.assign(y=best.y + rng.normal(scale=0.12, size=len(best)))
        if (shown := ada.submit(nudged)["public"]["score"]) < to_beat:
            best, to_beat = nudged, shown
    assert kinds(ada.board()["own"]) == ["tuning_risk"]
    assert "over_tuned" in kinds(room.organizer.board("final")["rows"][1])
    room.organizer.post("/competitions/line/reveal")
    final = ada.board("final")["own"]
    assert "over_tuned" in kinds(final) and final["gap"] > 2 * final["gap_se"]
    assert b"over-tuned" in ada.pages.get("/c/line/leaderboard/").content


def test_with_no_private_rows_the_final_board_says_so(room):
    room.open(split={"hidden": 3, "public": 1.0})
    [ada], _ = fill(room, 1)
    room.organizer.post("/competitions/line/reveal")
    assert "same_rows" in kinds(ada.board("final"))
    assert b"same rows" in ada.pages.get("/c/line/leaderboard/").content


def test_a_page_of_rows_comes_with_the_viewer_s_own(room):
    room.open()
    students, _ = fill(room, 4)
    whole, page = students[3].board(), students[3].get(f"{BOARD}?limit=2&offset=1").json()
    assert (page["total"], page["rows"]) == (6, whole["rows"][1:3])
    assert page["own"]["mine"] and page["own"]["rank"] == 4
    assert students[3].get(f"{BOARD}?limit=5001").status_code == 422


def test_a_poll_gets_304_until_something_changes(room):
    room.open()
    [ada], test = fill(room, 1)
    seen = {"If-None-Match": ada.get(BOARD)["ETag"]}
    assert ada.get(BOARD, headers=seen).status_code == 304
    ada.upload(line_predictions(test))
    assert ada.get(BOARD, headers=seen).json()["pending"] == 1
    assert ada.board()["pending"] == 0


def test_a_longer_queue_changes_the_api_s_answer_and_not_the_page(room):
    room.open()
    [ada], test = fill(room, 1)

    def etags():
        page = ada.pages.get("/c/line/leaderboard/", headers={"HX-Request": "true"})
        return ada.get(BOARD)["ETag"], page["ETag"]

    seen = [etags()]
    for slope in (1, 3):
        ada.upload(line_predictions(test, slope=slope))
        seen.append(etags())
    answers, pages = zip(*seen, strict=True)
    assert len(set(answers)) == 3
    assert pages[0] != pages[1] == pages[2]


@pytest.mark.parametrize("teams", [2, 12])
def test_reading_a_board_takes_a_fixed_number_of_queries(room, teams, django_assert_num_queries):
    room.open()
    [ada, *_], _ = fill(room, teams)
    ada.pages.get("/c/line/leaderboard/")
    with django_assert_num_queries(3):
        ada.get(BOARD)
    with django_assert_num_queries(4):
        ada.pages.get("/c/line/leaderboard/")


def test_only_the_changed_team_s_history_is_read_again(room, monkeypatch):
    room.open()
    students, test = fill(room, 5)
    read, review_teams = [], standings.review_teams

    def watched(solution, teams):
        read.extend(teams)
        return review_teams(solution, teams)

    monkeypatch.setattr(standings, "review_teams", watched)
    students[2].submit(line_predictions(test))
    assert len(read) == 1


def test_a_board_that_is_rebuilt_while_it_is_read_is_read_again(room, monkeypatch):
    room.open()
    students, test = fill(room, 2)
    before, late, fetch = students[0].board()["total"], room.student("late"), queries.fetch
    queries._parsed.cache_clear()

    def overtaken(*arguments):
        head = fetch(*arguments)
        monkeypatch.setattr(queries, "fetch", fetch)
        late.submit(line_predictions(test))
        return head

    monkeypatch.setattr(queries, "fetch", overtaken)
    view = queries.read_board(students[0].access(), "public")
    assert len(view.standings.rows) == before + 1
