import io
import json
import re
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
import requests

from competition.site.servers import THREADS
from tests.support.disk import SWEEP_AT_ONCE
from tests.support.server import Server, eventually, free_port
from tests.support.services import (
    PATH,
    ROOT,
    Nginx,
    Postgres,
    Redis,
    Service,
    Worker,
    listens,
    program,
)
from tests.support.tables import competition_files, definition, line_predictions, named
from tests.support.zips import photographs, zipped

pytestmark = pytest.mark.integration

BOOK = b"%PDF-1.7" + bytes(4 * 10**7)  # more than the web server buffers for a slow reader


def play_a_competition(server, adapt=lambda person: None):
    [organizer], [ada] = server.add("teacher", organizer=True), server.add("ada")
    adapt(organizer), adapt(ada)
    organizer.create_course([ada])
    organizer.open()
    score = ada.submit(line_predictions(ada.download("test.csv")))["public"]["score"]
    assert ada.board()["own"]["score"] == score
    return organizer, ada


def set_an_assignment(organizer, ada):
    """With a file for each row, an attachment and a hand-in. Returns what can be downloaded."""
    photos, api = photographs(60), "/competitions/dishes"
    table = pd.DataFrame({"image": list(photos), "dish": [name[:5] for name in photos]})
    fields = definition(
        "dishes",
        data={"outcome": "dish", "files": "image"},
        score={"metric": "accuracy"},
        split={"hidden": 20},
        rules={"hand_in": ["code"]},
        references=[],
    )
    sent = competition_files(table, fields) | {"files": named("f.zip", zipped(photos))}
    assert organizer.post("/competitions", files=sent).json()["state"] == "open"
    assert organizer.post(f"{api}/attachments", files={"file": ("book.pdf", BOOK)}).ok
    assert ada.post(f"{api}/hand-in", data={"kind": "code"}, files={"file": b"print(1)"}).ok
    book, *zips = found = assignment_files(organizer, ada)
    train, test, handed_in = (zipfile.ZipFile(io.BytesIO(one)) for one in zips)
    given = [archive.read(name) for archive in (train, test) for name in archive.namelist()]
    assert book == BOOK and sorted(given) == sorted(photos.values())
    assert [handed_in.read(name) for name in handed_in.namelist()] == [b"print(1)"]
    return found


def assignment_files(organizer, ada):
    names = ["book.pdf", "train_files.zip", "test_files.zip"]
    answers = [ada.get(f"/competitions/dishes/files/{name}") for name in names]
    assert all(int(one.headers["Content-Length"]) == len(one.content) for one in answers)
    return [one.content for one in (*answers, organizer.get("/competitions/dishes/hand-ins.zip"))]


