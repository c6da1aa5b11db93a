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
from scoring.spec import validate_spec
from scoring.splits.layout import ROW

def rows_of(slug, unless=None):
    for _ in range(600):
        competition = Competition.objects.get(slug=slug)
        if competition.solution_id not in (None, unless):
            frame = split_of(competition.solution).frame.drop_duplicates(ROW).set_index(ROW)
            data = competition.spec.data
            return frame.sort_index()[[data.outcome, *data.inputs]]
        time.sleep(0.2)
    raise TimeoutError(slug)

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
        then, now = ([fit.name for fit in one.solution.referencefits.all()] for one in (old, copy))
        assert (now, copy.spec.split.public_rows) == (then, "random")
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
