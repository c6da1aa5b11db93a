"""The built wheel, installed far from the checkout, has everything that it needs."""

import re
import subprocess
import sys
import venv

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from scoring.examples import EXAMPLES
from tests.support.browser import sign_in
from tests.support.server import Server
from tests.support.services import ROOT

pytestmark = [pytest.mark.integration, pytest.mark.browser]


def test_the_wheel_serves_the_demo_and_scores_the_seminar(tmp_path, browser):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT], check=True)
    venv.create(tmp_path / "env", with_pip=True)
    [wheel], programs = tmp_path.glob("*.whl"), tmp_path / "env/bin"
    install = [
        programs / "pip",
        "install",
        "--quiet",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        wheel,
    ]
    subprocess.run(install, check=True)
    server = Server(tmp_path, "--demo", program=[programs / "holdout"])
    server.env.pop("PYTHONPATH", None)
    with server:
        page = sign_in(browser, re.search(r"as a student +(\S+)", server.log.read_text())[1])
        page.goto(f"{server.url}/c/demo-life-expectancy-2002/debrief/")
        expect(page.locator("[data-drawn]").first).to_be_visible(timeout=120_000)
        assert page.errors == []

        [organizer], [ada] = server.add("teacher", organizer=True), server.add("ada")
        organizer.create_course([ada])
        organizer.open(EXAMPLES["gapminder"].table(None), **EXAMPLES["gapminder"].fields)
        train, test = ada.download("train.csv"), ada.download("test.csv")
        line = np.polyval(np.polyfit(train.lgdp, train.lifeExp, 1), test.lgdp)
        ada.submit(pd.DataFrame({"id": test.id, "lifeExp": line}))
        public = (
            organizer.download("solution.csv")
            .merge(test.assign(line=line))
            .query("Usage == 'Public'")
        )
        losses = ((public.lifeExp - public.line) ** 2).to_numpy()
        [row] = [row for row in organizer.board()["rows"] if not row["reference"]]
        assert (row["score"], row["se"]) == pytest.approx(
            (losses.mean(), losses.std(ddof=1) / 21**0.5)
        )
    assert "Traceback" not in server.log.read_text()