def compose_config(**variables):
    command = [program("docker-compose"), "--env-file", "/dev/null", "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


class Plain(Service):
    def __init__(self, line, env):
        super().__init__()
        self.line, self.env = line, env

    def command(self):
        return self.line

    def ready(self):
        return True


def test_nginx_logs_a_failure_without_the_link_that_was_opened():
    nginx = Nginx()
    nginx.upstream = free_port()  # as while Holdout restarts
    with nginx, requests.Session() as session:
        session.trust_env, session.verify = False, str(nginx.folder / "fullchain.pem")
        site = f"https://127.0.0.1:{nginx.port}"
        assert session.get(f"{site}/sign-in/0a1b2c/").status_code == 502
        session.get(f"{site}/static/core/mark.svg", headers={"Referer": f"{site}/seat/0a1b2c/"})
        failures = nginx.folder / "holdout.log"
        eventually(lambda: failures.read_text().count("GET 502") == 2)
        assert "0a1b2c" not in failures.read_text() + nginx.log.read_text()


def test_compose_has_no_default_secret_and_publishes_only_the_web_port():
    assert "POSTGRES_PASSWORD" in compose_config(HOLDOUT_URL="https://a.example").stderr
    services = json.loads(
        compose_config(HOLDOUT_URL="https://a.example", POSTGRES_PASSWORD="x").stdout
    )["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert all("healthcheck" in service for service in services.values())


def test_compose_s_commands_run_a_competition_behind_nginx(tmp_path):
    with ExitStack() as stack:
        postgres, nginx, server = stack.enter_context(Postgres("pw")), Nginx(), Server(tmp_path)
        url, redis_port = f"https://127.0.0.1:{nginx.port}", free_port()
        config = compose_config(HOLDOUT_URL=url, POSTGRES_PASSWORD="pw").stdout
        here = {
            "@postgres:": "@127.0.0.1:",
            "//redis:": "//127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            '"/data"': json.dumps(str(tmp_path / "data")),
            "5432": postgres.port,
            "6379": redis_port,
            "8000": server.port,
        }
        pattern = "|".join(rf"\b{key}\b" if key.isdigit() else re.escape(key) for key in here)
        services = json.loads(re.sub(pattern, lambda found: str(here[found[0]]), config))[
            "services"
        ]
        services["redis"]["command"] += ["--bind", "127.0.0.1"]
        path = {"PATH": f"{Path(sys.executable).parent}:{PATH}"}
        running = {}
        for name in ("redis", "worker", "web", "postgres"):
            env = path | services[name].get("environment", {})
            if name != "postgres":  # its command is its image's
                running[name] = stack.enter_context(Plain(services[name]["command"], env))
        for service in services.values():
            check, env = service["healthcheck"]["test"][1:], path | service.get("environment", {})
            eventually(
                lambda check=check, env=env: (
                    not subprocess.run(check, env=env, capture_output=True).returncode
                )
            )
        nginx.upstream, server.env, server.url = server.port, running["web"].env, url
        stack.enter_context(nginx)

        def trust(person):
            person.session.verify = str(nginx.folder / "fullchain.pem")

        _, ada = play_a_competition(server, trust)
        form = ada.session.get(ada.link)
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', form.text)[1]
        home = ada.session.post(ada.link, {"csrfmiddlewaretoken": token}, headers={"Origin": url})
        assert "A noisy line" in home.text and "Strict-Transport-Security" in home.headers
        assert all(cookie.secure for cookie in ada.session.cookies)
        checked = server.run("check", "--deploy", "--fail-level", "WARNING")
        assert checked.returncode == 0, checked.stderr
        assert "Traceback" not in running["web"].log.read_text() + running["worker"].log.read_text()


class Seaweed(Service):
    stop_signal = 9  # it takes ten seconds over a polite one

    def command(self):
        identity = {
            "name": "holdout",
            "credentials": [{"accessKey": "key", "secretKey": "secret"}],
            "actions": ["Admin"],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = [
            f"-{part}.port{kind}={free_port()}"
            for part in ("master", "volume", "filer")
            for kind in ("", ".grpc")
        ]
        s3 = ["-s3", f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}", "-s3.config=s3.json"]
        sizes = ["-master.volumeSizeLimitMB=16", "-volume.max=40", "-volume.minFreeSpace=0"]
        return [
            program("weed"),
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            *ports,
            *s3,
            *sizes,
            "-s3.port.iceberg=0",
            "-master.telemetry=false",
        ]

    def ready(self):
        return listens(self.port)


def test_a_worker_with_no_shared_disk_reads_files_from_an_s3_store(tmp_path):
    import boto3

    with ExitStack() as stack:
        postgres, redis, store = (
            stack.enter_context(kind()) for kind in (Postgres, Redis, Seaweed)
        )
        endpoint = f"http://127.0.0.1:{store.port}"
        s3 = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=endpoint,
            aws_access_key_id="key",
            aws_secret_access_key="secret",
        )
        s3.create_bucket(Bucket="holdout")
        s3.put_object(Bucket="holdout", Key="ready", Body=b"yes")
        settings = {
            "S3_BUCKET": "holdout",
            "S3_ENDPOINT": endpoint,
            "S3_ACCESS_KEY": "key",
            "S3_SECRET_KEY": "secret",
        }
        server = stack.enter_context(
            Server(tmp_path, DATABASE_URL=postgres.url, BROKER_URL=redis.url, **settings)
        )
        stack.enter_context(Worker(server, DATA_DIR=tmp_path / "elsewhere"))
        organizer, ada = play_a_competition(server)
        files = set_an_assignment(organizer, ada)
        with ExitStack() as readers:  # more than there are threads, and none of them reads
            for _ in range(THREADS + 1):
                readers.enter_context(ada.get("/competitions/dishes/files/book.pdf", stream=True))
            assert assignment_files(organizer, ada) == files
        assert s3.list_objects_v2(Bucket="holdout", Prefix="uploads/")["KeyCount"] == 1
        s3.put_object(Bucket="holdout", Key=f"uploads/{'0' * 32}", Body=b"an orphan")
        assert server.run("shell", "--command", SWEEP_AT_ONCE).returncode == 0
        [upload] = s3.list_objects_v2(Bucket="holdout", Prefix="uploads/")["Contents"]
        assert not list(tmp_path.glob("*/files"))
        whole = server.run("backup", "all.zip")
        assert (whole.returncode, whole.stderr) == (0, "")
        s3.delete_object(Bucket="holdout", Key=upload["Key"])
        rest = server.run("backup", "rest.zip")
        assert rest.returncode == 0 and f"{upload['Key']} is missing" in rest.stderr


def test_a_backup_moves_a_course_from_sqlite_to_postgresql_with_identical_boards(tmp_path):
    with Server(tmp_path) as first:
        organizer, ada = play_a_competition(first)
        organizer.post("/competitions/line/reveal")
        boards = [organizer.board(name) for name in ("public", "final")]
        files = set_an_assignment(organizer, ada)
        assert first.run("backup", "all.zip").returncode == 0
    with Postgres() as postgres:
        second = Server(tmp_path, DATA_DIR=tmp_path / "second", DATABASE_URL=postgres.url)
        restored = second.run("restore", "all.zip")
        assert restored.returncode == 0, restored.stderr
        with second:
            organizer.url = ada.url = second.url
            assert [organizer.board(name) for name in ("public", "final")] == boards
            assert assignment_files(organizer, ada) == files
            for metric in ("mae", "mse"):  # from the restored files, not the stored snapshots
                assert organizer.post("/competitions/line/rescore", json={"metric": metric}).ok
            assert [organizer.board(name) for name in ("public", "final")] == boards
            assert ada.submit(line_predictions(ada.download("test.csv"), 1))["id"] == 2
            assert second.run("backup", "again.zip").returncode == 0
