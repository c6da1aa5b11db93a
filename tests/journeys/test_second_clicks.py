"""A form that would do its work twice is sent once, however often its button is pressed."""

import pytest

from tests.support.browser import open_page, sign_in
from tests.support.futures import LOAD

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def would_send(page):
    """Like a press whose answer hasn't come yet: the page stays."""
    press = "form => form.dispatchEvent(new Event('submit', {cancelable: true}))"
    return page.locator("form[data-once]").evaluate(press)


def test_outcomes_are_uploaded_once(server, browser):
    [organizer] = server.add("teacher", organizer=True)
    organizer.create_course()
    organizer.open(
        LOAD.assign(load=LOAD.load[:-30]),
        data={"outcome": "load", "inputs": ["date"], "id": "date"},
        split={"kind": "time", "column": "date", "after": "2024-03-31", "outcomes_later": True},
        references=[],
    )
    page = sign_in(browser, organizer.link)
    page.goto(f"{server.url}/c/line/manage/outcomes/")
    assert would_send(page) and not would_send(page)


def test_signing_in_can_be_tried_again_when_no_answer_comes(server, browser):
    page = open_page(browser)
    page.clock.install()
    page.goto(server.add("ada")[0].link)
    assert would_send(page) and not would_send(page)
    page.clock.fast_forward(20_000)
    assert would_send(page)
