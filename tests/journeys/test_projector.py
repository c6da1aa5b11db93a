"""The board from the back of a hall and on a phone, with names as long as they can be."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import sign_in
from tests.support.tables import as_csv, line_predictions

pytestmark = [pytest.mark.browser, pytest.mark.slow]
HALL, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}
LONG = "WWWW_Gradient_boosted_wombats_with_a_very_long_name_indeed_WWWW"
CUT_OFF = """selector => [...document.querySelectorAll(selector)].filter(one => {
  const edge = Math.min(innerWidth, one.closest("td, th").getBoundingClientRect().right);
  return one.getBoundingClientRect().right > edge + 1;
}).length"""


@pytest.fixture(scope="module")
def people(server):
    [organizer], students = server.add("teacher", organizer=True), server.add(*"abcdefghijkl")
    organizer.create_course(students)
    organizer.open(rules={"team_size": 2})
    test = organizer.download("test.csv")
    for number, student in enumerate(students[1:]):
        student.submit(line_predictions(test, noise=1 + number / 5, seed=number))
    outcomes = organizer.download("solution.csv")[["id", "y"]]  # so that it earns a flag
    file = {"file": (f"{LONG}.csv", as_csv(outcomes))}
    sent = students[0].post("/competitions/line/submissions", files=file, data={"note": LONG})
    students[0].settled(sent.json()["id"])
    return organizer, students[0]


def test_long_names_leave_scores_and_flags_in_view(server, browser, people):
    organizer, student = people
    phone = sign_in(browser, student.link, viewport=PHONE)
    phone.goto(f"{server.url}/c/line/team/")
    name = phone.locator("[name=name]")
    name.fill(LONG[: int(name.get_attribute("maxlength"))])
    with phone.expect_navigation():
        name.press("Enter")
    organizer.board()
    hall = sign_in(browser, server.add("teacher")[0].link, viewport=HALL)
    for page, path, wanted in (
        (phone, "submit", ".history td.num, .history button"),
        (phone, "leaderboard", ".score, .flag summary"),
        (hall, "projector", ".score, .flag summary"),
    ):
        page.goto(f"{server.url}/c/line/{path}/")
        expect(page.locator("table").first).to_contain_text(LONG[:20])
        assert page.evaluate(CUT_OFF, wanted) == 0, path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
    expect(hall.locator(".flag summary").first).to_be_in_viewport(ratio=1)
    expect(hall.locator(".board tbody tr").last).to_be_in_viewport(ratio=0.9)


def test_the_projector_turns_its_pages_and_says_when_it_is_stale(server, browser, people):
    page = sign_in(browser, server.add("teacher")[0].link, viewport=HALL)
    page.clock.install()
    page.goto(f"{server.url}/c/line/projector/")
    screen, stale = page.get_by_role("main"), page.get_by_text("Out of date")
    for number in (2, 1):
        page.clock.fast_forward(12_000)
        expect(screen).to_contain_text(f"Page {number} of 2")
    page.get_by_role("button", name="Stay on this page").click()
    page.clock.fast_forward(30_000)
    expect(stale).to_be_hidden()
    with page.expect_response("**/projector/*") as polled:
        page.clock.fast_forward(3_000)
    assert polled.value.url.endswith("offset=0")

    page.context.set_offline(True)
    page.clock.fast_forward(11_000)
    expect(stale).to_be_visible()
    page.context.set_offline(False)
    expect(stale).to_be_hidden()

    page.get_by_role("button", name="Close submissions").click()
    page.get_by_role("button", name="Reveal").click()
    expect(page).to_have_url(f"{server.url}/c/line/debrief/")


@pytest.mark.parametrize("also", [[], ["rmse", "mae"]], ids=len)
def test_further_scores_fit_on_the_projector(server, browser, people, also):
    [organizer], [student], slug = server.add("teacher"), server.add("b"), f"further-{len(also)}"
    references = [{"name": f"{k} neighbors", "model": "knn", "k": k} for k in range(10, 19)]
    organizer.open(slug=slug, score={"metric": "interval", "also": also}, references=references)
    student.submit(organizer.download("sample_submission.csv", slug), slug)
    hall = sign_in(browser, organizer.link, viewport=HALL)
    for board in ("public", "final"):
        first = organizer.board(board, slug)["rows"][0]
        hall.goto(f"{server.url}/c/{slug}/projector/")
        shown = hall.locator("tbody tr").first.locator(".further").filter(visible=True)
        expect(shown).to_have_count(min(len(first["also"]), 3))
        expect(shown.last).to_contain_text("±")
        assert hall.evaluate("document.documentElement.scrollHeight <= innerHeight")
        assert hall.locator(".scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
        organizer.post(f"/competitions/{slug}/reveal")


def test_an_open_leaderboard_follows_the_reveal_with_its_whole_page(server, browser, people):
    [organizer] = server.add("teacher")
    organizer.open(slug="watched")
    organizer.board(slug="watched")
    page = sign_in(browser, server.add("a")[0].link)
    page.goto(f"{server.url}/c/watched/leaderboard/")
    page.evaluate("window.kept = true")
    with page.expect_response(lambda answer: answer.status == 304):
        expect(page.locator("h1 + .badge")).to_have_text("open")
    page.wait_for_timeout(300)
    assert page.evaluate("window.kept")
    organizer.post("/competitions/watched/reveal")
    expect(page.locator("h1 + .badge")).to_have_text("revealed")
    expect(page.get_by_role("link", name="Debrief")).to_be_visible()
