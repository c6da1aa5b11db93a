"""The sort behind AUC and average precision, on numbers that are hard to tell apart."""

import numpy as np
import pytest
from sklearn import metrics as sk

from scoring.metrics import METRICS

SAID = {
    "last bits": lambda rng: 0.5 + rng.integers(-300, 300, 400) * 2.0**-53,
    "around zero": lambda rng: rng.choice([0.0, -0.0, 5e-324, -5e-324, 1e30, -1e30], 400),
    "a few ties": lambda rng: rng.normal(size=400).round(2),
    "no ties": lambda rng: rng.normal(size=400),
}


@pytest.mark.parametrize("draw", SAID.values(), ids=SAID)
def test_scores_and_each_rows_value_match_plain_counting(draw):
    rng = np.random.default_rng(0)
    said, outcome = draw(rng), (rng.random(400) < 0.2).astype(np.intp)
    predicted = np.column_stack([-said, said])
    precision = METRICS["average_precision"].row_values(outcome, predicted)
    assert precision.mean() == pytest.approx(sk.average_precision_score(outcome, said), rel=1e-12)
    values = METRICS["auc"].row_values(outcome, predicted)
    wins = (np.sign(said[outcome == 1, None] - said[outcome == 0]) + 1) / 2
    assert values.mean() == pytest.approx(wins.mean(), rel=1e-12)
    for side in (0, 1):
        assert np.corrcoef(values[outcome == side], wins.mean(axis=side))[0, 1] > 1 - 1e-9
