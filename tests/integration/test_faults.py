import signal
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from tests.support.drills import CannotMount, Department, OneCommand, Stream, drill
from tests.support.server import Server, eventually
from tests.support.tables import line_predictions

pytestmark = pytest.mark.integration

# Loaded by every Python that the server starts: reading a file of this size kills the process.
POISON_SIZE = 4_321_000  # too large to be compressed
DEADLY_HOOK = f"""
import os, sys
def hook(event, arguments):
    path, mode = (*arguments, None, None)[:2]
    if event == "open" and mode == "r" and "submissions" in str(path) and os.path.isfile(path):
        if "files" in str(path) and os.path.getsize(path) == {POISON_SIZE}:
            os.kill(os.getpid(), 9)
sys.addaudithook(hook)
"""
# The worker waits for the file "go", so that a queue builds up, and dies at its sixth reading.
CRASH_IN_A_BATCH = """
import os, sys, time
readings = []
def hook(event, arguments):
    path, mode = (*arguments, None, None)[:2]
    if event == "open" and mode == "r" and "files/uploads/" in str(path):
        while not os.path.exists("go"):
            time.sleep(0.05)
        readings.append(path)
        if len(readings) == 6 and not os.path.exists("crashed"):
            os.mkdir("crashed")
            os.kill(os.getpid(), 9)
sys.addaudithook(hook)
"""


@pytest.mark.parametrize("kind", [OneCommand, Department])
def test_no_acknowledged_upload_is_lost_to_a_fault(kind, tmp_path):
    try:
        acknowledged, refused, _ = drill(kind, tmp_path)
    except CannotMount:
        pytest.skip("A disk to fill has to be mounted, which this user may not do.")
    assert acknowledged >= 30 and refused > 0


def test_a_file_that_kills_its_worker_stops_the_server_once_and_then_fails(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(DEADLY_HOOK)
    server = Server(tmp_path)
    server.env["PYTHONPATH"] = str(tmp_path)
    with server:
        [organizer], [ada] = server.add("teacher", organizer=True), server.add("ada")
        organizer.create_course([ada])
        organizer.open(rules={"daily_limit": 1})
        predictions = line_predictions(ada.download("test.csv"))
        with ThreadPoolExecutor(1) as pool:  # the answer races with the crash
            pool.submit(ada.upload, b"x" * POISON_SIZE)
        assert server.process.wait(60) == -signal.SIGKILL
        server.start()
        [poison] = ada.get("/competitions/line/submissions").json()["rows"]
        assert ada.settled(poison["id"])["status"] == "failed"
        assert ada.submit(predictions)["status"] == "scored"


def test_a_crash_amid_a_batch_loses_none_of_its_uploads(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(CRASH_IN_A_BATCH)
    server = Server(tmp_path)
    server.env["PYTHONPATH"] = str(tmp_path)
    with server:
        [organizer] = server.add("teacher", organizer=True)
        students = server.add(*(f"student{n}" for n in range(14)))
        organizer.create_course(students)
        organizer.open()
        test, truth = students[0].download("test.csv"), organizer.download("solution.csv")
        expected = {}
        for seed, student in enumerate(students):
            predictions = line_predictions(test, noise=1, seed=seed)
            both = truth.query("Usage == 'Public'").merge(predictions, on="id")
            expected[student.upload(predictions).json()["id"]] = ((both.y_x - both.y_y) ** 2).mean()
        (tmp_path / "go").touch()
        assert server.process.wait(60) == -signal.SIGKILL
        with closing(sqlite3.connect(tmp_path / "data" / "holdout.sqlite3")) as database:
            claimed = "SELECT id FROM submissions_submission WHERE status = 'queued' AND tries = 1"
            assert len(database.execute(claimed).fetchall()) > 5  # some read, none committed
        server.start()
        for pk, score in expected.items():
            assert organizer.settled(pk)["public"]["score"] == pytest.approx(score)


def test_a_rescore_and_a_reveal_amid_uploads_never_show_a_mixed_board(tmp_path):
    with ExitStack() as stack:
        stream = Stream(Department(stack, tmp_path).server, pause=0.05)
        organizer, boards, done = stream.organizer, [], threading.Event()

        def watch():
            while not done.wait(0.01):
                for name in ("public", "final"):
                    boards.append(
                        stream.students[0]
                        .get(f"/competitions/line/leaderboard?board={name}")
                        .json()
                    )

        with stream.flowing(), ThreadPoolExecutor(1) as pool:
            watching = pool.submit(watch)
            try:
                for metric in ("r2", "mse"):
                    stream.wait_for_more(20)
                    assert organizer.post("/competitions/line/rescore", json={"metric": metric}).ok
                assert organizer.post("/competitions/line/reveal").ok
                stream.wait_for_more(20)
            finally:
                done.set()
            watching.result()
        # Here every R² is under 1, and every team's and the mean's MSE is over 1.5.
        shown = [board for board in boards if "rows" in board]
        for board in shown:
            scores = [row["score"] for row in board["rows"] if row["team"] != "Straight line"]
            assert {score < 1 for score in scores} == {board["metric"] == "r2"}
        assert {(b["board"], b["metric"]) for b in shown} == {
            ("public", "mse"),
            ("public", "r2"),
            ("final", "mse"),
        }
        eventually(lambda: organizer.settled(max(stream.acknowledged)))
        for pk, expected in stream.acknowledged.items():
            assert organizer.settled(pk)["public"]["score"] == pytest.approx(expected)
