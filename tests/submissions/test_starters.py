import html
import json
import re

from django.test import Client

from competition.courses.actions import accounts
from competition.submissions.starters.languages import for_markdown, for_r

PAGE = "/c/line/starters/"


def test_the_button_gives_a_working_token_once_and_no_file_holds_it(room):
    room.open()
    ada = room.student("ada")
    made = ada.pages.post(PAGE)
    [token] = set(re.findall(r"hold_[\w-]+", made.text))
    assert f'Sys.setenv(HOLDOUT_TOKEN = "{token}")' in html.unescape(made.text)
    assert "no-store" in made["Cache-Control"]
    me = Client(headers={"Authorization": f"Bearer {token}"}).get("/api/v1/me")
    assert me.json()["name"] == "ada"
    for name in ("", "python.ipynb", "r.qmd"):
        text = ada.pages.get(PAGE + name).getvalue().decode()
        assert "HOLDOUT_TOKEN" in text
        assert token not in text


def test_the_button_refuses_past_the_limit_on_tokens(room, monkeypatch):
    room.open()
    monkeypatch.setattr(accounts, "MAX_TOKENS", 1)
    refusal = room.student("ada").pages.post(PAGE, headers={"HX-Request": "true"})
    assert refusal.status_code == 400
    assert "Revoke one" in refusal.text


def test_a_title_starts_no_cell_and_no_chunk(room):
    room.open()
    room.open(slug="odd", title='"\n# %% code\n`r stop()` {{< env HOME >}}\n```{r}\n<b>')
    pages = room.organizer.pages

    def shape(slug):
        cells = json.loads(pages.get(f"/c/{slug}/starters/python.ipynb").getvalue())["cells"]
        document = pages.get(f"/c/{slug}/starters/r.qmd").getvalue().decode()
        return [cell["cell_type"] for cell in cells], [document.count(mark) for mark in '`{<"\n']

    assert shape("odd") == shape("line")


def test_text_is_quoted_for_r_and_markdown():
    assert for_r(["a b", '`"\\\né']) == r'c("a b", "\U{60}\U{22}\U{5c}\U{a}\U{e9}")'
    assert for_markdown("Zoë, *2*\n[x]") == "Zoë, &#42;2&#42; &#91;x&#93;"
