"""A real future: next month's electricity load, whose outcomes are uploaded as they come."""

import io
import zipfile
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from django.utils import timezone

from competition.definition.models import Competition
from competition.submissions import teams
from competition.submissions.deadlines import reveal_on_schedule
from competition.submissions.reviews import review_team
from tests.support.classroom import Classroom, work
from tests.support.futures import FUTURE, LOAD, PUBLIC_DAYS, forecast, open_future, upload
from tests.support.gradebooks import post_rules
from tests.support.html_forms import entries
from tests.support.refits import refit
from tests.support.tables import as_csv, definition, named

pytestmark = pytest.mark.django_db(transaction=True)
API = "/competitions/line"
PUBLIC, PRIVATE = FUTURE[:PUBLIC_DAYS], FUTURE[PUBLIC_DAYS:]


def error(said, rows):
    both = rows.merge(said, on="date", suffixes=("", "_said"))
    return pytest.approx((both.load - both.load_said).abs().mean())


def row_of(room, person, board):
    rows = room.organizer.board(board)["rows"]
    return next(row for row in rows if row.get("members") == [person.user.name])


def constant_refit(person, load):
    folds = person.download("folds.csv")
    dates = {n: [*folds.date[folds[f"split_{n}"] == "check"], *FUTURE.date] for n in (1, 2)}
    return pd.concat(pd.DataFrame({"split": n, "date": dates[n], "load": load}) for n in dates)


def look_everywhere(room, student):
    work()
    for path in ("", "submit/", "leaderboard/", "leaderboard/?board=splits", "refits/", "grades/"):
        assert student.pages.get(f"/c/line/{path}").status_code in (200, 302, 403), path
    for path in (
        *(
            f"manage/{page}"
            for page in ("", "preview/", "outcomes/", "submissions/", "benchmarks/")
        ),
        *("grades/", "leaderboard/?board=final", "projector/"),
    ):
        assert room.organizer.pages.get(f"/c/line/{path}").status_code == 200, path
    for path in ("/grades.csv", "/benchmarks", "/files/solution.csv", "/debrief"):
        assert room.organizer.get(API + path).status_code == 200, path
    work()
    page = room.organizer.pages.get("/c/line/debrief/?confirmed").text
    return page, room.organizer.get(f"{API}/debrief").json()


