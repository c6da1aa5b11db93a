"""What one round's outcomes mean for the later rounds."""

import io
import zipfile

import pandas as pd
import pytest

from competition.core.errors import Conflict
from competition.definition.models import Competition, Table
from competition.definition.rounds.opening import open_due_rounds
from competition.leaderboard.grades.book import why_provisional
from competition.organize.housekeeping.tidying import unused_solutions
from competition.organize.running import benchmarks, rescoring
from competition.organize.running.rescoring import start_rescore
from scoring.errors import BadInput
from tests.rounds.test_rounds import SALES, call, sales
from tests.support.html_forms import entries
from tests.support.tables import as_csv, competition_files, definition, named
from tests.support.worker import work

LATER = SALES | {"split": SALES["split"] | {"outcomes_later": True}}
DAY = "2012-04-03"  # a day that round a hides


def future():
    return sales().assign(sold=lambda table: table.sold.where(table.date <= "2012-03-31"))


def id_of(room, slug, store="n", day=DAY):
    rows = pd.concat([room.organizer.download(name, slug) for name in ("train.csv", "test.csv")])
    return rows.set_index(["date", "store"]).id[day, store]


def correct(room, slug, value, store="n"):
    return call(room.organizer, f"{slug}/rescore", {"outcomes": {id_of(room, slug, store): value}})


def upload(room, slug, table):
    rows = room.organizer.download("test.csv", slug).merge(table, on=["date", "store"])
    file = {"file": named("outcomes.csv", as_csv(rows[["id", "sold"]]))}
    assert room.organizer.post(f"/competitions/{slug}/outcomes", file).status_code == 200


def trained_on(room, slug, store="n"):
    train = room.organizer.download("train.csv", slug)
    return train.set_index(["date", "store"]).sold[DAY, store]


def reveal(room, *slugs):
    for slug in slugs:
        assert call(room.organizer, f"{slug}/reveal").status_code == 200


def test_one_correction_after_another_reaches_every_round_that_has_opened(room):
    room.open(sales(), **SALES)
    reveal(room, "line-a", "line-b")
    assert correct(room, "line-a", 1111, "n").status_code == 200
    assert correct(room, "line-a", 2222, "s").status_code == 200
    work()
    for slug in ("line-b", "line-c"):
        assert [trained_on(room, slug, store) for store in "ns"] == [1111, 2222]
    assert "Download train.csv again" in Competition.objects.get(slug="line-c").notice


def test_a_rescore_in_one_round_holds_up_the_others_and_the_next_opening(room, monkeypatch):
    room.open(sales(), **SALES)
    reveal(room, "line-a")
    first, outcomes = Competition.objects.get(slug="line-a"), {id_of(room, "line-a"): 1111}
    with monkeypatch.context() as patched:
        patched.setattr(Table, "is_small", property(lambda _: False))
        start_rescore(actor=room.organizer.user, competition=first, score={}, outcomes=outcomes)
    assert "running already" in correct(room, "line-b", 5).json()["detail"]
    second = Competition.objects.get(slug="line-b")
    for one in (second, second.whole):
        assert sum("A rescore is running" in why for why in why_provisional(one)) == 1
    with pytest.raises(Conflict, match="A rescore is running"):
        benchmarks.rename(actor=room.organizer.user, competition=second, pk=1, name="Forest")
    reveal(room, "line-b")
    assert Competition.objects.get(slug="line-c").state == "draft"
    work()
    open_due_rounds()
    assert Competition.objects.get(slug="line-c").state == "open"
    assert [trained_on(room, slug) for slug in ("line-b", "line-c")] == [1111, 1111]


