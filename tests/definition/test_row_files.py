"""A file for each row, from the upload to the debrief."""

import base64
import io
import re
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
import tomli_w
from django.core.files.storage import default_storage
from django.test.client import BOUNDARY, MULTIPART_CONTENT, RequestFactory, encode_multipart
from PIL import Image

from competition.core.models import Job
from competition.definition.models import Attachment, Competition, Handout, RowFiles, Table
from competition.organize.housekeeping.backup import back_up
from competition.organize.housekeeping.tidying import Tidier
from competition.organize.records.export import export_course
from competition.organize.running.actions import clone
from competition.site.webserver.body_limits import _limit_for
from tests.support.classroom import work
from tests.support.html_forms import entries
from tests.support.tables import as_csv, definition, named
from tests.support.zips import photographs, zipped


@pytest.fixture(autouse=True)
def worker_runs_while_a_call_waits(monkeypatch):
    def wait_for(job):
        work()
        job.refresh_from_db()
        return job

    for module in ("definition.api", "organize.api", "organize.running.attachment_views"):
        monkeypatch.setattr(f"competition.{module}.wait_for", wait_for)


PHOTOS = photographs(60)
TABLE = pd.DataFrame({"image": list(PHOTOS), "dish": [name.split("/")[0] for name in PHOTOS]})


def fields(**sections):
    data = {"outcome": "dish", "files": "image"}
    found = definition(**{"data": data, "score": {"metric": "accuracy"}, **sections})
    return {"split": {"hidden": 20, "seed": 3}} | {
        key: value
        for key, value in found.items()
        if key in sections or key not in ("references", "split", "unit")
    }


def parts(spec, files):
    sent = {"spec": named("c.toml", tomli_w.dumps(spec).encode())}
    return sent | ({"files": named("photos.zip", zipped(files))} if files else {})


def create(room, table=TABLE, files=PHOTOS, **sections):
    sent = parts(fields(**sections), files) | {"data": named("t.csv", as_csv(table))}
    return room.organizer.post("/competitions", sent)


def put(room, files, **sections):
    body = encode_multipart(BOUNDARY, parts(fields(**sections), files))
    return room.organizer.api.put("/api/v1/competitions/line", body, MULTIPART_CONTENT)


def zip_of(person, name, slug="line"):
    response = person.get(f"/competitions/{slug}/files/{name}")
    assert response.status_code == 200
    return zipfile.ZipFile(io.BytesIO(response.getvalue()))


def check_files(room, files=PHOTOS, slug="line"):
    """Each row's file is one of its own class, and every file is given out once."""
    get, originals = room.organizer.download, {v: k for k, v in files.items()}
    tables = get("train.csv", slug), get("test.csv", slug).merge(get("solution.csv", slug))
    for name, table in zip(("train_files.zip", "test_files.zip"), tables, strict=True):
        archive = zip_of(room.organizer, name, slug)
        assert archive.namelist() == sorted(table.id + ".png") == sorted(table.iloc[:, 1])
        for new, outcome in zip(table.iloc[:, 1], table.iloc[:, 2], strict=True):
            assert originals.pop(archive.read(new)).startswith(f"{outcome}/")
    assert not originals


