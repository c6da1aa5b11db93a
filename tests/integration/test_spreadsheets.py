"""Files for people, opened in LibreOffice Calc."""

import subprocess

import openpyxl
import pytest

from competition.core.web import spreadsheet
from tests.support.services import program

pytestmark = pytest.mark.integration

NAMES = ["a;=2+2;", "=2+2", 'a";=2+2;"', 'a;"=2+2";', "a\t=2+2\t", "a\n=2+2;", "a,=2+2,", "a; =2+2"]


@pytest.mark.parametrize("separators", [";", ",", ",;\t"])
def test_no_name_becomes_a_formula_however_the_file_is_split(tmp_path, separators):
    rows = [row for name in NAMES for row in ([name, "x", 1], ["x", name, 1], [1, 2, name])]
    (tmp_path / "ours.csv").write_bytes(spreadsheet(["a", "b", "c"], rows))
    (tmp_path / "bare.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    options = f"CSV:{'/'.join(str(ord(mark)) for mark in separators)},34,76"
    command = [program("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    command += ["--headless", f"--infilter={options}", "--convert-to", "xlsx"]
    subprocess.run([*command, "ours.csv", "bare.csv"], cwd=tmp_path, check=True)

    def formulas(name):
        sheet = openpyxl.load_workbook(tmp_path / f"{name}.xlsx").active
        return [cell.value for row in sheet for cell in row if cell.data_type == "f"]

    assert formulas("bare")
    assert formulas("ours") == []
