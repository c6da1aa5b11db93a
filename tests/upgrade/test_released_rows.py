"""A competition that the first release made keeps its rows and values when it is split again."""

import tarfile
from pathlib import Path

from tests.support.server import Server

CLONE_AND_SPLIT = """
import time
import pandas as pd
from competition.courses.models import User
from competition.definition.actions import definition_of
from competition.definition.editing import redefine
from competition.definition.hidden import split_of
from competition.definition.models import Competition, KeptRows
from competition.organize.running.actions import clone
from competition.organize.running.rescoring import start_rescore
from scoring.spec import validate_spec
from scoring.splits.layout import ID, ROW, UNIT, USAGE

def rows_of(slug, unless=None):
    for _ in range(600):
        competition = Competition.objects.get(slug=slug)
        if competition.solution_id not in (None, unless):
            frame = split_of(competition.solution).frame.drop_duplicates(ROW).set_index(ROW)
            data = competition.spec.data
            return frame.sort_index()[[data.outcome, *data.inputs]]
        time.sleep(0.2)
    raise TimeoutError(slug)

def sides_of(slug):
    frame = split_of(Competition.objects.get(slug=slug).solution).frame
    return frame[[ROW, ID, UNIT, USAGE]].values.tolist()

teacher = User.objects.get(name="Teacher")
for old in Competition.objects.filter(slug__in=["line", "kinds", "own", "days"]):
    assert KeptRows.objects.get(competition=old).split_file
    slug = old.slug + "-again"
    if old.slug == "days":  # as if its two references had been the default
        old.definition["references"] = None
        old.save()
    clone(actor=teacher, original=old, course=old.course, slug=slug, fresh_split=old.slug != "days")
    pd.testing.assert_frame_equal(rows_of(slug), rows_of(old.slug))
    copy = Competition.objects.get(slug=slug)
    if old.slug == "days":
        models = {fit.reference.model for fit in copy.solution.referencefits.all()}
        assert models >= {"constant", "linear", "knn", "boosting", "last"}
        sides, first = sides_of(old.slug), old.solution_id
        assert sides_of(slug) == sides
        fields = definition_of(old.spec) | {"title": "Renamed"}
        assert redefine(actor=teacher, competition=old, spec=validate_spec(fields)) is None
        start_rescore(actor=teacher, competition=old, score={"metric": "rmse"}, outcomes={})
        rows_of(old.slug, unless=first)
        assert sides_of(old.slug) == sides
    fields, first = definition_of(copy.spec), copy.solution_id
    fields["split"]["hidden"] = 30
    redefine(actor=teacher, competition=copy, spec=validate_spec(fields))
    pd.testing.assert_frame_equal(rows_of(slug, unless=first), rows_of(old.slug))
    print("kept its rows")
"""


def test_a_clone_and_a_new_split_have_the_released_rows_and_values(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    with Server(tmp_path) as server:
        done = server.run("shell", "-c", CLONE_AND_SPLIT)
    assert done.stdout.count("kept its rows") == 4, done.stderr
