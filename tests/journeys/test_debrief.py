"""A class's debrief in a real browser, from a real server and its workers."""

from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import open_page, sign_in
from tests.support.tables import line_predictions, line_table

pytestmark = [pytest.mark.browser, pytest.mark.slow]
SLIDES = """
    reveal ranks pair path gaps resplits flexibility-1 bias-variance groups-1 hardest crowd
    elsewhere-1
"""
# Markup, a name that JavaScript's objects have, and one of the charts' own colours.
KINDS = {"a": "</script><b>'\"\\", "b": "__proto__", "c": "#0b63ce"}


def finish_a_competition(server):
    [organizer], students = server.add("teacher", organizer=True), server.add(*"abcd")
    organizer.create_course(students)
    table = line_table(360).assign(year=[1, 1, 1, 1, 1, 2] * 60)
    organizer.open(
        table.assign(kind=table.kind.map(KINDS)),
        data={"outcome": "y", "inputs": ["x"], "groups": ["kind"], "where": {"year": 1}},
        references=[{"name": f"k = {k}", "model": "knn", "k": k} for k in (1, 10)],
        extra_tests=[{"name": "later", "where": {"year": 2}}],
    )
    test = organizer.download("test.csv")
    for number, student in enumerate(students):
        for noise in (2, 0.5):
            student.submit(line_predictions(test, noise=noise, seed=number))
    assert organizer.post("/competitions/line/reveal").ok
    return students[0]


def step_through(page):
    page.get_by_role("button", name="Present as slides").click()
    for name in SLIDES.split():
        expect(page.locator(".slide:visible")).to_have_id(name)
        expect(page.locator(f"#{name} .plot svg .role-mark > *").first).to_be_attached()
        expect(page.locator(f"#{name} .question")).to_be_in_viewport(ratio=1)
        page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("[data-counter]")).to_have_text("11 / 12")
    page.keyboard.press("Escape")
    expect(page.locator(".slide:visible")).to_have_count(12)


def saved(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path().read_bytes()


def test_a_student_steps_through_the_slides_and_takes_them_away(server, browser, tmp_path):
    page = sign_in(browser, finish_a_competition(server).link)
    page.goto(f"{server.url}/c/line/debrief/")
    expect(page.locator("[data-drawn]")).to_have_count(12, timeout=120_000)
    found = Axe().run(page).response["violations"]
    assert [v["id"] for v in found if v["impact"] in ("serious", "critical")] == []
    step_through(page)

    page.get_by_role("button", name="Present as slides").click()
    page.keyboard.press("ArrowRight")
    orders = set()
    for _ in range(5):
        page.get_by_role("button", name="Draw another hidden set").click()
        orders.add(page.locator(".live-board").text_content())
    assert len(orders) > 1
    page.keyboard.press("ArrowRight")
    page.locator("#pair-b").select_option(label="k = 1")
    expect(page.locator(".current[id=pair] .plot")).to_contain_text("B is k = 1")
    expect(page.locator("#pair.htmx-settling")).to_have_count(0)
    assert page.errors == []
    page.route("**/debrief/slide/**", lambda route: route.abort(), times=1)
    page.locator("#pair-b").select_option(label="k = 10")
    expect(page.locator("#pair [role=alert]")).to_contain_text("couldn't be loaded")
    expect(page.locator("#pair-b option:checked")).to_have_text("k = 1")
    page.errors.clear()
    page.keyboard.press("Escape")

    groups = page.locator("#groups-1")
    picture = ElementTree.fromstring(saved(page, groups.get_by_role("button", name="SVG")))
    assert all(f"{kind} (" in "".join(picture.itertext()) for kind in KINDS.values())
    assert saved(page, groups.get_by_role("button", name="PNG")).startswith(b"\x89PNG")
    file = tmp_path / "debrief.html"
    file.write_bytes(saved(page, page.get_by_role("link", name="Download as one file")))
    assert page.errors == []

    offline = open_page(browser, offline=True)
    offline.goto(file.as_uri())
    expect(offline.locator("[data-drawn]")).to_have_count(12)
    step_through(offline)
    assert offline.errors == []
