"""An organizer has a Canvas gradebook filled in, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import sign_in
from tests.support.tables import line_predictions

pytestmark = [pytest.mark.browser, pytest.mark.slow]

EXPORT = """\
Student,ID,SIS Login ID,Section,Lab 2 (8)
    Points Possible,,,,20.00
"Lee, Ann",41,al,A,{}
"Li, Wei",42,wl,A,
"Li, Wei",43,wl2,B,
"New, Kim",44,kn,B,12.00
"""


def test_an_organizer_sees_the_matches_and_downloads_her_gradebook(server, browser, tmp_path):
    [organizer], students = server.add("teacher", organizer=True), server.add("Ann Lee", "Wei Li")
    organizer.create_course(students)
    organizer.open()
    students[0].submit(line_predictions(students[0].download("test.csv"), noise=2))
    page = sign_in(browser, organizer.link)
    page.goto(f"{server.url}/c/line/grades/")
    page.get_by_role("button", name="Reach a reference or a score").click()
    page.get_by_label("At least as good as").fill("Training mean")
    page.get_by_label("Points", exact=True).fill("10")
    page.get_by_role("button", name="Save the rules").click()
    page.get_by_role("link", name="Export to your gradebook").click()
    (export := tmp_path / "export.csv").write_text(EXPORT.format(""))
    page.set_input_files("input[type=file]", export)
    preview = page.locator("#filling")
    expect(preview).to_contain_text("2 ambiguous")
    page.get_by_label("Column to fill").select_option("Lab 2 (8)")
    expect(preview).to_contain_text("“Lab 2” is out of 20")
    page.get_by_label("Full marks are worth").fill("20")
    page.keyboard.press("Enter")
    expect(preview).to_contain_text("No row is matched")
    page.get_by_label("I have checked the likely matches").check()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download with 1 grade filled in").click()
    assert started.value.path().read_text() == EXPORT.format(20)
    assert not page.errors
