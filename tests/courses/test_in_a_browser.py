"""Joining, rosters and campus sign-in, against a real server and an OpenID provider."""

import sys

import pytest
from playwright.sync_api import expect

from tests.courses.provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.support.browser import open_page, sign_in
from tests.support.server import Server

PHONE = {"viewport": {"width": 375, "height": 700}}


@pytest.fixture(scope="module")
def provider():
    with Provider() as running:
        yield running
        running.shutdown()


@pytest.fixture(scope="module")
def site(provider, tmp_path_factory):
    campus = {
        "ISSUER": provider.url,
        "CLIENT_ID": CLIENT_ID,
        "CLIENT_SECRET": CLIENT_SECRET,
        "NAME": "NetID",
    }
    settings = {f"OIDC_{name}": value for name, value in campus.items()}
    with Server(tmp_path_factory.mktemp("campus"), **settings) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_without_its_settings_campus_sign_in_is_never_imported(client, db):
    assert "Sign in with" not in client.get("/accounts/login/").text
    assert "allauth.socialaccount.adapter" not in sys.modules


@pytest.mark.browser
def test_a_class_joins_by_code_and_then_by_roster(site, browser):
    desk = sign_in(browser, site.add("Grace", organizer=True)[0].link, timezone_id="Europe/Berlin")
    desk.goto(f"{site.url}/new-course/")
    expect(desk.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    desk.get_by_label("Name").fill("Statistik 1")
    press(desk, "Create the course")
    desk.get_by_role("link", name="People", exact=True).click()
    desk.get_by_role("link", name="Show on the projector").click()

    phone = open_page(browser, **PHONE)
    phone.goto(desk.locator(".address").inner_text())
    phone.get_by_label("Join code").fill(desk.locator(".code").inner_text())
    press(phone, "Continue")
    phone.get_by_label("Your full name").fill("Ada")
    press(phone, "Join")
    expect(phone.get_by_role("status")).to_contain_text("You're in")

    desk.goto(f"{site.url}/courses/statistik-1/roster/")
    roster = "Vorname;Nachname;Matrikel\nAda;Lovelace;007\nJörg;Weiß;008\n".encode("cp1252")
    file = {"name": "kurs.csv", "mimeType": "text/csv", "buffer": roster}
    desk.locator("[type=file]").set_input_files(file)
    for field, column in {"first": "Vorname", "last": "Nachname", "key": "Matrikel"}.items():
        desk.locator(f"select[name={field}]").select_option(column)
    press(desk, "Add the roster")
    newcomer = open_page(browser, **PHONE)
    newcomer.goto(desk.locator("tr", has_text="Jörg Weiß").locator("span").text_content())
    newcomer.get_by_label("I haven't joined this course before").check()
    press(newcomer, "Join")
    expect(newcomer.get_by_role("banner")).to_contain_text("Jörg Weiß")
    desk.get_by_role("link", name="Ada", exact=True).click()
    desk.get_by_label("Their seat").select_option(index=1)
    press(desk, "Give the seat")
    expect(desk.get_by_role("main")).to_contain_text("007")
    assert desk.errors + phone.errors + newcomer.errors == []


@pytest.mark.browser
@pytest.mark.slow
def test_campus_sign_in_finds_an_account_by_its_subject_alone(site, provider, browser):
    page = open_page(browser)

    def arrive(claims, path="/accounts/login/?next=/account/"):
        provider.claims = claims
        page.context.clear_cookies()
        page.goto(site.url + path)
        press(page, "Sign in with NetID")
        return page

    [tao] = site.add("Tao", organizer=True)
    code = tao.post("/courses", json={"slug": "ml", "name": "ML"}).json()["join_code"]
    student = arrive({"sub": "1", "name": "Tao", "preferred_username": "tao"}, f"/join/{code}/")
    press(student, "Join as Tao")
    expect(student.get_by_role("status")).to_contain_text("Classmates see you as")
    assert student.errors == []
    expect(arrive({"sub": "1", "name": "Renamed"}).get_by_label("Your full name")).to_have_value(
        "Tao"
    )

    desk = sign_in(browser, tao.link)
    desk.goto(f"{site.url}/courses/ml/people/")
    desk.get_by_role("main").get_by_role("link", name="Tao", exact=True).last.click()
    expect(desk.get_by_role("main")).to_contain_text("Tao signs in with NetID.")
    for subject, answer in (("1", "already opens another"), ("2", "You can sign in with NetID")):
        provider.claims = {"sub": subject}
        desk.goto(f"{site.url}/account/")
        press(desk, "Connect NetID")
        expect(desk.get_by_role("main")).to_contain_text(answer)
    expect(arrive({"sub": "2"}).get_by_label("User name")).to_have_value("tao")

    expect(arrive(None).get_by_role("main")).to_contain_text("wasn't completed")
    provider.audience = "another client"
    expect(arrive({"sub": "2"}).get_by_role("main")).to_contain_text("wasn't completed")
    provider.down = True
    expect(arrive({"sub": "2"}).get_by_role("main")).to_contain_text("can't be reached")
