"""A competition in rounds, from its definition to the course's gradebook."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from competition.definition.models import Competition
from competition.definition.rounds.opening import open_due_rounds
from competition.organize.records.erasure import confirmation_for, erase
from competition.organize.records.export import export_course
from competition.submissions import teams
from competition.submissions.deadlines import reveal_on_schedule
from scoring.errors import BadInput
from scoring.spec import read_spec, validate_spec, write_spec
from tests.support.html_forms import entries
from tests.support.tables import as_csv, competition_files, definition, named
from tests.support.worker import work

JSON = {"content_type": "application/json"}
ROUNDS = [
    {"name": "a", "after": "2012-03-31", "until": "2012-04-12"},
    {"name": "b", "after": "2012-04-12"},
    {"name": "c", "after": "2012-04-30", "until": "2012-05-10"},
]
SALES = {
    "data": {"outcome": "sold", "inputs": ["date", "store"], "weight": "weight"},
    "split": {"kind": "time", "column": "date", "seed": 7},
    "score": {"metric": "mae"},
    "rules": {"daily_limit": 0, "team_size": 2, "refits": 0},
    "references": [{"name": "Constant", "model": "constant"}],
    "rounds": ROUNDS,
}


def sales():
    rng, days = np.random.default_rng(1), pd.date_range("2012-01-01", "2012-06-30")
    table = pd.DataFrame({"date": days.repeat(3), "store": ["n", "s", "w"] * len(days)})
    table["weight"] = np.where(table.date.dt.day_of_week == 5, 5, 1)
    table["sold"] = (100 + rng.normal(0, 10, len(table))).round(2)
    return table.assign(date=table.date.astype(str))


def call(person, path, body=None):
    return person.post(f"/competitions/{path}", body or {}, **JSON)


def hidden(room, slug):
    test = room.organizer.download("test.csv", slug)
    solution = room.organizer.download("solution.csv", slug)[["id", "Usage"]]
    return test.merge(solution).merge(sales(), on=["date", "store"])


def send(room, person, slug, noise):
    """Returns the private rows, with their errors."""
    rows = hidden(room, slug)
    rows["error"] = np.random.default_rng(noise).normal(0, noise, len(rows))
    sent = person.submit(pd.DataFrame({"id": rows.id, "sold": rows.sold + rows.error}), slug)
    assert sent["status"] == "scored"
    return rows[rows.Usage == "Private"]


def test_rounds_open_in_turn_and_are_pooled_and_graded(room):
    rules = [{"kind": "rank", "bands": [{"through": 1, "points": 7}, {"through": 2, "points": 3}]}]
    whole, teacher = room.open(sales(), **SALES, grading=rules), room.organizer
    ann, bob, cat = map(room.student, ("Ann", "Bob", "Cat"))
    assert whole.solution.leaks == []

    def states():
        return [one["state"] for one in ann.get("/competitions/line").json()["rounds"]]

    assert states() == ["open", "draft", "draft"]
    assert ann.board()["rows"] == []
    for person in (ann, teacher):
        assert person.get("/competitions/line/files/test.csv").status_code == 409
        assert person.upload(pd.DataFrame({"id": [1], "sold": [1]})).status_code == 409
    for step in ("line/reveal", "line/close", "line-b/open", "line-b/reopen", "line-b/reveal"):
        assert call(teacher, step).status_code == 409, step
    assert ann.get("/competitions/line-b/files/train.csv").status_code == 404

    teams.rename(access=ann.access("line-a"), name="Owls")
    teams.join(
        access=bob.access("line-a"), invitation=teams.team_of(ann.access("line-a")).invitation
    )
    first = send(room, ann, "line-a", 2)
    wrong = hidden(room, "line-a").query("Usage == 'Public'").iloc[:2]
    assert call(teacher, "line-a/rescore", {"outcomes": {wrong.id.iat[0]: 1234}}).status_code == 200
    assert call(teacher, "line-a/reveal").status_code == 200
    assert states() == ["revealed", "open", "draft"]
    train = ann.download("train.csv", "line-b")
    assert (train.date.max(), train.sold.max()) == ("2012-04-12", 1234)
    assert teams.team_of(bob.access("line-b")).name == "Owls"

    teams.leave(access=bob.access("line-b"))
    second = {
        person: send(room, person, "line-b", n) for person, n in ((ann, 3), (bob, 9), (cat, 1))
    }
    assert [row["team"] for row in cat.board()["rows"]] == ["Owls", "Constant"]
    call(teacher, "line-b/reveal")
    board = teacher.board()
    rows = {", ".join(row["members"]): row for row in board["rows"]}
    constant = sales().query("date <= '2012-03-31'")
    constant = np.quantile(constant.sold, 0.5, weights=constant.weight, method="inverted_cdf")
    missed = first.assign(error=first.sold - constant)
    for name, parts in (("Ann", [first, second[ann]]), ("Cat", [missed, second[cat]])):
        both = pd.concat(parts)
        expected = np.average(both.error.abs(), weights=both.weight)
        assert rows[name]["score"] == pytest.approx(expected, rel=1e-9 if name == "Ann" else 0.01)
        assert rows[name]["n"] == len(both)
    assert "a (scored as “Constant”)" in rows["Cat"]["flags"][0]["message"]
    assert [rows[name]["rounds_won"] for name in ("Ann", "Bob", "Cat")] == [["a"], ["a"], ["b"]]
    assert [one["winners"] for one in board["rounds"]] == [["Owls"], [cat.membership.alias]]
    assert bob.board()["own"]["score"] == rows["Bob"]["score"] > rows["Ann"]["score"]

    # A late correction reaches the open round, and a new score reaches them all.
    call(teacher, "line-a/rescore", {"outcomes": {wrong.id.iat[1]: 2345}})
    work()
    assert ann.download("train.csv", "line-c").sold.max() == 2345
    assert call(teacher, "line-a/rescore", {"metric": "rmse"}).status_code == 409
    assert call(teacher, "line/rescore", {"metric": "rmse"}).status_code == 200
    both = pd.concat([first, second[ann]])
    rmse = np.average(both.error**2, weights=both.weight) ** 0.5
    assert ann.board()["own"]["score"] == pytest.approx(rmse)

    grades = pd.read_csv(io.BytesIO(teacher.get("/competitions/line/grades.csv").getvalue()))
    assert grades.set_index("Name").Points["Ann"] == 7
    assert sorted(grades.Points) == [0, 3, 7]
    assert set(grades.Provisional) == {"1 round still to be revealed."}
    call(teacher, "line-a/grades/rules", {"grading": rules})
    course = teacher.get("/courses/stats/grades").json()
    assert (course["possible"], len(course["left_out"])) == (7, 1)

    call(teacher, "line-c/reveal")
    assert call(teacher, "line/grades/release").status_code == 200
    assert ann.get("/competitions/line/grading").json()["points"] == 7
    for page in ("", "leaderboard/", "grading/"):
        assert ann.pages.get(f"/c/line/{page}").status_code == 200
    for page in ("manage/", "projector/", "grades/"):
        assert teacher.pages.get(f"/c/line/{page}").status_code == 200
    assert (
        "line-b/train.csv" in zipfile.ZipFile(export_course(teacher.access().membership)).namelist()
    )
    erase(actor=teacher.user, student=cat.membership, typed_name=confirmation_for(cat.membership))
    assert cat.membership.alias not in str(teacher.board())
    assert teacher.api.delete("/api/v1/competitions/line-a?confirm=line-a").status_code == 409
    assert teacher.api.delete("/api/v1/competitions/line?confirm=line").status_code == 204
    assert not Competition.objects.exists()


def test_the_schedule_and_edits_never_open_a_round_early(room, clock):
    clock("2030-03-01T12:00+00:00")
    times = [{"reveals": "2030-03-08T12:00"}, {"opens": "2030-03-02T12:00"}]
    fields = SALES | {"rounds": [one | own for one, own in zip(ROUNDS, times, strict=False)]}
    room.open(sales(), **fields)
    teacher, ann = room.organizer, room.student("Ann")
    send(room, ann, "line-a", 2)
    for name, slug in (("early.csv", "line"), ("late.csv", "line-a")):
        teacher.attach(name, sales().query("date > '2012-04-12'"), slug)
    teacher.attach("notes.txt", b"Sales are daily.")
    work()
    assert ann.get("/competitions/line-a").json()["files"][3:] == ["notes.txt"]
    clock("2030-03-05T12:00+00:00")
    fields["rounds"][1] |= {"opens": "2030-03-01T00:00", "closes": "2030-03-20T00:00"}
    assert teacher.redefine(definition(**fields, title="Sales")).status_code == 200
    open_due_rounds()
    assert ann.get("/competitions/line-b").status_code == 404
    assert teacher.redefine(definition(**fields | {"rounds": ROUNDS})).status_code == 409
    clock("2030-03-08T13:00+00:00")
    reveal_on_schedule()
    second = ann.get("/competitions/line-b").json()
    assert (second["state"], second["title"]) == ("open", "Sales: b")
    assert second["rules"]["closes"].startswith("2030-03-20")

    # Another competition that hides what a round trains on is a real leak.
    other = SALES | {"rounds": [], "split": SALES["split"] | {"after": "2012-04-05"}}
    made = teacher.post("/competitions", competition_files(sales(), definition("other", **other)))
    assert made.json()["leaks"] == ["already_given_out"]
    clash = SALES | {"rounds": [{"name": "b", "after": "2012-04-12"}]}
    made = teacher.redefine(definition("line", **clash), "other")
    assert made.status_code == 409
    empty = SALES | {"rounds": [*ROUNDS, {"name": "d", "after": "2013-01-01"}]}
    made = teacher.post("/competitions", competition_files(sales(), definition("empty", **empty)))
    assert "In round “d”" in made.json()["detail"]
    assert not Competition.objects.filter(slug__startswith="empty").exists()


def test_late_work_in_a_round_costs_points_overall_and_lowers_no_mark(room, clock):
    clock("2030-03-01T12:00+00:00")
    late = {"closes": "2030-03-02T12:00", "late_until": "2030-03-09T12:00", "late_penalty": 10}
    rules = [{"kind": "rank", "bands": [{"through": 1, "points": 10}, {"through": 2, "points": 5}]}]
    fields = SALES | {"rounds": ROUNDS[:2], "rules": SALES["rules"] | late, "grading": rules}
    room.open(sales(), **fields)
    teacher, (ann, bob, cat) = room.organizer, map(room.student, ("Ann", "Bob", "Cat"))
    for person, noise in ((ann, 2), (bob, 4), (cat, 1)):
        send(room, person, "line-a", noise)
    call(teacher, "line-a/reveal")
    send(room, ann, "line-b", 2)
    send(room, bob, "line-b", 4)
    clock("2030-03-04T06:00+00:00")
    send(room, cat, "line-b", 1)
    send(room, bob, "line-b", 30)
    clock("2030-03-10T12:00+00:00")
    assert call(teacher, "line-b/reveal").status_code == 200
    assert call(teacher, "line/grades/release").status_code == 200
    grades = pd.read_csv(io.BytesIO(teacher.get("/competitions/line/grades.csv").getvalue()))
    assert grades.set_index("Name").Points.to_dict() == {"Ann": 10, "Bob": 5, "Cat": 8}
    assert "2 days late, which costs 20%" in cat.pages.get("/c/line/grading/").text
    assert teacher.pages.get("/c/line/grades/").status_code == 200


def test_outcomes_uploaded_for_one_round_are_in_the_next_ones_training_rows(room):
    table, teacher, ann = sales(), room.organizer, room.student("Ann")
    future = table.assign(sold=table.sold.where(table.date <= "2012-03-31"))
    room.open(future, **SALES | {"split": SALES["split"] | {"outcomes_later": True}})
    errors = []
    for slug, following, end in (("line-a", "line-b", "04-12"), ("line-b", "line-c", "04-30")):
        rows = ann.download("test.csv", slug).merge(table, on=["date", "store"])
        ann.submit(rows[["id"]].assign(sold=99), slug)
        file = {"file": named("outcomes.csv", as_csv(rows[["id", "sold"]]))}
        assert teacher.post(f"/competitions/{slug}/outcomes", file).status_code == 200
        call(teacher, f"{slug}/reveal")
        known = table[table.date <= f"2012-{end}"].sold
        assert sorted(ann.download("train.csv", following).sold) == sorted(known)
        errors.append(hidden(room, slug).query("Usage == 'Private'"))
    both = pd.concat(errors)
    expected = np.average((both.sold - 99).abs(), weights=both.weight)
    assert ann.board()["own"]["score"] == pytest.approx(expected)
    file = {"file": named("outcomes.csv", b"id,sold\n1,1\n")}
    assert teacher.post("/competitions/line/outcomes", file).status_code == 409


def test_outcomes_that_come_after_a_reveal_reach_the_overall_board_and_the_later_rounds(room):
    table, teacher, ann = sales(), room.organizer, room.student("Ann")
    future = table.assign(sold=table.sold.where(table.date <= "2012-03-31"))
    room.open(future, **SALES | {"split": SALES["split"] | {"outcomes_later": True}})
    rows = ann.download("test.csv", "line-a").merge(table, on=["date", "store"])
    ann.submit(rows[["id"]].assign(sold=rows.sold + 3), "line-a")
    call(teacher, "line-a/reveal")
    assert ann.board()["rows"] == []
    assert ann.pages.get("/c/line/leaderboard/").status_code == 200
    file = {"file": named("outcomes.csv", as_csv(rows[["id", "sold"]]))}
    assert teacher.post("/competitions/line-a/outcomes", file).status_code == 200
    assert ann.board()["own"]["score"] == pytest.approx(3)
    assert call(teacher, "line/rescore", {"metric": "mse"}).status_code == 200
    assert ann.board()["own"]["score"] == pytest.approx(9)
    assert ann.download("train.csv", "line-b").date.max() == "2012-04-12"
    call(teacher, "line-b/reveal")
    assert ann.download("train.csv", "line-c").date.max() == "2012-04-12"


def test_the_form_makes_weekly_rounds_and_a_clone_has_no_schedule(room):
    room.open(sales(), **SALES | {"rounds": []})
    pages = room.organizer.pages
    answers = entries(pages.get("/c/line/manage/edit/")) | {
        "rounds_count": "3",
        "rounds_after": "2012-02-29",
        "rounds_length": "1 month",
        "rounds_closes": "2040-03-01T18:00",
    }
    assert pages.post("/c/line/manage/edit/", answers).status_code == 302
    spec = Competition.objects.get(slug="line").spec
    assert [(str(one.until), one.closes.day) for one in spec.rounds] == [
        ("2012-03-31", 1),
        ("2012-04-30", 8),
        ("2012-05-31", 15),
    ]
    assert read_spec(write_spec(spec).encode()) == spec
    assert "round-3" in pages.get("/c/line/manage/", follow=True).text
    pages.post("/c/line/manage/edit/", entries(pages.get("/c/line/manage/edit/")))
    assert Competition.objects.get(slug="line").spec == spec
    pages.post("/c/line/manage/clone/", {"course": "stats", "slug": "copy"})
    assert Competition.objects.get(slug="copy-round-2").deadline is None


@pytest.mark.parametrize(
    ("rounds", "sentence"),
    [
        ([ROUNDS[0], {"name": "b", "after": "2012-04-11"}], "overlap"),
        ([ROUNDS[1], ROUNDS[0]], "overlap"),
        ([ROUNDS[0] | {"until": "2012-03-31"}], "is empty"),
        ([ROUNDS[0], ROUNDS[1] | {"name": "a"}], "more than once"),
        ([ROUNDS[0], {"name": "b", "after": 3}], "all by numbers"),
        ([{"name": f"r{n}", "after": n} for n in range(53)], "at most 52"),
    ],
)
def test_rounds_that_cannot_work_get_a_sentence(rounds, sentence):
    with pytest.raises(BadInput, match=sentence):
        validate_spec(definition(**SALES | {"rounds": rounds}))
