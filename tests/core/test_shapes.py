"""Stored shapes outlast a release, and the API declares what it answers."""

import json

import pytest
from pydantic import ValidationError

from competition.core.jobs import perform
from competition.core.models import Job, subject_of
from competition.core.sql import change, fetch
from competition.core.storage import store
from competition.definition.actions import add_table
from competition.definition.models import ReferenceFit, StoredScore
from competition.leaderboard.content import Standings
from competition.organize.creating.uploads import reading_of
from competition.site.api import api
from tests.support.classroom import work


def test_a_shape_of_a_later_version_is_not_misread():
    assert Standings.model_validate_json('{"flags": [], "rows": []}').version == 1
    with pytest.raises(ValidationError, match="version"):
        Standings.model_validate_json('{"flags": [], "rows": [], "version": 2}')


@pytest.mark.parametrize(
    ("stored", "score"),
    [
        ({}, None),
        ({"score": 2.5, "se": 0.5, "n": 9, "also": {}}, StoredScore(2.5, 0.5, 9)),
        (
            {"score": 2.5, "se": 0.5, "n": 9, "also": {}, "by_outcome": {"y": [1.0, 0.1, 8]}},
            StoredScore(2.5, 0.5, 9, by_outcome={"y": (1.0, 0.1, 8)}),
        ),
    ],
)
def test_a_stored_score_is_read_as_its_type_and_written_back_unchanged(room, stored, score):
    room.open()
    change("UPDATE definition_referencefit SET overall_score = %s", json.dumps(stored))
    fit = ReferenceFit.objects.first()
    assert fit.overall_score == score
    fit.save()
    [(text,)] = fetch("SELECT overall_score FROM definition_referencefit WHERE id = %s", fit.pk)
    assert json.loads(text) == stored


def test_a_kaggle_style_set_queued_by_the_first_release_is_joined_once(room):
    train = b"Id,x,y\n1,2,3\n2,3,5\n"
    rest = [b"Id,x\n3,4\n4,5\n", b"Id,y,Usage\n3,7,Public\n4,9,Private\n"]
    table = add_table(course=room.course, name="train.csv", content=train, size=len(train))
    asked = {"table": table.pk, "rest": [store("tables", file) for file in rest], "fields": None}
    job = Job.objects.create(kind="read_table", subject=subject_of(table), arguments=asked)
    work()
    perform(job.pk)  # as after a crash just before its end
    job.refresh_from_db()
    assert (job.status, job.arguments) == ("done", asked)
    table.refresh_from_db()
    reading_of(table)
    work()
    found = reading_of(table).result
    assert (found["rows"], found["fields"]["split"]["kind"]) == (4, "column")


def test_every_answer_is_declared_and_every_call_is_described():
    files = set()
    for path, methods in api.get_openapi_schema()["paths"].items():
        for method in methods.values():
            assert method.get("description"), path
            for status, answer in method["responses"].items():
                if status != 204 and "$ref" not in str(answer):
                    assert answer["content"]["*/*"]["schema"] == {"format": "binary"}, path
                    files.add(path.rpartition("/")[2])
    named = {"{name}", "competition.toml", "grades.csv", "gradebook", "hand-ins.zip"}
    assert files == named | {"{id}"}  # that of a hand-in


def test_a_boards_rows_have_the_declared_fields(room):
    room.open()
    declared = set(api.get_openapi_schema()["components"]["schemas"]["ShownRow"]["properties"])
    assert "key" not in declared
    declared.remove("rounds_won")  # only an overall board has it
    assert set(room.organizer.board()["rows"][0]) == declared
    assert set(room.student("ada").board()["rows"][0]) == declared - {"members"}
