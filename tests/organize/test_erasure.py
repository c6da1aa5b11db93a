import pytest
import requests
from django.apps import apps
from django.core.files.storage import default_storage

from competition.core import audit
from competition.core.upgrade_copies import new_upgrade_copy
from competition.courses.actions import people
from competition.courses.models import Membership, Seat
from competition.organize.records.mentions import Mentions
from competition.submissions import teams
from competition.submissions.models import Submission
from tests.support.classroom import work
from tests.support.server import Server
from tests.support.services import Postgres
from tests.support.tables import as_csv, line_predictions, named

NAME = "Adalind Zéphyr"


def everything_stored():
    rows = (str(list(model._base_manager.values())) for model in apps.get_models())
    return " ".join(rows).casefold()


def join(guest, host):
    teams.invite(access=host.access())
    teams.join(access=guest.access(), invitation=teams.team_of(host.access()).invitation)


def erase(room, student, name=NAME, **more):
    address = f"/courses/stats/erase/{student.membership.pk}/"
    return room.organizer.pages.post(address, {"name": name, **more})


def set_alias(student, alias):
    people.change_alias(actor=student.user, person=student.membership, alias=alias)


def final_row(room, name):
    row = next(row for row in room.organizer.board("final")["rows"] if name in row["members"])
    return row["score"], row["submissions"]


@pytest.fixture
def pair(room):
    room.open(rules={"team_size": 2, "closes": "2999-01-01T09:00"})
    return room.student(NAME), room.student("bo")


def test_erasing_a_student_leaves_no_trace(room, pair):
    ada, bo = pair
    cy, first_alias, test = room.student("cy"), ada.membership.alias, ada.download("test.csv")
    Seat.objects.create(course=room.course, name="Zephyr, Adalind", identity=["a-4711"])
    room.organizer.pages.post(
        "/c/line/manage/extension/", {"student": ada.membership.pk, "until": "2999-01-01T10:00"}
    )
    set_alias(ada, "Second Alias")
    people.change_alias(actor=room.organizer.user, person=ada.membership, alias=None)
    join(ada, cy)
    teams.rename(access=ada.access(), name="ADALIND's army")
    ada.pages.post("/c/line/discussion/", {"method": "Trees, by adalind"})
    teams.leave(access=ada.access())
    join(bo, ada)
    file = named("hw1_adalind.csv", as_csv(line_predictions(test)))
    ada.post("/competitions/line/submissions", {"file": file, "note": "her note"})
    rejected = Submission.objects.get(pk=ada.submit(b"her essay")["id"]).file
    ada.pages.post("/c/line/discussion/", {"text": "her post"})
    cy.pages.post("/c/line/discussion/", {"text": "Thanks, Adalind Zephyr (a-4711)!"})
    room.organizer.post("/competitions/line/reveal?end_extensions=true")
    work()
    aliases = [first_alias, "Second Alias", ada.membership.alias]
    traces = ["adalind", "phyr", "a-4711", "her note", "her post", *map(str.casefold, aliases)]
    assert all(trace in everything_stored() for trace in traces)
    assert erase(room, ada, "bo").status_code == 400
    erase(room, ada)
    work()
    assert [trace for trace in traces if trace in everything_stored()] == []
    assert not default_storage.exists(rejected)
    assert teams.team_of(cy.access()).method == "Trees, by […]"


@pytest.mark.parametrize("slope", [1, 2], ids=["a worse one", "a repeat"])
@pytest.mark.parametrize("parted", [False, True])
def test_a_teammate_keeps_the_entry_that_the_erased_student_sent(room, pair, slope, parted):
    ada, bo = pair
    join(bo, ada)
    test = ada.download("test.csv")
    shared = ada.submit(line_predictions(test))
    bo.submit(line_predictions(test, slope))
    if parted:
        teams.leave(access=bo.access())
    last = ada.submit(line_predictions(test, slope=0))
    before = final_row(room, "bo")
    erase(room, ada)
    assert final_row(room, "bo") == before and bo.board()["pending"] == 0
    assert Submission.objects.get(pk=shared["id"]).author is None
    assert Submission.objects.filter(pk=last["id"]).exists() != parted


