import csv
import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from competition.core.errors import Refusal
from competition.courses.actions.accounts import rename
from competition.courses.rosters import guess_mapping, read_sheet, students_in
from scoring.errors import BadInput

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (88),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lovelace, Ada",101,00417,alove,A,9.00,90
"Núñez, José",102,00418,jnunez,B,,
"Student, Test",999,,f3a9c0,A and B,,
"""
MOODLE = """\
"First name",Surname,"ID number",Institution,Department,"Email address","Course total (Real)"
Ada,Lovelace,,,,ada@example.edu,9.00
José,Núñez,418,,,jose@example.edu,-
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"
"Lovelace"\t"Ada"\t"alove"\t"00417"\t"2026-09-01 10:00:00"\t"Yes"
"Núñez"\t"José"\t"jnunez"\t""\t""\t"Yes"
"""
GERMAN = """\
Vorname;Nachname;ID-Nummer;Institution;E-Mail-Adresse
Ada;Lovelace;007;;ada@example.edu
José;Núñez;008;;jose@example.edu
"""


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def read(data):
    sheet = read_sheet(data)
    mapping, sure = guess_mapping(sheet)
    assert sure
    return list(students_in(sheet, mapping).values())


def upload(desk, text, **mapping):
    file = SimpleUploadedFile("class.csv", text.encode())
    return desk.post(reverse("upload_roster", args=["stats"]), {"file": file, **mapping})


def links(desk):
    file = b"".join(desk.get(reverse("personal_links", args=["stats"])).streaming_content)
    return list(csv.DictReader(io.StringIO(file.decode("utf-8-sig"))))


@pytest.fixture
def seat_links(desk):
    upload(desk, CANVAS)
    return [row["Personal link"] for row in links(desk)]


@pytest.mark.parametrize(
    ("data", "first"),
    [
        (
            CANVAS.encode(),
            {
                "Student": "Lovelace, Ada",
                "ID": "101",
                "SIS User ID": "00417",
                "SIS Login ID": "alove",
                "Section": "A",
            },
        ),
        (
            MOODLE.encode("utf-8-sig"),
            {
                "First name": "Ada",
                "Surname": "Lovelace",
                "ID number": "",
                "Email address": "ada@example.edu",
            },
        ),
        (
            BLACKBOARD.encode("utf-16"),
            {
                "Last Name": "Lovelace",
                "First Name": "Ada",
                "Username": "alove",
                "Student ID": "00417",
            },
        ),
        (
            "Fall\r\n\r\nNAME;E-mail\r\nAda Lovelace;a@x.edu\r\n;\r\nJosé Núñez;j@x.edu\r\n".encode(
                "cp1252"
            ),
            {"NAME": "Ada Lovelace", "E-mail": "a@x.edu"},
        ),
        (
            workbook(["id", "full_name"], [417, "Ada Lovelace"], [418, "José Núñez"]),
            {"id": "417", "full_name": "Ada Lovelace"},
        ),
        ("Name\nAda Lovelace\nJosé Núñez\n".encode(), {"Name": "Ada Lovelace"}),
        (
            "Name,ID\nAda Lovelace,1\nJosé Núñez,2\nAda Lovelace,1\n".encode(),
            {"Name": "Ada Lovelace", "ID": "1"},
        ),
    ],
    ids=["Canvas", "Moodle", "Blackboard", "titled", "workbook", "names", "listed twice"],
)
def test_each_form_gives_the_same_students_and_keeps_its_identity_columns(data, first):
    students = read(data)
    assert [student.name for student in students] == ["Ada Lovelace", "José Núñez"]
    assert list(students[0].cells.items()) == list(first.items())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,Email\n", "no students"),
        ("Ada Lovelace\nBo Chen\n", "first row"),
        ("Ada,ada@example.edu\nBo,bo@example.edu\n", "first row"),
        ("Name\nBo Chen\nbo chen\n", "twice"),
        ("Name,ID\nAda,7\nBo,007\n", "“Ada” and “Bo” have the same ID"),
        ("Name,ID\nAda,7\nBo,\n", "“Bo” has no ID"),
        ("Name,ID\nAda,1.23457E+11\n", "rounded"),
        ("Name\n" + "Ada\n" * 20_001, "20,000"),
    ],
    ids=range(8),
)
def test_a_roster_that_could_be_misread_is_refused_with_the_cause(text, cause):
    with pytest.raises((Refusal, BadInput), match=cause):
        read(text.encode())


def test_columns_in_another_language_are_mapped_once(desk, stats):
    asked = upload(desk, GERMAN)
    assert "Nachname: Lovelace" in asked.text
    assert not stats.seats.exists()
    choices = {
        "first": "Vorname",
        "last": "Nachname",
        "key": "E-Mail-Adresse",
        "others": "ID-Nummer",
    }
    upload(desk, GERMAN, columns=asked.context["columns"], **choices)
    upload(desk, GERMAN + "Bo;Chen;009;;bo@example.edu\n")
    stats.refresh_from_db()
    assert stats.roster_columns == ["Vorname", "Nachname", "ID-Nummer", "E-Mail-Adresse"]
    assert stats.seats.get(name="Bo Chen").identity == ["Bo", "Chen", "009", "bo@example.edu"]
    assert stats.seats.count() == 3


def test_a_seat_is_claimed_once_and_the_code_admits_nobody(desk, stats, seat_links):
    owner, other = Client(), Client()
    assert other.get(seat_links[0]).status_code == 200
    owner.post(seat_links[0])
    assert stats.seats.get(name="Ada Lovelace").membership.user.name == "Ada Lovelace"
    assert owner.get(seat_links[0]).url == "/courses/stats/"
    assert other.post(seat_links[0]).status_code == 409
    assert other.post(f"/join/{stats.join_code}/", {"name": "Eve"}).status_code == 403
    assert stats.memberships.count() == 2
    assert [row["Student"] for row in links(desk)] == ["Núñez, José"]


def test_nobody_holds_two_seats_and_no_organizer_holds_one(client, desk, stats, seat_links):
    client.post(seat_links[0])
    assert client.post(seat_links[1]).status_code == desk.post(seat_links[1]).status_code == 409
    assert stats.seats.filter(membership=None).count() == 1


def test_a_personal_link_respects_closing_and_removal(client, client_of, desk, ada, seat_links):
    desk.post(reverse("person", args=["stats", ada.pk]), {"change": "remove"})
    assert client_of(ada.user).post(seat_links[0]).status_code == 403
    desk.post(reverse("set_joining", args=["stats"]), {"joining": "closed"})
    assert client.post(seat_links[1]).status_code == 403


def test_a_later_upload_adds_late_joiners_and_disturbs_no_seat(client, desk, stats, seat_links):
    client.post(seat_links[0])
    before = list(stats.seats.order_by("pk").values_list("key", "membership"))
    resaved = 'section,student,id,sis user id\nC,"King, Ada",101.0,417\nA,"Chen, Bo",103,419\n'
    upload(desk, resaved)
    seats = stats.seats.order_by("pk")
    assert list(seats.values_list("key", "membership"))[:2] == before
    assert [seat.identity for seat in seats] == [
        ["King, Ada", "101", "00417", "alove", "C"],
        ["Núñez, José", "102", "00418", "jnunez", "B"],
        ["Chen, Bo", "103", "419", "", "A"],
    ]


def test_a_file_from_another_system_is_not_mixed_in(desk, stats, seat_links):
    assert "no column “Student”" in upload(desk, MOODLE).text
    assert stats.seats.count() == 2


def test_an_early_joiner_claims_a_seat_with_the_account_they_have(
    client_of, ada, stats, seat_links
):
    client_of(ada.user).post(seat_links[0])
    assert stats.seats.get(name="Ada Lovelace").membership == ada


def test_an_organizer_gives_a_seat_and_frees_it_under_a_new_link(
    client, desk, ada, stats, seat_links
):
    page, (hers, his) = reverse("person", args=["stats", ada.pk]), stats.seats.order_by("pk")
    desk.post(page, {"change": "give_seat", "seat": hers.pk})
    assert "00417" in desk.get(page).text
    assert desk.post(page, {"change": "give_seat", "seat": his.pk}).status_code == 409
    desk.post(page, {"change": "free_seat"})
    assert client.get(seat_links[0]).status_code == 404
    client.post(links(desk)[0]["Personal link"], {"first_time": "on"})
    assert stats.seats.get(pk=hers.pk).membership not in (None, ada)


def test_only_an_unclaimed_seat_can_be_removed(client, desk, stats, seat_links):
    client.post(seat_links[0])
    for seat in stats.seats.all():
        desk.post(reverse("remove_seat", args=["stats", seat.pk]))
    assert stats.seats.get().name == "Ada Lovelace"


def test_removing_the_roster_keeps_people_and_wakes_no_code(client, desk, stats, seat_links):
    client.post(seat_links[0])
    desk.post(reverse("remove_roster", args=["stats"]))
    assert client.get("/courses/stats/").status_code == 200
    assert Client().get(f"/join/{stats.join_code}/").status_code == 403
    upload(desk, MOODLE)
    assert [row["Email address"] for row in links(desk)] == ["jose@example.edu"]


def test_a_name_stays_text_in_the_file_of_links(desk):
    upload(desk, "Name,ID\n=1+1,7\n")
    assert links(desk)[0]["Name"] == "'=1+1"


def holders(course):
    return dict(course.seats.values_list("name", "membership"))


@pytest.mark.parametrize("name", ["Ada Lovelace", "lovelace, ADA", "Ada King Lovelace"])
@pytest.mark.parametrize("removed", [False, True])
def test_a_personal_link_makes_no_second_account(
    client, desk, ada, stats, seat_links, name, removed
):
    rename(user=ada.user, name=name)
    if removed:
        desk.post(reverse("person", args=["stats", ada.pk]), {"change": "remove"})
    assert "has already joined" in client.post(seat_links[0], {"first_time": "on"}).text
    assert stats.memberships.count() == 2
    seat = stats.seats.get(name="Ada Lovelace")
    assert f'name="{ada.pk}-{seat.pk}"' in desk.get(reverse("roster", args=["stats"])).text
    desk.post(reverse("settle_seats", args=["stats"]), {f"{ada.pk}-{seat.pk}": "yes"})
    assert holders(stats)["Ada Lovelace"] == ada.pk


def test_a_namesake_gets_in_once_the_organizer_says_so(client, desk, ada, stats, seat_links):
    seat = stats.seats.get(name="Ada Lovelace")
    desk.post(reverse("settle_seats", args=["stats"]), {f"{ada.pk}-{seat.pk}": "no"})
    client.post(seat_links[0], {"first_time": "on"})
    assert holders(stats)["Ada Lovelace"] not in (None, ada.pk)


def test_while_anyone_lacks_a_seat_a_newcomer_says_that_they_are_new(
    client, ada, stats, seat_links
):
    assert "joined this course before" in client.post(seat_links[1]).text
    assert stats.memberships.count() == 2
    client.post(seat_links[1], {"first_time": "on"})
    assert holders(stats)["José Núñez"]


LIST = "Name,Email,ID\nAda Lovelace,a@x.edu,417\nBo Chen,b@x.edu,418\n"


@pytest.mark.parametrize(
    "later",
    [
        "Ada Lovelace,new@x.edu,417\nBo Chen,b@x.edu,418",
        "Ada King,king@x.edu,417\nBo Chen,b@x.edu,418",
        "Ada Lovelace,b@x.edu,417\nBo Chen,a@x.edu,418",
        "Ada Lovelace,a@x.edu,418\nBo Chen,b@x.edu,417",
        "Augusta King,a@x.edu,417\nBo Chen,b@x.edu,418",
    ],
    ids=["address", "address and surname", "swapped addresses", "swapped IDs", "whole name"],
)
def test_a_seat_follows_its_student_through_changed_details(desk, stats, later):
    upload(desk, LIST)
    upload(desk, f"Name,Email,ID\n{later}\n")
    assert [",".join(seat.identity) for seat in stats.seats.order_by("pk")] == later.split("\n")


def test_an_id_under_any_header_finds_a_changed_address(desk, stats):
    choices = {
        "first": "Vorname",
        "last": "Nachname",
        "key": "E-Mail-Adresse",
        "others": "ID-Nummer",
    }
    upload(desk, GERMAN, columns=upload(desk, GERMAN).context["columns"], **choices)
    upload(desk, GERMAN.replace("ada@", "al@"))
    assert [seat.identity[-1] for seat in stats.seats.order_by("pk")] == [
        "al@example.edu",
        "jose@example.edu",
    ]


@pytest.mark.parametrize(
    "row", ["Cy Young,c@x.edu,417", "Cy Young,a@x.edu,419", "Bo Chen,a@x.edu,418"]
)
def test_a_row_with_another_students_id_or_address_is_refused(desk, stats, row):
    upload(desk, LIST)
    assert "that “Ada Lovelace” has" in upload(desk, f"Name,Email,ID\n{row}\n").text
    assert [",".join(seat.identity) for seat in stats.seats.order_by("pk")] == LIST.split("\n")[1:3]


@pytest.mark.parametrize("other", [CANVAS, MOODLE, BLACKBOARD], ids=range(3))
def test_swapping_rosters_keeps_seats_and_removals(desk, stats, seat_links, other):
    for link in seat_links:
        Client().post(link)
    before = holders(stats)
    desk.post(reverse("person", args=["stats", before["José Núñez"]]), {"change": "remove"})
    for roster in ("Name,ID\nThe Wrong Class,101\n", other):
        desk.post(reverse("remove_roster", args=["stats"]))
        upload(desk, roster)
    assert holders(stats) == before
    assert links(desk) == []


def test_namesakes_get_their_own_seats_back(desk, stats):
    upload(desk, "Name,ID\nWei Li,1\nWei Li,2\n")
    for row in links(desk):
        Client().post(row["Personal link"])
    before = {seat.identity[1]: seat.membership for seat in stats.seats.all()}
    desk.post(reverse("remove_roster", args=["stats"]))
    upload(desk, "Name,Student ID\nWei Li,2\nWei Li,3\nWei Li,1\n")
    assert {seat.identity[1]: seat.membership for seat in stats.seats.all()} == {
        **before,
        "3": None,
    }
