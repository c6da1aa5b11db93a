"""A course from its first page to the debrief in Firefox: by pointer, and by keyboard alone.

Playwright can't drive a stock Firefox, so these use Selenium.
"""

from contextlib import ExitStack

import pandas as pd
import pytest
from selenium import webdriver
from selenium.common.exceptions import TimeoutException, WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.services import program
from tests.support.tables import line_predictions, line_table

pytestmark = [pytest.mark.browser, pytest.mark.integration]


class Pointer:
    """One person's Firefox."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def until(self, check):
        wait = WebDriverWait(self.driver, 180, 0.1, ignored_exceptions=[WebDriverException])
        try:
            return wait.until(lambda _: check())
        except TimeoutException:
            pytest.fail(f"The page still says: {self.driver.find_element('tag name', 'body').text}")

    def shown(self, path):
        found = self.driver.find_elements("xpath", path)
        return next((one for one in found if one.is_displayed()), None)

    def sees(self, text):
        self.until(lambda: text in self.driver.find_element("tag name", "body").text)

    def use(self, element):
        element.click()

    def press(self, name, confirm=False):
        path = f'//*[self::a or self::button][normalize-space()="{name}"]'
        self.until(lambda: self.driver.execute_script("return document.readyState") == "complete")
        self.until(lambda: (control := self.shown(path)) and not self.use(control))
        if confirm:
            self.until(lambda: self.driver.switch_to.alert).accept()

    def reach(self, element):
        element.click()

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def fill(self, label, text):
        path = f'//*[@id=//label[normalize-space()="{label}"]/@for]'
        self.reach(self.until(lambda: self.shown(path)))
        self.keys(text)

    def choose_file(self, file):
        """The system's dialog is out of a driver's reach, so the file is handed over directly."""
        self.until(lambda: self.driver.find_element("css selector", ".dropzone input"))
        self.driver.find_element("css selector", ".dropzone input").send_keys(str(file))

    def download(self, name):
        self.press(name)
        file = self.downloads / name
        self.until(lambda: file.exists() and file.stat().st_size)
        return pd.read_csv(file)


class Keyboard(Pointer):
    def reach(self, element):
        for _ in range(150):
            if self.driver.switch_to.active_element == element:
                assert element.value_of_css_property("outline-style") != "none" or (
                    element.get_attribute("type") == "file"
                ), "The focus can't be seen."
                return
            follows = self.driver.execute_script(
                "return document.activeElement.compareDocumentPosition(arguments[0]) & 4", element
            )
            keys = ActionChains(self.driver, duration=0)
            if follows:
                keys.send_keys(Keys.TAB).perform()
            else:
                keys.key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
        pytest.fail(f"Tab never reaches {element.get_attribute('outerHTML')}")

    def use(self, element):
        self.reach(element)
        self.keys(Keys.ENTER)

    def choose_file(self, file):
        self.reach(self.until(lambda: self.driver.find_element("css selector", ".dropzone input")))
        super().choose_file(file)


@pytest.fixture(params=[Pointer, Keyboard])
def visitor(request, tmp_path):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.unhandled_prompt_behavior = program("firefox-esr"), "ignore"
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    options.set_preference("browser.download.alwaysOpenPanel", False)

    def arrive(address):
        service = webdriver.FirefoxService(program("geckodriver"))
        driver = browsers.enter_context(webdriver.Firefox(options, service))
        driver.get(address)
        return request.param(driver, tmp_path)

    with ExitStack() as browsers:
        yield arrive


def test_a_class_from_a_new_course_to_its_debrief(server, visitor, tmp_path):
    [account] = server.add(f"teacher {tmp_path.name}", organizer=True)
    teacher = visitor(account.link)
    teacher.press("Sign in")
    teacher.until(lambda: "/sign-in/" not in teacher.driver.current_url)
    teacher.driver.get(f"{server.url}/new-course/")
    teacher.fill("Name", tmp_path.name)
    teacher.press("Create the course")
    teacher.press("New competition")
    line_table()[["x", "y"]].to_csv(tmp_path / "table.csv", index=False)
    teacher.choose_file(tmp_path / "table.csv")
    teacher.sees("What is one unit?")
    teacher.press("Preview the split")
    teacher.press("Open")
    teacher.press("Projector view")
    teacher.sees("Scan to join")

    student = visitor(f"{server.url}/join")
    student.fill("Join code", teacher.shown('//*[@class="code"]').text)
    student.press("Continue")
    student.fill("Your full name", "Ada Lovelace")
    student.press("Join")
    student.sees("You're in")
    student.use(student.shown('//main//a[starts-with(@href, "/c/")]'))
    line_predictions(student.download("test.csv")).to_csv(tmp_path / "line.csv", index=False)
    student.press("Submit predictions")
    student.choose_file(tmp_path / "line.csv")
    student.sees("public rows")
    student.press("Keep")
    student.sees("chosen")
    student.press("Leaderboard")
    score = student.until(lambda: student.shown('//tr[contains(@class, "mine")]/td[2]')).text
    assert 0.4 < float(score.split()[0]) < 2  # the noise has variance 1

    teacher.sees(score)
    teacher.press("Close submissions", confirm=True)
    teacher.press("Reveal", confirm=True)
    teacher.sees("Download as one file")
    teacher.press("Present as slides")
    slides = len(teacher.driver.find_elements("class name", "slide"))
    for number in range(1, slides + 1):
        teacher.sees(f"{number} / {slides}")
        drawn = ".slide.current .plot svg .role-mark > *"
        teacher.until(lambda drawn=drawn: teacher.driver.find_elements("css selector", drawn))
        teacher.keys(Keys.ARROW_RIGHT)
    assert slides > 3
    student.press("Overview")
    student.press("Debrief")
    student.sees("The reveal")
