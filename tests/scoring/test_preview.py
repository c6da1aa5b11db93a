import json
from dataclasses import asdict

import numpy as np
import pytest

from scoring.preview.summary import preview
from tests.scoring.definitions import download, example_split, points, split_of


def test_the_resolution_is_two_paired_standard_errors_on_the_public_rows():
    split = example_split("gapminder")
    rows = split.test_rows()
    guesses = {"flat": np.full(42, 67.0), "sloped": 18 * rows.lgdp.to_numpy()}
    losses = [(rows.lifeExp - guess) ** 2 for guess in guesses.values()]
    result = preview(split, guesses)
    gap = 2 * (losses[0] - losses[1]).std() / np.sqrt(21)
    assert result.resolution.gap == pytest.approx(gap)
    assert result.resolution.gap_with_more == pytest.approx(gap * np.sqrt(42 / 72))
    assert result.resolution.sentence.startswith("With 21 public countries, gaps under about ")
    assert "in MSE are noise; hiding 30 more would make that " in result.resolution.sentence
    assert [r.overall.score for r in result.references] == pytest.approx([x.mean() for x in losses])
    assert json.loads(json.dumps(asdict(result), allow_nan=False))["sizes"]["test_rows"] == 42


@pytest.mark.parametrize("outcome", [points().y, 1e20 * points().y, 1e-9 * points().y, 0, 7.5])
def test_the_histogram_holds_every_outcome(outcome):
    split = split_of(points().assign(y=outcome))
    bars = preview(split, {}).outcomes
    hidden = download(split, "solution.csv").y
    assert sum(bar.training for bar in bars) == pytest.approx(1)
    assert [bar.hidden for bar in bars] == [
        hidden.between(b.low, b.high, "left").mean() for b in bars
    ]


def test_a_class_that_training_lacks_has_its_own_bar():
    table = points(6).assign(y=list("aaabac"), part=["Train"] * 4 + ["Public", "Private"])
    split = split_of(table, metric="accuracy", split={"kind": "column", "column": "part"})
    result = preview(split, {})
    shares = [(bar.label, bar.training, bar.hidden) for bar in result.outcomes]
    assert shares == [("a", 0.75, 0.5), ("b", 0.25, 0), ("(not in training)", 0, 0.5)]
    assert (
        result.resolution.sentence == "With 1 public row, a score has no standard error. Hide more."
    )
