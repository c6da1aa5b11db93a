import json
import logging
import re
import signal
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from competition.site.logs import Formatter
from tests.support.browser import open_page, sign_in
from tests.support.server import Server
from tests.support.tables import line_predictions


def test_a_first_start_prints_a_link_keeps_its_folder_to_itself_and_stops_on_ctrl_c(tmp_path):
    with Server(tmp_path) as server:
        assert re.search(rf"first organizer.*{server.url}/sign-in/\w+/", server.log.read_text())
        assert (tmp_path / "data/secret").stat().st_mode & 0o077 == 0
        assert "Try --port" in server.run("serve", "--port", server.port).stderr
        assert "Another `holdout serve`" in server.run("serve", "--port", 0).stderr
        [ada] = server.add("ada")
        answers = [ada.get("/nowhere"), ada.post("/me"), ada.get("/competitions/a%00b")]
        assert [(a.status_code, list(a.json())) for a in answers] == [
            (s, ["detail"]) for s in (404, 405, 400)
        ]
        assert server.stop(signal.SIGINT) == 0
    assert "Traceback" not in server.log.read_text()


@pytest.mark.slow
def test_an_upgrade_copies_the_sqlite_database_before_migrating_it(tmp_path):
    server = Server(tmp_path)
    assert server.run("migrate", "courses").returncode == 0
    with server:
        [copy] = (tmp_path / "data").glob("before-upgrade-*.sqlite3")
    with closing(sqlite3.connect(copy)) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    assert "courses_user" in tables and "submissions_team" not in tables


@pytest.mark.browser
@pytest.mark.slow
def test_in_a_classroom_students_join_at_the_printed_address(tmp_path, browser):
    server = Server(tmp_path, "--host", "127.0.0.2")
    server.url = server.url.replace("127.0.0.1", "127.0.0.2")
    with server:
        assert f"Students open {server.url}/" in server.log.read_text()
        [organizer] = server.add("teacher", organizer=True)
        organizer.create_course()
        projector = sign_in(browser, organizer.link)
        projector.goto(f"{server.url}/courses/stats/invite/")
        link = projector.locator("svg.qr title").text_content()
        assert link.startswith(f"{server.url}/join/")
        phone = open_page(browser)
        phone.goto(link)
        phone.get_by_label("name").first.fill("Ada")
        phone.keyboard.press("Enter")
        expect(phone.locator("main")).to_contain_text("Classmates see you as")


@pytest.mark.slow
def test_a_backup_made_while_serving_restores_whole_and_never_overwrites(tmp_path):
    with Server(tmp_path) as first:
        [organizer], [ada] = first.add("teacher", organizer=True), first.add("ada")
        organizer.create_course([ada])
        organizer.open()
        submission = ada.submit(line_predictions(ada.download("test.csv")))
        board = organizer.board("final")
        assert first.run("backup", "all.zip").returncode == 0
        assert "never overwrites" in first.run("backup", "all.zip").stderr
        assert "never overwrites" in first.run("restore", "all.zip").stderr
    second = Server(tmp_path, DATA_DIR=tmp_path / "second")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "all.zip").read_bytes()[:5000])
    assert "not a whole Holdout backup" in second.run("restore", "cut.zip").stderr
    assert second.run("restore", "all.zip").returncode == 0

    def files(folder):
        stored = (tmp_path / folder / "files").glob("*/" + "?" * 32)
        return {path.name: path.read_bytes() for path in stored}

    assert files("second") == files("data")
    with second:
        organizer.url = ada.url = second.url
        assert ada.get(f"/submissions/{submission['id']}").json() == submission
        assert organizer.board("final") == board


def test_score_needs_no_data_folder_and_exits_with_1_on_a_rejection(tmp_path):
    for name, text in {
        "s": "id,y\na,1\nb,2\nc,3",
        "good": "id,y\nc,3\nb,4\na,2",
        "bad": "id,y\na,1",
    }.items():
        (tmp_path / name).write_text(text)
    holdout = Server(tmp_path).run
    scored = json.loads(holdout("score", "s", "good", "--json").stdout)
    assert scored.pop("also") == {}
    assert scored == pytest.approx({"metric": "mse", "score": 5 / 3, "se": (13 / 9) ** 0.5, "n": 3})
    rejected = holdout("score", "s", "bad")
    assert rejected.returncode == 1 and "lacks 2" in rejected.stderr
    assert not (tmp_path / "data").exists()


def test_logs_hold_no_keys_or_passwords():
    line = "Error: /sign-in/0a1b/ /c/a/team/join/Zx-9/ redis://:hunter2@broker/0"
    assert Formatter().format(logging.makeLogRecord({"msg": line})) == (
        "Error: /sign-in/…/ /c/a/team/join/…/ redis://:…@broker/0"
    )
