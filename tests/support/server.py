"""A real `holdout serve` in a process of its own, and people who reach it over HTTP."""

import io
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import requests

from tests.support.tables import as_csv, competition_files, definition, line_table

HOLDOUT = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=90):
    """The first true value that `check` returns."""
    give_up = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < give_up, f"Still false after {seconds} s: {check}"
        time.sleep(0.03)
    return value


class Remote:
    def __init__(self, url, name, token, link):
        self.url, self.name, self.token, self.link = url, name, token, link
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {token}"

    def get(self, path, **options):
        return self.session.get(f"{self.url}/api/v1{path}", timeout=120, **options)

    def post(self, path, **options):
        return self.session.post(f"{self.url}/api/v1{path}", timeout=120, **options)

    def create_course(self, students=(), slug="stats"):
        made = self.post("/courses", json={"slug": slug, "name": "Statistics 101"})
        assert made.status_code == 201, made.text
        for student in students:
            assert student.post("/courses/join", json={"code": made.json()["join_code"]}).ok

    def open(self, table=None, slug="line", **sections):
        table = line_table() if table is None else table
        made = self.post(
            "/competitions", files=competition_files(table, definition(slug, **sections))
        )
        assert made.status_code == 201, made.text
        if leaks := made.json()["leaks"]:
            assert self.post(f"/competitions/{slug}/open", json={"accept": leaks}).ok
        return made.json()

    def download(self, name, slug="line"):
        response = self.get(f"/competitions/{slug}/files/{name}")
        assert response.ok, response.text
        return pd.read_csv(io.BytesIO(response.content))

    def upload(self, predictions, slug="line", **fields):
        files = {"file": ("predictions.csv", as_csv(predictions))}
        return self.post(f"/competitions/{slug}/submissions", files=files, data=fields)

    def settled(self, submission_id):
        def finished():
            submission = self.get(f"/submissions/{submission_id}").json()
            return submission["status"] != "queued" and submission

        return eventually(finished)

    def submit(self, predictions, slug="line", **fields):
        response = self.upload(predictions, slug, **fields)
        assert response.status_code == 202, response.text
        return self.settled(response.json()["id"])

    def board(self, board="public", slug="line"):
        """Once it reflects every submission."""

        def current():
            found = self.get(f"/competitions/{slug}/leaderboard?board={board}&limit=5000").json()
            return found["pending"] == 0 and found

        return eventually(current)


class Server:
    """`settings` are HOLDOUT_* variables, without the prefix."""

    def __init__(self, folder, *arguments, program=HOLDOUT, **settings):
        self.folder, self.arguments, self.program = Path(folder), arguments, program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "server.log"
        self.env = {name: value for name, value in os.environ.items() if "HOLDOUT_" not in name}
        for name, value in {"DATA_DIR": self.folder / "data", **settings}.items():
            self.env[f"HOLDOUT_{name}"] = str(value)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        command = [*self.program, "serve", "--port", str(self.port), *self.arguments]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        try:
            eventually(self._healthy, seconds=180)
        except BaseException:
            self.process.kill()
            raise

    def _healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            with requests.Session() as session:
                session.trust_env = False
                return session.get(f"{self.url}/healthz", timeout=5).ok
        except requests.RequestException:
            return False

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(30)

    def run(self, *arguments):
        """Another `holdout` command, on the same data."""
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )

    def add(self, *names, organizer=False):
        done = self.run("adduser", *names, *["--organizer"] * organizer)
        assert done.returncode == 0, done.stderr
        return [Remote(self.url, *line.rsplit(maxsplit=2)) for line in done.stdout.splitlines()]