def test_a_team_keeps_the_erased_student_s_extension(room, pair, clock):
    ada, bo = pair
    join(bo, ada)
    form = {"student": ada.membership.pk, "until": "2999-01-02T10:00"}
    room.organizer.pages.post("/c/line/manage/extension/", form)
    erase(room, ada)
    clock("2999-01-02T09:00+00:00")
    assert bo.upload(line_predictions(bo.download("test.csv"))).status_code == 202


def test_the_copies_made_for_upgrades_are_named_and_then_deleted(room, pair, settings, tmp_path):
    settings.DATA_DIR = folder = tmp_path / "data folder"
    folder.mkdir()
    copy = new_upgrade_copy()
    for path in (copy, folder / f"{copy.name}-wal", folder / "own.sqlite3"):
        path.write_text(NAME)
    page = room.organizer.pages.get(f"/courses/stats/erase/{pair[0].membership.pk}/")
    assert copy.name in page.text
    assert erase(room, pair[0], "bo").status_code == 400 and copy.exists()
    erase(room, pair[0])
    work()
    assert [path.name for path in folder.iterdir()] == ["own.sqlite3"]


def test_a_namesake_is_told_apart_and_keeps_everything(room, pair):
    ada, namesake = pair[0], room.student(NAME)
    seat = Seat.objects.create(course=room.course, name=NAME, identity=["b-0815"])
    teams.rename(access=namesake.access(), name=NAME)
    given_up = ada.membership.alias
    set_alias(ada, "Second Alias")
    set_alias(namesake, given_up)
    page = room.organizer.pages.get(f"/courses/stats/erase/{ada.membership.pk}/").text
    assert all(fact in page for fact in ("Second Alias", namesake.user.username, "b-0815"))
    assert erase(room, ada).status_code == 400
    erase(room, ada, ada.user.username)
    assert not Membership.objects.filter(pk=ada.membership.pk).exists()
    assert teams.team_of(namesake.access()).name == NAME
    assert sum(given_up in entry.text for entry in audit.trail(room.course)) == 1
    erase(room, namesake, **{f"seat_{seat.pk}": "keep"})
    assert list(room.course.seats.all()) == [seat]


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("Ada King Lovelace", "LOVELACE, Ada; ÁdaLovelace2.csv", "…; …2.csv"),
        ("Ada", "Adam and ada_1", "Adam and …_1"),
        ("Blue Fox", "Blue Fox 12 and Blue Fox", "Blue Fox 12 and …"),
        ("47110", "47110 of 147110", "… of 147110"),
        ("王小明", "这是王小明的模型", "这是…的模型"),
        ("...", "Nothing.", "Nothing."),
    ],
)
def test_a_name_is_found_as_people_type_it(name, text, left):
    assert Mentions([name], others=["Blue Fox 12"]).replaced(text, "…") == left


def test_no_file_of_a_running_server_holds_the_name_afterwards(server):
    erase_and_search(server, lambda: server.folder / "data")


@pytest.mark.integration
def test_no_table_or_index_of_postgresql_holds_the_name_afterwards(tmp_path):
    import psycopg  # of the department extra

    with Postgres() as postgres, Server(tmp_path, DATABASE_URL=postgres.url) as server:

        def tables():
            with psycopg.connect(postgres.url) as database:
                database.execute("CHECKPOINT")
            return postgres.folder / "data" / "base"

        erase_and_search(server, tables)


def erase_and_search(server, folder):
    [organizer], [ada, bo] = server.add("teacher", organizer=True), server.add("Zephyrine", "bo")
    organizer.create_course([ada, bo])
    organizer.open()
    for student in (ada, bo):
        student.submit(line_predictions(student.download("test.csv")))
    organizer.board("final")

    def holders():
        files = (path for path in folder().rglob("*") if path.is_file())
        return [path.name for path in files if b"zephyrine" in path.read_bytes().lower()]

    def post(address, **fields):
        browser.get(address)
        return browser.post(
            address, {"csrfmiddlewaretoken": browser.cookies["csrftoken"], **fields}
        )

    assert holders()
    with requests.Session() as browser:
        browser.trust_env = False
        post(organizer.link)
        assert "is erased.<" in post(f"{server.url}/courses/stats/erase/2/", name="Zephyrine").text
    assert holders() == []