def test_photographs_from_the_api_to_the_debrief_and_the_backup(room, tmp_path):
    answer = create(room, files=PHOTOS | {"notes.txt": b"unused"}).json()
    assert (answer["state"], answer["leaks"]) == ("open", [])
    assert "Left out 1 file that no row names: “notes.txt”." in answer["read_as"]
    check_files(room)
    ada, bo = room.student("ada"), room.student("bo")
    described = ada.get("/competitions/line").json()
    assert described["data"]["files"] == "image"
    assert {"train_files.zip", "test_files.zip"} < set(described["files"])
    assert Handout.objects.filter(name="test_files.zip").exists()
    overview = ada.pages.get("/c/line/").text
    assert "From each row&#x27;s file." in overview and "IMG" not in overview
    outsider = type(room)("other").organizer
    assert outsider.get("/competitions/line/files/test_files.zip").status_code == 404

    # The same zip again changes nothing, and another makes a new split.
    first = Competition.objects.get().solution_id
    assert put(room, PHOTOS | {"notes.txt": b"unused"}).json()["state"] == "open"
    assert put(room, dict(list(PHOTOS.items())[1:])).status_code == 400
    assert (Competition.objects.get().solution_id, RowFiles.objects.count()) == (first, 1)
    retaken = photographs(60, seed=1)
    assert put(room, retaken).json()["state"] == "open"
    check_files(room, retaken)
    assert RowFiles.objects.get().size == len(zipped(retaken))
    leaks = put(room, None, split={"hidden": 20, "seed": 4}).json()["leaks"]
    assert leaks == ["already_given_out"]
    room.organizer.post(
        "/competitions/line/open", {"accept": leaks}, content_type="application/json"
    )
    check_files(room, retaken)

    test, archive = ada.download("test.csv"), zip_of(ada, "test_files.zip")
    colours = [np.asarray(Image.open(archive.open(name))).mean((0, 1)) for name in test.image]
    guesses = test[["id"]].assign(dish=["pizza" if c[0] > c[1] else "salad" for c in colours])
    assert ada.submit(guesses)["public"]["score"] == 1
    bo.submit(guesses.assign(dish="pizza"))
    assert put(room, PHOTOS, split={"hidden": 20, "seed": 4}).status_code == 409

    body = {"metric": "balanced_accuracy"}
    rescored = room.organizer.post(
        "/competitions/line/rescore", body, content_type="application/json"
    )
    assert rescored.status_code == 200
    tidier = Tidier()
    tidier.tidy(), tidier.tidy()
    competition = Competition.objects.get()
    assert competition.solutions.count() == 1
    check_files(room, retaken)

    def pictures(person):
        for _ in range(2):  # the first visit asks for the debrief's parts
            page = person.pages.get("/c/line/debrief/").text
            work()
        assert "The hardest" in page
        return re.findall(r'src="data:image/jpeg;base64,([^"]+)"', page)

    room.organizer.post("/competitions/line/reveal")
    assert pictures(ada) == []
    changed = {"score": body, "split": {"hidden": 20, "seed": 4}}
    assert put(room, None, **changed, rules={"share_solution": True}).status_code == 200
    shown = [np.asarray(Image.open(io.BytesIO(base64.b64decode(p)))) for p in pictures(ada)]
    assert [picture.mean((0, 1)).argmax() for picture in shown] == [1] * 5  # bo missed the salads

    exported = zipfile.ZipFile(export_course(room.organizer.access().membership))
    assert exported.read("line/table_files.zip") == zipped(retaken)
    assert "line/test_files.zip" in exported.namelist()
    assert back_up(tmp_path / "backup.zip") == []
    stored = [competition.table.row_files.file, competition.solution.files["train_files.zip"]]
    assert {f"files/{name}" for name in stored} < {
        *zipfile.ZipFile(tmp_path / "backup.zip").namelist()
    }

    actor = room.organizer.user
    clone(actor=actor, original=competition, course=room.course, slug="again", fresh_split=True)
    work()
    room.organizer.api.delete("/api/v1/competitions/line?confirm=line")
    assert [default_storage.exists(name) for name in stored] == [True, False]
    check_files(room, retaken, "again")


def test_what_the_api_refuses_leaves_nothing_behind(room):
    for problem, sent in {
        "needs the zip": {"files": None},
        "must say which column": {"data": {"outcome": "dish", "inputs": []}},
        "outside the archive": {"files": PHOTOS | {"../x.png": b"x"}},
        "a split for each team": {"split": {"kind": "per_team"}},
    }.items():
        response = create(room, **sent)
        assert response.status_code == 400 and problem in response.text
    assert not RowFiles.objects.exists() and not Competition.objects.exists()


def test_an_unsafe_zip_is_refused_before_any_job(room):
    bomb = {"pizza/0.png": bytes(6 * 10**7)}
    for problem, files in {"outside the archive": {"../x.png": b"x"}, "200 times": bomb}.items():
        answers = [create(room, files=PHOTOS | files)]
        for beside in ([], [named("t.csv", as_csv(TABLE))]):
            dropped = [named("a.zip", zipped(PHOTOS | files)), *beside]
            answers.append(room.organizer.pages.post("/courses/stats/new/", {"files": dropped}))
        assert all(one.status_code == 400 and problem in one.text for one in answers)
    assert not Job.objects.exists() and not Table.objects.exists()


def test_only_the_routes_that_take_a_zip_have_room_for_one(room):
    paths = [
        "/courses/stats/new/",
        "/api/v1/competitions",
        "/api/v1/competitions/line",
        "/account/",
    ]
    limits = [_limit_for(room.organizer.user, RequestFactory().post(path)) for path in paths]
    assert [limit.size > 2.5e9 for limit in limits] == [True, True, True, False]


def test_logs_with_numbers_for_names_and_an_extra_test(room):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"log": [f"{n:04}" for n in range(60)], "year": [1, 1, 2] * 20})
    table["y"] = rng.normal(size=60).round(3)
    logs = {f"logs/{n}.XML": f"<run y='{y:+.3f}'/>".encode() for n, y in table[["log", "y"]].values}
    data = {"outcome": "y", "inputs": ["log"], "files": "log", "where": {"year": 1}}
    later = [{"name": "later", "where": {"year": 2}}]
    answer = create(room, table, logs, data=data, score={"metric": "mse"}, extra_tests=later)
    assert answer.json()["state"] == "open", answer.text
    archive = zip_of(room.student("ada"), "test_later_files.zip")
    rows = room.organizer.download("test_later.csv").merge(
        room.organizer.download("solution_later.csv")
    )
    assert len(rows) == len(archive.namelist()) == 20
    for row in rows.itertuples():
        assert archive.read(row.log).decode() == f"<run y='{row.y:+.3f}'/>"


