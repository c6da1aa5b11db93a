"""Refits in a course's records: export, erasure and deletion."""

import io
import zipfile

import pandas as pd
import pytest
from django.core.files.storage import default_storage

from competition.organize.records.erasure import erase
from competition.refits.models import Refit
from competition.submissions import teams
from tests.support.classroom import work
from tests.support.refits import line, nearest, refit
from tests.support.tables import line_predictions


def test_refits_are_exported_erased_and_deleted_with_the_rest(room):
    room.open(rules={"refits": 2, "team_size": 2})
    ada, bo, cy = (room.student(name) for name in ("Ada Lovelace", "Bo Chen", "Cy Young"))
    shared = refit(ada, line, note="Ada's line", settings="k = 1")
    refit(bo, nearest(3), note="after Lovelace", settings="k = 3, idea = Ada Lovelace")
    said = line_predictions(bo.download("test.csv"))
    bo.submit(said, settings='{"k": 3, "with": ["Cy Young"], "Cy Young": 1}')
    ada.submit(said.assign(y=0), settings="k = 4")
    refit(cy, nearest(5))
    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    files = list(Refit.objects.order_by("pk").values_list("file", flat=True))

    exported = room.organizer.pages.get("/courses/stats/export/").getvalue()
    with zipfile.ZipFile(io.BytesIO(exported)) as archive:
        first = pd.read_csv(archive.open("line/refits.csv")).iloc[0]
        own = ada.pages.get(f"/c/line/refits/{shared['id']}/file").getvalue()
        assert archive.read(f"line/{first.file}") == own
        assert pd.read_csv(archive.open("line/folds.csv")).equals(ada.download("folds.csv"))
    assert (first.cv_score, first.settings) == (pytest.approx(shared["cv"]["score"]), '{"k": 1}')

    for person in (ada, cy):
        erase(actor=room.organizer.user, student=person.membership, typed_name=person.user.name)
    rows = bo.get("/competitions/line/refits").json()["rows"]
    assert [(row["note"], row["settings"]) for row in rows] == [("", {}), ("after […]", {"k": 3})]
    rows = bo.get("/competitions/line/submissions").json()["rows"]
    assert [row["settings"] for row in rows] == [{"k": 3}, {}]
    assert [row["team"] for row in bo.board("splits")["rows"] if row["rank"]] == [
        bo.membership.alias
    ]
    assert [default_storage.exists(name) for name in files] == [True, True, False]
    assert room.organizer.api.delete("/api/v1/competitions/line?confirm=line").status_code == 204
    work()
    assert not any(map(default_storage.exists, files))


def test_a_refit_that_can_no_longer_be_read_fails_and_lets_a_rescore_finish(room):
    room.open(rules={"refits": 2})
    ada = room.student("ada")
    lost, kept = (refit(ada, method)["id"] for method in (line, nearest(3)))
    Refit.objects.filter(pk=lost).update(splits=3)  # its file has two
    body = {"data": {"metric": "mae"}, "content_type": "application/json"}
    assert room.organizer.post("/competitions/line/rescore", **body).status_code == 200
    assert dict(Refit.objects.values_list("pk", "status")) == {lost: "failed", kept: "scored"}
