"""Side tables, a codebook and a model answer, from upload to clone and export."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.core.files.storage import default_storage

from competition.core import audit
from competition.core.file_names import safe_name
from competition.core.models import Job
from competition.definition.attachments import actions
from competition.definition.models import Attachment
from competition.organize.running.actions import clone
from competition.organize.running.rescoring import start_rescore
from tests.support.classroom import work
from tests.support.futures import FUTURE, open_future, upload
from tests.support.tables import as_csv, definition, line_table, named, zipped

API, PAGE = "/competitions/line", "/c/line/manage/attachments/"
OWN = ["train.csv", "test.csv", "sample_submission.csv"]


def attached_for(person, slug="line"):
    files = person.get(f"/competitions/{slug}").json()["files"]
    return [name for name in files if name not in (*OWN, "folds.csv")]


def statuses(organizer, slug="line"):
    rows = organizer.get(f"/competitions/{slug}/attachments").json()["rows"]
    return {row["name"]: row["status"] for row in rows}


def is_unknown_to(student, name):
    """It answers as a name that was never attached, and no page has it."""
    answer, absent = (student.get(f"{API}/files/{one}") for one in (name, "never.csv"))
    on_page = name in student.pages.get("/c/line/").text or name in attached_for(student)
    return (answer.status_code, answer.content, on_page) == (404, absent.content, False)


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("Code book (v2).pdf", "Code_book_v2.pdf"),
        ('../..\\a\r\nb";%?#.csv', "a_b.csv"),
        ("Ｔrain.csv. ", "Train.csv"),
        ("données_数据\u202e.tar.gz", "données_数据.tar.gz"),
        ("NUL.txt", "file_NUL.txt"),
        ("...", "file"),
        ("é" * 200 + ".xlsx", "é" * 57 + ".xlsx"),
    ],
)
def test_names_are_made_safe(sent, kept):
    assert safe_name(sent) == safe_name(kept) == kept


def test_a_course_with_orders_beside_its_customers(room):
    rng = np.random.default_rng(0)
    orders = pd.DataFrame({"customer": rng.integers(1, 201, 900), "amount": rng.gamma(2, 9, 900)})
    spent = orders.groupby("customer").amount.sum()
    table = line_table().assign(customer=range(1, 201))
    table["y"] = table.customer.map(spent).fillna(0) + rng.normal(0, 5, 200)
    room.open(table, data={"outcome": "y", "inputs": ["x"], "id": "customer"})
    teacher, ada = room.organizer, room.student("ada")
    assert teacher.attach("orders.csv", orders).json()["status"] == "ready"
    teacher.attach("Code book.html", b"<html><script>1</script>first")
    first = Attachment.objects.get(name="Code_book.html").file
    assert teacher.attach("code book.HTML", b"<html>second").status_code == 201
    teacher.attach("answer.py", b"import numpy\n", audience="after_reveal")
    assert attached_for(ada) == ["code_book.HTML", "orders.csv"] and is_unknown_to(ada, "answer.py")
    assert not default_storage.exists(first)
    book = ada.pages.get("/c/line/files/code_book.HTML")
    assert book.getvalue() == b"<html>second"
    assert book["Content-Disposition"] == 'attachment; filename="code_book.HTML"'
    assert book["Content-Type"] == "application/octet-stream"
    assert book["X-Content-Type-Options"] == "nosniff"

    totals, test = ada.download("orders.csv").groupby("customer").amount.sum(), ada.download(OWN[1])
    sent = ada.submit(test[["customer"]].assign(y=test.customer.map(totals).fillna(0)))
    assert 15 < sent["public"]["score"] < 40  # the noise's variance is 25

    for name in ("TRAIN.csv", "Folds.CSV", "x_Files.zip", "solution.csv.", "ｔest.csv"):
        assert teacher.attach(name, b"a").status_code == 409
    assert teacher.attach("a.txt", b"").status_code == 400
    assert teacher.attach("a.txt", b"a", audience="staff").status_code == 400
    assert ada.api.delete(f"/api/v1{API}/attachments/orders.csv").status_code == 403
    assert teacher.api.delete(f"/api/v1{API}/attachments/orders.csv").status_code == 204
    assert teacher.api.delete(f"/api/v1{API}/attachments/orders.csv").status_code == 404
    teacher.post(f"{API}/reveal")
    assert attached_for(ada) == ["answer.py", "code_book.HTML"]
    export = zipfile.ZipFile(io.BytesIO(teacher.pages.get("/courses/stats/export/").getvalue()))
    assert export.read("line/attachments/answer.py") == b"import numpy\n"
    assert b'"answer.py","after_reveal"' in export.read("line/attachments.csv")


def test_a_leak_waits_for_its_check_and_then_for_the_organizer(room):
    competition, teacher, ada = room.open(), room.organizer, room.student("ada")
    teacher.pages.post(PAGE, {"file": named("all.zip", zipped({"raw.csv": line_table()}))})
    assert statuses(teacher) == {"all.zip": "checking"} and is_unknown_to(ada, "all.zip")
    assert teacher.post(f"{API}/attachments/all.zip/accept").status_code == 409
    work()
    assert statuses(teacher) == {"all.zip": "held"} and is_unknown_to(ada, "all.zip")
    assert "Held back from the class" in teacher.pages.get("/c/line/manage/").text
    page = teacher.pages.get(PAGE)
    assert "“raw.csv” gives away “y” for 80 hidden rows" in page.text
    stale = {"accept": "all.zip", "version": page.context["standings"][0].version}
    assert teacher.attach("all.zip", line_table()).json()["leaks"] == ["attached_outcomes"]
    assert teacher.pages.post(PAGE, stale).status_code == 409 and is_unknown_to(ada, "all.zip")
    assert teacher.post(f"{API}/attachments/all.zip/accept").json()["status"] == "ready"
    assert attached_for(ada) == ["all.zip"]
    assert audit.trail(competition)[0].text.startswith("Accepted a leak in “all.zip”")

    # Training rows are harmless until another split hides some of them.
    assert teacher.attach("rows.csv", ada.download("train.csv")).json()["status"] == "ready"
    teacher.attach("test_later.csv", b"a,b\n1,2\n")
    copy = clone(
        actor=teacher.user, original=competition, course=room.course, slug="b", fresh_split=True
    )
    work()
    assert statuses(teacher, "b") == {
        "all.zip": "held",
        "rows.csv": "held",
        "test_later.csv": "ready",
    }
    copy.refresh_from_db()
    assert any("“all.zip”, attached to" in one.message for one in copy.solution.leaks)
    teacher.api.delete("/api/v1/competitions/b?confirm=b")
    assert not Attachment.objects.filter(competition=copy.pk) and len(ada.download("rows.csv"))
    data = {"outcome": "y", "inputs": ["x"], "where": {"kind": ["a", "b"]}}
    tests = [{"name": "later", "where": {"kind": "c"}}]
    changed = teacher.redefine(definition(data=data, split={"seed": 8}, extra_tests=tests))
    assert changed.status_code == 200, changed.content
    held = {"all.zip": "held", "rows.csv": "held"}
    assert statuses(teacher) == held | {"attached_test_later.csv": "ready"}


def test_corrected_outcomes_are_looked_for_again(room):
    room.open()
    teacher, ada = room.organizer, room.student("ada")
    errata = teacher.download("solution.csv").head(8)[["id"]].assign(y=np.arange(8) + 0.125)
    assert teacher.attach("errata.csv", errata).json()["status"] == "ready"
    teacher.attach("all.csv", line_table())
    teacher.post(f"{API}/attachments/all.csv/accept")
    start_rescore(
        actor=teacher.user,
        competition=teacher.access().competition,
        score={},
        outcomes=dict(zip(errata.id.astype(str), errata.y, strict=True)),
    )
    work()
    assert statuses(teacher) == {"all.csv": "ready", "errata.csv": "held"}
    assert is_unknown_to(ada, "errata.csv")


def test_a_side_table_that_is_another_competition_s_table(room):
    room.open()
    teacher, rng = room.organizer, np.random.default_rng(1)
    weather = pd.DataFrame({"wind": rng.normal(size=200), "rain": rng.normal(size=200)}).round(4)
    assert teacher.attach("weather.csv", weather).json()["status"] == "ready"
    made = room.open(weather, "rain", data={"outcome": "rain", "inputs": ["wind"]})
    [leak] = made.solution.leaks
    assert leak.kind == "already_given_out"
    assert leak.message.startswith("“weather.csv”, attached to “A noisy line”, gives away “rain”")
    again = teacher.attach("weather.csv", weather).json()
    assert again["leaks"] == ["attached_outcomes_of_another"]


def test_outcomes_for_after_the_reveal_follow_the_rule_on_sharing(room):
    room.open()
    teacher, ada = room.organizer, room.student("ada")
    assert teacher.attach("y.csv", line_table(), audience="after_reveal").json()["status"] == "held"
    teacher.post(f"{API}/reveal")
    assert is_unknown_to(ada, "y.csv")
    teacher.redefine(definition(rules={"daily_limit": 0, "share_solution": True}))
    assert ada.get(f"{API}/files/y.csv").getvalue() == as_csv(line_table())


def test_limits_and_a_check_that_fails(room, monkeypatch):
    room.open()
    teacher, ada = room.organizer, room.student("ada")
    monkeypatch.setattr(actions, "MOST_ATTACHMENTS", 1)
    monkeypatch.setattr(actions, "MOST_BYTES", 1000)
    files = [named("a.zip", zipped({"a.txt": b"a"})), named("b.txt", b"b")]
    assert "no room for “b.txt”" in teacher.pages.post(PAGE, {"file": files}, follow=True).text
    assert teacher.attach("a.zip", b"a" * 1001).status_code == 413
    Job.objects.filter(status="queued").update(status="failed", problems=["It took too long."])
    shown = teacher.get(f"{API}/attachments/a.zip").json()
    assert (shown["status"], shown["leaks"]) == ("held", ["not_checked"])
    assert is_unknown_to(ada, "a.zip")
    teacher.post(f"{API}/attachments/a.zip/accept")
    assert attached_for(ada) == ["a.zip"]


@pytest.mark.django_db(transaction=True)
def test_an_attachment_is_checked_against_outcomes_as_they_arrive(room):
    open_future(room)
    ada, path = room.student("ada"), f"{API}/files/meter.csv"
    assert room.organizer.attach("meter.csv", FUTURE).json()["status"] == "ready"
    assert ada.get(path).status_code == 200
    upload(room, FUTURE)
    assert ada.get(path).status_code == 404
