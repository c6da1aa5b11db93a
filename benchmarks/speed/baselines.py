"""What Holdout is measured against: the script, the empty call and the bare upload."""

import json
import multiprocessing
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.speed.measure import timed
from tests.support.server import free_port

SCRIPT = """
import pandas as pd
from sklearn.metrics import mean_squared_error

both = pd.read_csv(solution).merge(pd.read_csv(predictions), on="id")
score = mean_squared_error(both["y_x"], both["y_y"])
"""


def _time_script(solution, predictions):
    names = {"solution": solution, "predictions": predictions}
    code = compile(SCRIPT, "script", "exec")
    return timed(lambda: exec(code, names)), names["score"]


@contextmanager
def script():
    """Gives `run(solution, predictions)`: the seconds and the score, in a warm process."""
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as pool, tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "solution.csv"), Path(folder, "predictions.csv")

        def run(*contents):
            for file, content in zip(paths, contents, strict=True):
                file.write_bytes(content)
            return pool.submit(_time_script, *paths).result()

        run(b"id,y\n1,1\n", b"id,y\n1,2\n")
        yield run


@contextmanager
def bare_server(database_url=""):
    """Gives its port. Django must be set up."""
    from competition.site.servers import WAITRESS

    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "benchmarks.speed.bare", str(port), folder, database_url]
        with subprocess.Popen([*command, json.dumps(WAITRESS)], stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout.readline() == b"ready\n"
                yield port
            finally:
                process.kill()
