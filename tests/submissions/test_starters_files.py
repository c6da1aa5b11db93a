"""The starters on a competition with a file for each row, against a live server."""

import numpy as np
import pandas as pd
import pytest

from tests.submissions.test_starters_run import ada, printed_scores  # noqa: F401
from tests.support.tables import competition_files, definition, named
from tests.support.zips import photographs, zipped

pytestmark = pytest.mark.integration


def pictures():
    files = photographs(240) | {"pizza/IMG_0.png": b"cut short"}
    return pd.DataFrame({"f": list(files), "y": [name[:5] for name in files]}), files, {}


def logs():
    """Named by kept ids, which lack the extension."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"f": [f"{n:03}" for n in range(240)], "y": rng.choice(["a", "b"], 240)})
    files = {
        f"{name}.xml": f"<log n='{name}'><{'öffnet' if y == 'a' else 'löscht'}/></log>".encode()
        for name, y in table.values
    }
    return table, files, {"id": "f"}


@pytest.mark.parametrize("starter", ["notebook", "document"])
@pytest.mark.parametrize("kind", [pictures, logs])
def test_a_starter_learns_from_the_files_alone(ada, starter, kind):  # noqa: F811
    table, files, keys = kind()
    slug, data = f"{starter}-{kind.__name__}", {"outcome": "y", "files": "f", **keys}
    fields = definition(slug, data=data, score={"metric": "accuracy"}, rules={"refits": 2})
    del fields["references"]
    sent = competition_files(table, fields) | {"files": named("f.zip", zipped(files))}
    leaks = ada.teacher.post("/competitions", files=sent).json()["leaks"]
    ada.teacher.post(f"/competitions/{slug}/open", json={"accept": leaks})
    baseline, model = printed_scores(getattr(ada, starter)(slug))
    assert baseline < 0.7 and model > 0.9
    assert [refit["status"] for refit in ada.refits(slug)] == ["scored"]