IN_TOP_FOLDER = {f"food/{name}": content for name, content in PHOTOS.items()}


@pytest.mark.parametrize(
    "dropped",
    [
        {"food.zip": zipped(IN_TOP_FOLDER | {"__MACOSX/food/._x": b"", "food/README.txt": b"x"})},
        {"food.zip": zipped(IN_TOP_FOLDER | {"food/labels.csv": as_csv(TABLE)})},
        {"food.zip": zipped(PHOTOS), "labels.csv": as_csv(TABLE.assign(path=TABLE.image.str[:-4]))},
    ],
    ids=["folders", "table inside", "table beside"],
)
def test_the_form_needs_no_answer_changed(room, dropped):
    pages = room.organizer.pages
    files = [named(name, content) for name, content in dropped.items()]
    address = pages.post("/courses/stats/new/", {"files": files}).url
    work()
    answers = entries(pages.get(address))
    del answers["csrfmiddlewaretoken"]
    assert pages.post(address, answers | {"slug": "line"}).status_code == 302
    work()
    assert Competition.objects.get().solution.leaks == []
    check_files(room)
    assert entries(pages.get("/c/line/manage/edit/"))["data_files"] == answers["data_files"]


def test_what_students_get_depends_on_no_private_outcome(room):
    def given(table):
        assert create(room, table).json()["state"] == "open"
        solution, ada = room.organizer.download("solution.csv"), room.student(f"ada{len(seen)}")
        names = ada.get("/competitions/line").json()["files"]
        seen.append(
            {name: ada.get(f"/competitions/line/files/{name}").getvalue() for name in names}
        )
        archive, paths = zip_of(ada, "test_files.zip"), {v: k for k, v in PHOTOS.items()}
        room.organizer.api.delete("/api/v1/competitions/line?confirm=line")
        Handout.objects.all().delete()
        return [paths[archive.read(f"{id}.png")] for id in solution.id[solution.Usage == "Private"]]

    seen = []
    private = TABLE.image.isin(given(TABLE))
    given(TABLE.assign(dish=TABLE.dish.mask(private, TABLE.dish.iloc[::-1].to_numpy())))
    assert private.sum() == 10 and seen[0] == seen[1]


def tarred(files):
    with tarfile.open(fileobj=(sink := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return sink.getvalue()


def leaks_in(room, content, slug="line"):
    room.organizer.attach("more.zip", content, slug)
    work()
    [row] = room.organizer.get(f"/competitions/{slug}/attachments").json()["rows"]
    assert row["status"] == ("held" if row["leaks"] else "ready")
    return [(leak.kind, leak.message) for leak in Attachment.objects.get().leaks]


def test_an_attached_archive_of_hidden_rows_files_is_held_back(room):
    create(room)
    archive, paths = zip_of(room.organizer, "test_files.zip"), {v: k for k, v in PHOTOS.items()}
    own = {name: archive.read(name) for name in archive.namelist()}
    by_class = {f"{paths[data].split('/')[0]}/{name}": data for name, data in own.items()}
    renamed = {path.replace("/", "_"): data for path, data in PHOTOS.items()}
    nested = zipped({"inner.zip": zipped(PHOTOS)})
    for content in (*map(zipped, (PHOTOS, by_class, renamed)), nested, tarred(PHOTOS)):
        [(kind, message)] = leaks_in(room, content)
        assert kind == "attached_outcomes" and "holds 20 files of hidden rows under" in message
    assert room.student("ada").get("/competitions/line/files/more.zip").status_code == 404
    assert leaks_in(room, zipped({k: v for k, v in by_class.items() if "pizza" in k}))

    training = {path: data for path, data in PHOTOS.items() if data not in own.values()}
    in_a_folder = {f"test/{name}": data for name, data in own.items()}
    for harmless in (own, in_a_folder | training, photographs(60, seed=1)):
        assert leaks_in(room, zipped(harmless)) == []


def test_hidden_rows_files_are_found_in_another_competitions_attachment(room):
    room.open()
    assert leaks_in(room, zipped(PHOTOS)) == []
    assert create(room, slug="dishes", title="Dishes").json()["leaks"] == ["already_given_out"]
    retaken = photographs(60, seed=1)
    assert create(room, files=retaken, slug="again", title="Again").json()["state"] == "open"
    [(kind, message)] = leaks_in(room, zipped(retaken))
    assert kind == "attached_outcomes_of_another" and "hidden rows of “Again”" in message