def test_a_correction_that_a_later_round_cannot_take_changes_no_round(room, monkeypatch):
    room.open(sales(), **SALES)
    reveal(room, "line-a")
    before = dict(Competition.objects.values_list("slug", "solution"))
    build, unused = rescoring.build_standings, []

    def fail_in_b(solution):
        if solution.competition.round_name == "b":
            unused.append(unused_solutions())
            raise BadInput("It can't.")
        build(solution)

    monkeypatch.setattr(rescoring, "build_standings", fail_in_b)
    assert correct(room, "line-a", 1111).json()["detail"] == "In round “b”: It can't."
    assert dict(Competition.objects.values_list("slug", "solution")) == before
    assert unused == [set()]  # tidying spared what the job had built


def test_the_latest_word_on_an_outcome_reaches_the_next_round_and_a_clone(room):
    room.open(future(), **LATER)
    upload(room, "line-a", sales())
    for store in "ns":
        correct(room, "line-a", 1111, store)
    reveal(room, "line-a")
    correct(room, "line-b", 2222, "n")
    upload(room, "line-a", sales().query("date == @DAY and store == 's'").assign(sold=3333))
    reveal(room, "line-b")
    room.organizer.pages.post("/c/line/manage/clone/", {"course": "stats", "slug": "copy"})
    work()
    for slug in ("line-b", "line-c", "copy-b"):
        assert [trained_on(room, slug, store) for store in "ns"] == [2222, 3333], slug


def test_an_open_round_trains_on_late_outcomes_and_keeps_its_entries(room, monkeypatch):
    monkeypatch.setattr("scoring.refits.folds.MANY_ROWS", 91 * 3)  # the upload passes it
    references = [{"name": "Last", "model": "last"}]
    room.open(future(), **LATER | {"rules": {"daily_limit": 0}, "references": references})
    ann, table = room.student("Ann"), sales()
    reveal(room, "line-a")
    test, folds = (ann.download(name, "line-b") for name in ("test.csv", "folds.csv"))
    ann.submit(test[["id"]].assign(sold=99), "line-b")
    asked = [
        pd.concat([folds.id[folds[name] == "check"], test.id]).to_frame().assign(split=number)
        for number, name in enumerate(folds.columns[1:], 1)
    ]
    file = {"file": named("refit.csv", as_csv(pd.concat(asked).assign(sold=99))), "method": "Flat"}
    assert ann.post("/competitions/line-b/refits", file).status_code == 202
    work()
    refit = ann.get("/competitions/line-b/refits").json()
    for day in ("2012-04-05", "2012-04-12"):
        upload(room, "line-a", table[table.date <= day])
        train, known = ann.download("train.csv", "line-b"), table[table.date <= day]
        assert train[["date", "sold"]].values.tolist() == known[["date", "sold"]].values.tolist()
    assert pd.concat([train.id, test.id]).is_unique
    assert ann.download("test.csv", "line-b").equals(test)
    longer = ann.download("folds.csv", "line-b")
    assert longer.id.equals(train.id) and longer.dropna(thresh=2).equals(folds.dropna(thresh=2))
    assert ann.get("/competitions/line-b/refits").json() == refit
    assert ann.pages.get("/c/line-b/").text.count("Download train.csv again") == 1

    upload(room, "line-b", table)
    reveal(room, "line-b")
    usage = room.organizer.download("solution.csv", "line-b")[["id", "Usage"]]
    private = test.merge(usage).query("Usage == 'Private'").merge(table, on=["date", "store"])
    at_first = table[table.date <= "2012-03-31"]  # so the bar stays where Ann saw it
    last = private.store.map(at_first.groupby("store").sold.last())
    scores = {row["team"]: row["score"] for row in ann.board("final", "line-b")["rows"]}
    for team, predicted in (("Last", last), (ann.membership.alias, 99)):
        errors = (private.sold - predicted).abs() * private.weight
        assert scores[team] == pytest.approx(errors.sum() / private.weight.sum())


