import numpy as np
import pytest

from scoring.inference.pooling import pooled
from scoring.inference.tally import Part, tally
from scoring.metrics import METRICS


@pytest.mark.parametrize("name", ["mae", "rmse"])
def test_pooling_rounds_equals_scoring_their_rows_together(name):
    rng, metric, rows = np.random.default_rng(3), METRICS[name], np.arange(90)
    outcome, predicted = rng.normal(size=90) * (1 + rows // 30), rng.normal(size=90)

    def scored(own):
        return tally(metric, Part.of(own, outcome, rows // 3), predicted)

    found, whole = pooled(metric, [scored(rows[:30]), scored(rows[30:])], [30, 60]), scored(rows)
    assert (found.score.score, found.score.se) == pytest.approx((whole.score.score, whole.score.se))
    assert found.sums == pytest.approx(whole.sums)