def test_outcomes_come_in_parts_and_late_predictions_give_way_to_earlier_ones():
    room = Classroom()
    open_future(room)
    post_rules(room, [{"kind": "reach", "reference": "Last value", "points": 4}])
    ada, bo, cy = (room.student(name) for name in ("ada", "bo", "cy"))
    assert sorted(ada.download("test.csv").date) == FUTURE.date.tolist()
    assert ada.submit(forecast(1)[1:])["status"] == "rejected"
    first = ada.submit(forecast(1))
    assert (first["status"], first["public"], first["waits_for_outcomes"]) == ("scored", None, True)
    assert "waits for outcomes" in ada.pages.get("/c/line/submit/").text
    bo.submit(forecast(9))
    staff = room.organizer.submit(forecast(5))["id"]
    room.organizer.post(
        f"/submissions/{staff}/benchmark", {"name": "Staff"}, content_type="application/json"
    )
    board = ada.board()
    assert [(row["score"], row["rank"]) for row in board["rows"]] == [(None, None)] * 2
    assert board["flags"][0]["message"].startswith("No scores yet")
    page, _ = look_everywhere(room, ada)
    assert "no results to discuss" in page

    # Public outcomes alone, with their dates day first.
    days = pd.to_datetime(PUBLIC.date).dt.strftime("%d.%m.%Y")
    assert upload(room, PUBLIC.assign(date=days)).json()["missing_outcomes"] == len(PRIVATE)
    assert row_of(room, ada, "public")["score"] == error(forecast(1), PUBLIC)
    assert row_of(room, ada, "final")["score"] is None
    look_everywhere(room, ada)

    bo.submit(second := forecast(4, seed=1))
    upload(room, PRIVATE[:6])
    late = bo.submit(FUTURE)  # every outcome, exactly
    assert late["rows_too_late"] == PUBLIC_DAYS + 6
    assert "stands in" in late["hints"][0]
    cy.submit(FUTURE)
    upload(room, PRIVATE[6:-2])
    revised = PRIVATE[:-2].assign(load=PRIVATE.load[:-2] + ([50] + [0] * (len(PRIVATE) - 3)))
    room.organizer.post(f"{API}/reveal")
    upload(room, revised)  # which doesn't make those outcomes any later

    constant = FUTURE.assign(load=ada.download("sample_submission.csv").load[0])
    counted = {
        ada: forecast(1),
        bo: pd.concat([forecast(9)[:PUBLIC_DAYS], second[PUBLIC_DAYS:][:6], PRIVATE[6:]]),
        cy: pd.concat([constant[: PUBLIC_DAYS + 6], PRIVATE[6:]]),
    }
    for person, said in counted.items():
        row = row_of(room, person, "final")
        assert (row["score"], row["n"]) == (error(said, revised), len(revised))
        assert row["public"]["score"] == error(said, PUBLIC)
    final = ada.board("final")
    assert next(r for r in final["rows"] if r["team"] == "Staff")["score"] == error(
        forecast(5), revised
    )
    assert final["flags"][0]["message"].startswith("2 of the 15 private rows have no outcome")
    page, numbers = look_everywhere(room, ada)
    assert "for want of an outcome: 2 hidden rows" in page
    assert (numbers["pending"], numbers["problems"]) == (0, [])
    notice = Competition.objects.get().notice
    assert notice.count("scored again") == 1
    assert "13 of them in place of earlier ones" in notice
    trail = room.organizer.pages.get("/c/line/manage/audit/").text
    assert trail.count("The outcome of") == 1

    known = pd.concat([PUBLIC, revised]).load.tolist()
    room.organizer.pages.post("/c/line/manage/clone/", {"course": "stats", "slug": "again"})
    work()
    assert (
        room.organizer.download("solution.csv", "again").sort_values("date").load.dropna().tolist()
        == known
    )
    assert Competition.objects.get(slug="again").solution.facts.uploads == []
    export = room.organizer.pages.get("/courses/stats/export/")
    with zipfile.ZipFile(io.BytesIO(export.getvalue())) as archive:
        exported = pd.read_csv(archive.open("line/solution.csv"))
        uploads = pd.read_csv(archive.open("line/outcome_uploads.csv")).sort_values("id")
    assert uploads.id.tolist() == FUTURE.date[:-2].tolist()
    assert uploads.uploaded.is_monotonic_increasing and uploads.uploaded.nunique() > 1
    assert exported.sort_values("date").load.dropna().tolist() == known


def test_a_scheduled_reveal_claims_nothing_and_private_outcomes_can_come_first(clock):
    room, soon = Classroom(), timezone.now() + timedelta(hours=1)
    open_future(room, rules={"refits": 2, "feedback": "ladder", "closes": soon, "reveals": soon})
    ada, bo = room.student("ada"), room.student("bo")
    ada.submit(forecast(3, seed=1))
    ada.submit(forecast(1))
    bo.submit(forecast(6))
    sent = refit(ada, constant_refit(ada, 100.0))
    assert sent["status"] == "scored"
    assert "the final board has no scores" in room.organizer.pages.get("/c/line/manage/").text
    clock((soon + timedelta(days=1)).isoformat())
    reveal_on_schedule()
    assert [row["rank"] for row in ada.board("final")["rows"]] == [None, None]
    assert "Waiting for outcomes" in room.organizer.pages.get("/c/line/projector/").text
    look_everywhere(room, ada)

    upload(room, PRIVATE)
    row = row_of(room, ada, "final")
    assert (row["score"], row["rank"], row["public"]) == (error(forecast(1), PRIVATE), 1, None)
    hidden = room.organizer.get(f"/refits/{sent['id']}").json()["hidden"]
    assert hidden["score"] == error(FUTURE.assign(load=100), PRIVATE)
    _, numbers = look_everywhere(room, ada)
    assert (numbers["pending"], numbers["problems"]) == (0, [])


def test_a_refit_that_comes_after_outcomes_has_the_earlier_one_s_predictions_for_them():
    room = Classroom()
    open_future(room, rules={"refits": 2})
    ada = room.student("ada")
    refit(ada, constant_refit(ada, 100.0))
    upload(room, PUBLIC)
    late = refit(ada, constant_refit(ada, 90.0))
    assert "For 15 rows" in late["hints"][0]
    upload(room, PRIVATE)
    hidden = room.organizer.get(f"/refits/{late['id']}").json()["hidden"]
    assert hidden["score"] == error(FUTURE.assign(load=[100] * 15 + [90] * 15), FUTURE)


