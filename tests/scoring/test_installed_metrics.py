"""Metrics from a distribution that is really installed, as a new process finds them."""

import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from scipy.special import huber

from tests.support.server import HOLDOUT, Server, eventually
from tests.support.tables import line_predictions

ENTRY_POINTS = """
[holdout.metrics]
huber = course_metrics:HUBER
clash = course_metrics:CLASH
absent = course_metrics:ABSENT
bare = course_metrics:huber_losses
"""
MODULE = """
import numpy as np

from scoring.metrics import Metric, Parameters, Search


class Huber(Parameters):
    delta: float = 1.0


def huber_losses(outcome, predicted, delta):
    size = np.abs(outcome - predicted)
    losses = np.where(size <= delta, size**2 / 2, delta * (size - delta / 2))
    return np.where(outcome == 13, np.nan, losses)


HUBER = Metric(
    "huber", "Huber loss", "mean Huber loss", "number", huber_losses,
    takes=Huber, squared=True, fitting=Search(),
)
CLASH = Metric("mse", "Not MSE", "something else", "number", lambda y, p: 0 * y)
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    wheel, info = tmp_path / "course_metrics-1.0-py3-none-any.whl", "course_metrics-1.0.dist-info"
    files = {
        "course_metrics.py": MODULE,
        f"{info}/METADATA": "Metadata-Version: 2.1\nName: course-metrics\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": ENTRY_POINTS,
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--disable-pip-version-check"]
    subprocess.run([*install, "--target", tmp_path / "site", wheel], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))


def test_it_scores_files_and_faulty_entries_are_named_and_left_out(installed, tmp_path):
    def score(metric, outcomes):
        (tmp_path / "solution.csv").write_text("id,y\n1,{}\n2,{}\n".format(*outcomes))
        (tmp_path / "sent.csv").write_text("id,y\n1,1.5\n2,5\n")
        command = [*HOLDOUT, "score", "solution.csv", "sent.csv", "--json", "--metric", metric]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return json.loads(done.stdout)["score"], done.stderr

    assert score("huber", (1, 2))[0] == (0.125 + 2.5) / 2
    assert score("huber", (1, 13))[0] == 1e30 / 2
    mse, log = score("mse", (1, 2))
    assert mse == (0.25 + 9) / 2
    for complaint in (
        "the name mse is taken",
        "no attribute 'ABSENT'",
        "must be a scoring.metrics",
    ):
        assert complaint in log


@pytest.mark.integration
def test_it_runs_a_competition_to_its_debrief_and_the_server_then_needs_it(installed, tmp_path):
    with Server(tmp_path) as server:
        [teacher], [ada] = server.add("teacher", organizer=True), server.add("ada")
        teacher.create_course([ada])
        teacher.open(score={"metric": "huber", "delta": 0.5})
        entry = line_predictions(ada.download("test.csv"))
        both = teacher.download("solution.csv").merge(entry, on="id").query("Usage == 'Public'")
        losses = huber(0.5, both.y_x - both.y_y)
        found = ada.submit(entry)["public"]
        expected = (losses.mean(), losses.std(ddof=1) / np.sqrt(len(losses)))
        assert (found["score"], found["se"]) == pytest.approx(expected, abs=1e-3)
        assert teacher.post("/competitions/line/reveal").ok
        eventually(lambda: ada.get("/competitions/line/debrief").status_code == 200)
    assert "Traceback" not in server.log.read_text()

    del server.env["PYTHONPATH"]
    with pytest.raises(AssertionError, match="“line” needs a metric from a package"):
        server.start()