def test_late_rows_change_neither_the_default_references_nor_their_scores(room):
    table, fields = sales().query("date > '2012-03-27'"), definition(**LATER)
    del fields["references"]
    first = table.assign(sold=table.sold.mask(table.date.between("2012-04-01", "2012-04-12")))
    assert room.organizer.post("/competitions", competition_files(first, fields)).status_code == 201
    reveal(room, "line-a")

    def references():
        rows = room.organizer.board("final", "line-b")["rows"]
        return {row["team"]: row["score"] for row in rows}

    before = references()
    upload(room, "line-a", table)  # the training rows now span a week, and so a season
    assert room.organizer.download("train.csv", "line-b").date.max() == "2012-04-12"
    assert "Trend" in before and references() == pytest.approx(before)


def test_a_closed_round_keeps_the_training_rows_that_its_class_had(room):
    room.open(future(), **LATER)
    reveal(room, "line-a")
    call(room.organizer, "line-b/close")
    upload(room, "line-a", sales())
    assert room.organizer.download("train.csv", "line-b").date.max() == "2012-03-31"
    assert Competition.objects.get(slug="line-b").notice == ""
    reveal(room, "line-b")
    assert room.organizer.download("train.csv", "line-c").date.max() == "2012-04-12"


def test_late_training_rows_bring_their_files(room):
    table = future().query("date > '2012-03-25'").reset_index(drop=True)
    table["note"] = table.date + table.store + ".txt"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in table.note:
            archive.writestr(name, name)
    fields = definition(**LATER | {"data": SALES["data"] | {"files": "note"}})
    files = competition_files(table, fields) | {"files": named("notes.zip", packed.getvalue())}
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(Table, "is_small", property(lambda _: True))
        assert room.organizer.post("/competitions", files).json()["state"] == "open"
        reveal(room, "line-a")
        upload(room, "line-a", sales())
    train = room.organizer.download("train.csv", "line-b")
    sent = room.organizer.get("/competitions/line-b/files/train_files.zip").getvalue()
    archive = zipfile.ZipFile(io.BytesIO(sent))
    assert train.date.max() == "2012-04-12"
    assert [archive.read(name).decode() for name in train.note] == list(
        train.date + train.store + ".txt"
    )


def test_no_round_hides_a_row_of_an_extra_test_that_an_earlier_one_revealed(room):
    fields = SALES | {
        "data": SALES["data"] | {"where": {"store": ["n", "s"]}},
        "extra_tests": [{"name": "west", "where": {"store": "w"}}],
        "rules": SALES["rules"] | {"share_solution": True},
    }
    room.open(sales(), **fields)
    ann, days = room.student("Ann"), []
    for slug in ("line-a", "line-b", "line-c"):
        asked = ann.download("test_west.csv", slug)
        reveal(room, slug)
        assert set(ann.download("solution_west.csv", slug).id) == set(asked.id)
        days += sorted(asked.date)
    assert days == sorted(set(sales().query("date <= '2012-05-10'").date))

    fields["data"] |= {"where": {"weight": 1}}
    fields["extra_tests"] = [{"name": "once", "where": {"date": "2012-01-07"}}]
    made = room.organizer.post(
        "/competitions", competition_files(sales(), definition("other", **fields))
    )
    assert (
        "In round “b”: In extra_tests, “once” has no row after 2012-04-12" in made.json()["detail"]
    )


def test_the_form_keeps_an_extra_tests_cut_while_the_split_is_by_time(room):
    west = {"name": "west", "where": {"store": "w"}, "after": "2012-05-31"}
    data = SALES["data"] | {"where": {"store": "n"}}
    room.open(sales(), **SALES | {"data": data, "extra_tests": [west], "rounds": []})
    pages, edit = room.organizer.pages, "/c/line/manage/edit/"
    for change, first in (({"test_wanted": "s"}, "06-01"), ({"split_kind": "random"}, "01-01")):
        assert pages.post(edit, entries(pages.get(edit)) | change).status_code == 302
        rows = room.organizer.download("test_west.csv")
        assert (set(rows.store), rows.date.min()) == ({"s"}, f"2012-{first}")
