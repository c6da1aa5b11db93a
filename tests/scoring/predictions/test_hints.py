import numpy as np
import pytest

from scoring.predictions import read_predictions
from tests.scoring.definitions import expect

PRICES = np.random.default_rng(0).lognormal(12, 0.4, 200)


def hints(values, **options):
    ids = [f"id_{n}" for n in range(len(values))]
    expected = expect(ids, **options)
    rows = "".join(f"{name},{value}\n" for name, value in zip(ids, values, strict=True))
    return read_predictions(f"id,y\n{rows}".encode(), expected).hints


@pytest.mark.parametrize(
    ("values", "mention"),
    [
        (np.log(PRICES), "log scale"),
        (np.log10(PRICES), "log scale"),
        (np.sqrt(PRICES), "square-root"),
        ((PRICES - PRICES.mean()) / PRICES.std(), "standardized"),
        (PRICES * 1000, "units"),
        (np.full(200, PRICES.mean()), "same prediction"),
    ],
)
def test_a_slip_of_scale_gets_one_hint_that_names_it(values, mention):
    (hint,) = hints(values, training_outcome=PRICES, inputs=["x"])
    assert mention in hint


@pytest.mark.parametrize("outcome", [PRICES, PRICES - PRICES.mean(), np.log(PRICES), PRICES // 2e5])
@pytest.mark.parametrize("shrink", [1, 0.3, 0.01])
def test_sound_predictions_get_no_hint_however_cautious(outcome, shrink):
    values = outcome.mean() + shrink * (outcome - outcome.mean())
    assert hints(values, training_outcome=outcome) == []


def test_labels_given_as_probabilities_get_a_hint():
    (hint,) = hints([0, 1, 1, 0, 1], predicts="probability", classes=("0", "1"))
    assert "look like labels" in hint