def test_stand_ins_follow_an_exclusion_at_once_and_no_later_merge():
    room = Classroom()
    open_future(room, rules={"refits": 2, "team_size": 2})
    ada, bo = room.student("ada"), room.student("bo")
    ada.submit(forecast(9))
    copied = ada.submit(forecast(1))["id"]
    ada.submit(forecast(1))  # a repeat
    first_refit = refit(ada, constant_refit(ada, 100.0))["id"]
    upload(room, PUBLIC)
    late, alone = (person.submit(FUTURE)["id"] for person in (ada, bo))
    late_refit = refit(ada, constant_refit(ada, 90.0))["id"]
    constant = FUTURE.assign(load=ada.download("sample_submission.csv").load[0])

    def public(pk):
        work()
        return room.organizer.get(f"/submissions/{pk}").json()["public"]["score"]

    review = reverse("review_submission", args=["line", copied])
    room.organizer.pages.post(review, {"reason": "Copied"})
    assert public(late) == error(forecast(9), PUBLIC)
    room.organizer.pages.post(review, {"restore": ""})
    assert public(late) == error(forecast(1), PUBLIC)
    room.organizer.pages.post(f"/c/line/manage/refits/{first_refit}/", {"reason": "Copied"})
    work()
    hidden = room.organizer.get(f"/refits/{late_refit}").json()["hidden"]
    assert hidden["score"] == error(constant, PUBLIC)

    ada.pages.post("/c/line/team/")
    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    upload(room, PRIVATE)
    assert public(alone) == error(constant, PUBLIC)


def test_nobody_follows_a_board_whose_outcomes_came_after_their_predictions():
    room = Classroom()
    open_future(room)
    ada, best, rng = room.student("ada"), forecast(4), np.random.default_rng(0)
    for _ in range(25):  # as if luck had always agreed with what she kept
        tried = best.assign(load=best.load + rng.normal(0, 0.5, len(best)))
        ada.submit(tried)
        best = min(best, tried, key=lambda said: error(said, PUBLIC).expected)
    upload(room, PUBLIC)
    solution, team = Competition.objects.get().solution, teams.team_of(ada.access())
    history = review_team(solution, team)[0].history
    assert replace(history, could_tune=True).risk
    assert row_of(room, ada, "public")["flags"] == []


def test_a_wrong_file_changes_nothing_and_outcomes_outlast_a_new_split():
    room = Classroom()
    before = open_future(room).solution_id
    for content, words in [
        (LOAD[:3], "3 ids (“2024-01-01”, “2024-01-02” and “2024-01-03”) from the training rows"),
        (b"date,load\n2031-01-01,5\n", "that test.csv doesn't have"),
        (pd.concat([PUBLIC, PUBLIC[:1]]), "repeats 1 id"),
        (b"date,load\n2024-04-01,5\n2024-04-02,high\n", "is “high” for the id “2024-04-02”"),
        (b"date,load\n2024-04-01,5\n2024-04-02,inf\n", "must be a finite number"),
        (PUBLIC.assign(load=None), "no outcome"),
        (PUBLIC.assign(a=1, b=2).drop(columns="load"), "no column “load”"),
    ]:
        response = room.organizer.post(f"{API}/outcomes", {"file": named("o.csv", as_csv(content))})
        assert response.status_code == 400, content
        assert words in str(response.json())
    assert Competition.objects.get().solution_id == before

    file = named("o.csv", b"Date;Load\n01/04/2024;101,5\n02/04/2024;NA\n")
    room.organizer.pages.post("/c/line/manage/outcomes/", {"file": file})
    assert "1 of 15" in room.organizer.pages.get("/c/line/manage/outcomes/").text
    fields = definition(**Competition.objects.get().spec.model_dump(mode="json", exclude_none=True))
    fields["split"]["public"] = 0.2
    assert room.organizer.redefine(fields).status_code == 200
    solution = room.organizer.download("solution.csv").dropna()
    assert solution.to_numpy().tolist() == [["2024-04-01", 101.5, "Public"]]
    assert len(Competition.objects.get().solution.facts.uploads) == 1


def test_the_form_notices_rows_without_an_outcome():
    room = Classroom()
    table = named("load.csv", as_csv(LOAD.assign(load=LOAD.load.mask(LOAD.date > "2024-03-31"))))
    page = room.organizer.pages.post("/courses/stats/new/", {"files": table}, follow=True)
    assert "“load” is empty after 2024-03-31" in page.text
    preview = room.organizer.pages.post(page.request["PATH_INFO"], entries(page), follow=True)
    assert "No hidden row has an outcome yet" in preview.text
    assert Competition.objects.get().solution.facts.missing_outcomes == len(FUTURE)
