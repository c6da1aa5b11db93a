"""The sort behind AUC and average precision, on numbers that are hard to tell apart."""

import numpy as np
import pytest
from sklearn import metrics as sk

from scoring.metrics import METRICS
from scoring.offline import score_files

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


@pytest.mark.parametrize("largest", [1e-20, 1e-290, 2], ids=["tiny", "tinier", "decision values"])
@pytest.mark.parametrize("given", ["no", "yes"])
@pytest.mark.parametrize(
    ("keys", "reference"),
    [
        ('metric = "auc"', sk.roc_auc_score),
        ('metric = "average_precision"\npositive = "{}"', sk.average_precision_score),
        ('metric = "average_precision"\npositive = "yes"', None),
    ],
    ids=["auc", "precision of the class given", "precision of the second"],
)
def test_tiny_probabilities_of_either_class_keep_their_order(keys, reference, given, largest):
    rng = np.random.default_rng(0)
    outcome = rng.choice(["no", "yes"], 100)
    said = 1e-25 * min(largest * 1e20, 1) * np.exp(rng.normal(outcome == given))
    said[0] = largest
    solution, file = (
        f"id,{name}\n".encode() + "".join(f"{n},{v}\n" for n, v in enumerate(column)).encode()
        for name, column in (("y", outcome), (given, said))
    )
    found = score_files(solution, file, None, f"[score]\n{keys.format(given)}".encode())
    if reference:
        expected = reference(outcome == given, said)
    else:
        expected = sk.average_precision_score(outcome == "yes", said if given == "yes" else -said)
    assert found["score"] == pytest.approx(expected, rel=1e-12)


def test_of_two_columns_that_were_both_given_the_scored_one_keeps_its_ties():
    outcome, second = np.array([0, 1, 1, 0]), np.array([1, 1, 0.9, 0.1])
    predicted = np.column_stack([[1e-20, 1e-30, 0.1000001, 0.9], second])
    found = METRICS["auc"].row_values(outcome, predicted).mean()
    assert found == pytest.approx(sk.roc_auc_score(outcome, second))
