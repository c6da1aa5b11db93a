"""What a student has typed outlasts other forms, refusals and a bad network."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import sign_in
from tests.support.tables import as_csv, line_predictions

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.fixture(scope="module")
def students(server):
    [organizer], students = server.add("teacher", organizer=True), server.add("ada", "bo", "cy")
    organizer.create_course(students)
    organizer.open(rules={"daily_limit": 2, "team_size": 2})
    return students


def upload(page, predictions):
    file = {"name": "line.csv", "mimeType": "text/csv", "buffer": as_csv(predictions)}
    page.locator("[type=file]").set_input_files(file)


def test_sending_one_form_keeps_what_was_typed_in_another(server, browser, students):
    page = sign_in(browser, students[0].link)

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()

    page.goto(f"{server.url}/c/line/discussion/")
    post, note = page.locator("#text"), page.locator("#method")
    post.fill("A question")
    note.fill("Half a note")
    press("Save the note")
    expect(post).to_have_value("A question")
    note.fill("A whole note")
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    other_tab.locator("#method").fill("Another note")
    other_tab.get_by_role("button", name="Save the note").click()
    expect(other_tab.locator("#messages")).to_contain_text("saved")
    press("Post")
    expect(page.locator("article")).to_contain_text("A question")
    expect(post).to_have_value("")
    expect(note).to_have_value("A whole note")
    press("Save the note")  # the draft still knows which note it started from
    expect(page.locator("form .note")).to_contain_text("Another note")
    expect(note).to_have_value("A whole note")

    page.goto(f"{server.url}/c/line/team/")
    page.locator("#name").fill("Straight line")
    press("Rename")
    expect(page.locator("#messages")).to_contain_text("someone else's name")
    expect(page.locator("#name")).to_have_value("Straight line")


def test_a_note_lasts_until_a_file_is_taken_with_it(server, browser, students):
    page, test = sign_in(browser, students[1].link), students[1].download("test.csv")
    page.goto(f"{server.url}/c/line/submit/")
    note, latest = page.locator("#note"), page.locator("#latest")
    note.fill("k = 5")
    upload(page, line_predictions(test).head(3))
    expect(latest).to_have_attribute("data-status", "rejected")
    expect(note).to_have_value("k = 5")
    upload(page, line_predictions(test))
    expect(latest).to_have_attribute("data-status", "scored")
    expect(note).to_have_value("")

    page.get_by_role("link", name="See the leaderboard").click()
    page.wait_for_url("**/leaderboard/")
    page.go_back()
    expect(page.get_by_role("navigation", name="This competition")).to_be_visible()

    students[1].submit(line_predictions(test, slope=1))
    note.fill("k = 7")
    upload(page, line_predictions(test, slope=3))
    expect(page.locator("#messages")).to_contain_text("daily limit")
    expect(note).to_have_value("k = 7")


def test_after_a_lost_answer_the_page_shows_what_arrived(server, browser, students):
    page, test = sign_in(browser, students[2].link), students[2].download("test.csv")
    page.goto(f"{server.url}/c/line/submit/")

    def lose_the_answer(route):
        students[2].upload(line_predictions(test))
        route.abort()

    page.route("**/submit/", lose_the_answer, times=1)
    upload(page, line_predictions(test))
    expect(page.locator("#latest")).to_have_attribute("data-status", "scored")
    expect(page.locator("#messages")).to_contain_text("The answer to your upload was lost")
