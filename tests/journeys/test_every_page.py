"""Every page of the demo: accessible, light and dark, with a quiet console, and on a phone."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support.browser import sign_in
from tests.support.routes import address, routes
from tests.support.server import Server, eventually

pytestmark = [pytest.mark.browser, pytest.mark.integration]


def addresses():
    for route in sorted(routes()):
        if route.endswith("/") and set(re.findall(r"<(\w+)>", route)) <= {"slug"}:
            in_course = route.startswith("/courses")
            years = [f"demo-life-expectancy-{year}" for year in (2007, 2002)]
            yield from {
                address(route, slug=slug) for slug in (["simulated-class"] if in_course else years)
            }
    yield "/c/demo-life-expectancy-2007/leaderboard/?board=final"


def faults_of(page):
    charts = page.locator("[data-chart]:visible:not([data-drawn])")
    eventually(lambda: charts.count() == 0)
    for scheme, width in (("light", 1280), ("dark", 390)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        for found in Axe().run(page).response["violations"]:
            if found["impact"] in ("serious", "critical"):
                yield f"{scheme}: {found['id']} at {found['nodes'][0]['html'][:120]}"
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        yield "wider than a phone"
    if any(row.bounding_box()["height"] > 60 for row in page.locator(".tabs, .subtabs").all()):
        yield "tabs on more than one line"
    yield from page.errors


def test_every_page_is_accessible_and_raises_no_error(tmp_path, browser):
    faults, seen = [], 0
    with Server(tmp_path, "--demo") as server:
        for link in re.findall(r"http\S+/sign-in/\S+", server.log.read_text()):
            page = sign_in(browser, link)
            for path in addresses():
                answer = page.request.get(server.url + path)
                if answer.ok and answer.body().lstrip().startswith(b"<!doctype html>"):
                    page.errors.clear()
                    page.goto(server.url + path)
                    faults += [f"{path}: {fault}" for fault in faults_of(page)]
                    seen += 1
    assert not faults, "\n".join(faults)
    assert seen > 60 and "Traceback" not in server.log.read_text()
