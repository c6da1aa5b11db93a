"""Tables that R and LibreOffice write come back the same."""

import subprocess

import numpy as np
import pandas as pd
import pytest

from scoring.tables.reading import read_table
from tests.support.services import program

pytestmark = pytest.mark.integration
KINDS = {
    "whole": lambda rng, n: rng.integers(-5_000, 5_000, n).astype(float),
    "three_decimals": lambda rng, n: rng.integers(1_000, 9_999, n) / 1000,
    "tiny": lambda rng, n: rng.integers(1, 999, n) / 1e9,
    "words": lambda rng, n: rng.choice(["oak", "Average", "a, b", 'say "x"', "p;q", "it's"], n),
    "choices": lambda rng, n: rng.choice(["1,3", "2,3", "1,2,4"], n),
    "day": lambda rng, n: (
        np.datetime64("2020-01-01", "us") + rng.integers(0, 999, n).astype("m8[D]")
    ),
}
SCRIPT = """
for (name in Sys.glob("*.json")) {
  d <- jsonlite::fromJSON(name)
  if (!is.null(d$day)) d$day <- as.Date(d$day)
  if (!is.null(d$words)) d$words <- factor(d$words)
  write.csv(d, paste0(name, ".csv"))
  write.csv2(d, paste0(name, ".csv2"), row.names = FALSE)
  write.table(d, paste0(name, ".txt"))
  write.table(d, paste0(name, ".tsv"), sep = "\\t", row.names = FALSE)
  write.table(d, paste0(name, ".bare"), sep = "\\t", quote = FALSE)
  if (nchar(name) > 6 || name > "3") next  # each of these is read in a child process
  saveRDS(d, paste0(name, ".rds"))
  save(d, file = paste0(name, ".rda"), compress = "bzip2")
}
"""


def random_frame(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(5, 30))
    frame = pd.DataFrame({kind: KINDS[kind](rng, rows) for kind in rng.permutation([*KINDS])[:3]})
    gaps = rng.random(frame.shape) < 0.1
    gaps[0] = False
    return frame.mask(gaps).assign(y=rng.integers(1, 99, rows) / 4 + 0.01)


def assert_same(path, frame):
    found = read_table(path.read_bytes()).drop(columns="column_1", errors="ignore")
    pd.testing.assert_frame_equal(found, frame, check_dtype=False, atol=0, obj=path.name)


def test_whatever_r_writes_comes_back_the_same(tmp_path):
    frames = [random_frame(seed) for seed in range(30)]
    for seed, frame in enumerate(frames):
        frame.to_json(tmp_path / f"{seed}.json", orient="records", date_format="iso")
    subprocess.run([program("Rscript"), "-e", SCRIPT], cwd=tmp_path, check=True)
    written = list(tmp_path.glob("*.json.*"))
    assert len(written) == 5 * len(frames) + 2 * 3
    for path in written:
        assert_same(path, frames[int(path.name.partition(".")[0])])


@pytest.mark.parametrize("form", ["xls", "xlsx", "ods"])
def test_a_workbook_that_libreoffice_saves_comes_back_the_same(form, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({kind: make(rng, 12) for kind, make in KINDS.items()})
    frame.to_excel(tmp_path / "table.xlsx", index=False, startrow=2, startcol=1)
    command = [program("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    command += ["--headless", "--convert-to", form, "--outdir", "saved", "table.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert_same(tmp_path / "saved" / f"table.{form}", frame)
