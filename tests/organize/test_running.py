from competition.core import audit
from competition.definition.models import Competition, Table
from tests.support.tables import line_predictions


def test_the_dashboard_names_who_is_missing_and_why_files_were_rejected(room):
    room.open()
    ada, bo, _ = (room.student(name) for name in ("ada", "bo", "cy"))
    predictions = line_predictions(ada.download("test.csv"))
    ada.submit(predictions)
    for rows in (10, 20):
        bo.submit(predictions.head(rows))
    bo.upload(predictions)
    page = room.organizer.pages.get("/c/line/manage/").context
    assert [student.user.name for student in page["people"]["waiting_for"]] == ["bo", "cy"]
    assert (page["traffic"]["queued"], page["traffic"]["causes"]) == (1, [("missing ids", 2)])


def test_an_excluded_submission_leaves_the_board_until_it_is_restored(room):
    competition, ada = room.open(), room.student("ada")
    test = ada.download("test.csv")
    poor, good = (ada.submit(line_predictions(test, slope)) for slope in (1, 2))
    ada.post(f"/submissions/{good['id']}/select")
    address = f"/c/line/manage/submissions/{good['id']}/"
    assert room.organizer.pages.post(address, {"reason": " "}).status_code == 400
    room.organizer.pages.post(address, {"reason": "Looked up"})
    ada.submit(line_predictions(test, 2).iloc[::-1])
    assert ada.board()["own"]["score"] == poor["public"]["score"]
    assert room.organizer.board("final")["rows"][1]["score"] > 10
    assert b"Looked up" in ada.pages.get("/c/line/submit/").content
    assert (
        b"Looked up"
        in room.organizer.pages.get("/c/line/manage/submissions/?status=excluded").content
    )
    room.organizer.pages.post(address, {"restore": ""})
    assert ada.board()["own"]["score"] == good["public"]["score"]
    assert [entry.text.split()[0] for entry in audit.trail(competition)[:2]] == [
        "Restored",
        "Excluded",
    ]


def test_deleting_asks_for_the_name(room):
    room.open()
    ada = room.student("ada")
    ada.submit(line_predictions(ada.download("test.csv")))
    assert room.organizer.pages.post("/c/line/manage/delete/", {"name": "yes"}).status_code == 400
    assert Competition.objects.exists()
    room.organizer.pages.post("/c/line/manage/delete/", {"name": "a noisy line"})
    assert not Competition.objects.exists() and not Table.objects.exists()
