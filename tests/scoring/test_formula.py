"""A loss written as a formula."""

import numpy as np
import pytest

from scoring.errors import BadInput
from scoring.metrics.columns import columns_of, with_columns
from scoring.predictions import read_predictions
from scoring.references import predict_reference, references_for
from tests.scoring.definitions import define, download, points, split_of

Y, P, SIZE = np.array([[1.0, 4, 9], [2, 4, 5], [0, 1, 3]])


def metric(loss, **more):
    return define(score={"metric": "formula", "loss": loss, **more}).metric


def split_for(loss, table=None):
    table = points(600).assign(size=lambda rows: rows.z**2) if table is None else table
    return split_of(table, score={"metric": "formula", "loss": loss})


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("abs(y - p) / (1 + size)", [1, 0, 1]),
        ("2 * (y - p)^2 + 1", [3, 1, 33]),
        ("-(y − p)**2 × 2^-1", [-0.5, 0, -8]),
        ("  max(3 * (y - p),\n p - y, 0.5)", [1, 0.5, 12]),
        ("where(p > y, 10, min(y, p))", [10, 4, 5]),
        ("10 if p >= y else 1", [10, 10, 1]),
        ("(p < y) + (p <= y) - (p == y) + (p != y)", [1, 0, 3]),
        ("sqrt(y) * exp(log(p)) + log10(100) + log1p(0)", [4, 10, 17]),
        ("p * `floor area^2`", [0, 4, 15]),
        ("p / size", [1e30, 4, 5 / 3]),
        ("log(abs(y - p))", [0, 1e30, np.log(4)]),
        ("sqrt(y - p)", [1e30, 0, 2]),
        ("p * 9**9**9**9", [1e30] * 3),
    ],
)
def test_a_formula_gives_each_rows_loss_and_the_worst_where_it_has_none(loss, expected):
    outcome = with_columns(Y, {"size": SIZE, "floor area^2": SIZE})
    assert metric(loss).row_values(outcome, P) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("loss", "problem"),
    [
        ("print(p)", "can't hold “print(p)”"),
        ("np.abs(y - p)", "can't hold “np.abs(y - p)”"),
        ("p.size", "can't hold “p.size”"),
        ("p[0]", "can't hold"),
        ("[p for p in y]", "can't hold"),
        ("(lambda: p)()", "can't hold"),
        ("p * 'a'", "can't hold “'a'”"),
        ("p + True", "can't hold"),
        ("p << 2", "can't hold"),
        ("0 < p < y", "comparisons of two values"),
        ("abs(p, out=y)", "can't hold"),
        ("max(*p, y)", "can't hold"),
        ("abs(p, y)", "must give abs() 1 argument, not 2"),
        ("max(p)", "must give max() 2 or more arguments, not 1"),
        ("abs(y - p", "can't be read"),
        ("2p", "can't be read"),
        ("p = y", "can't be read"),
        ("p; y", "can't be read"),
        ("p\0", "can't"),
        ("", "can't be read"),
        ("(" * 240 + "p" + ")" * 240, "can't be read"),
        ("-" * 400 + "p", "at most 100 numbers"),
        ("p" + " + p" * 200, "at most 500 characters"),
        ("p * 1" + "0" * 400, "a number over 1e30"),
        ("abs(y - prediction)", "must use p, the prediction"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_anything_but_listed_arithmetic_of_a_bounded_size_is_refused(loss, problem):
    with pytest.raises(BadInput) as refusal:
        metric(loss)
    [sentence] = refusal.value.problems
    assert sentence.startswith("score.loss ")
    assert problem in sentence


@pytest.mark.parametrize(
    ("loss", "traits"),
    [
        ("abs(y - p) / (1 + size)", set()),
        ("(y - p)^2", {"squared"}),
        ("abs(y - p) > 0.005 * y", {"capped"}),
        ("2 * p - 5 * min(y, p)", {"unanchored", "squared"}),
        ("1 + abs(y - p)", {"unanchored"}),
    ],
)
def test_the_rules_for_extreme_scores_learn_its_shape(loss, traits):
    found = metric(loss)
    assert {name for name in ("squared", "capped", "unanchored") if getattr(found, name)} == traits


def test_columns_follow_any_choice_of_rows_and_no_arithmetic():
    outcome = with_columns(Y, {"size": SIZE})
    for rows in (slice(1, None), [2, 0], Y > 2, np.array([[0, 2], [1, 1]])):
        assert (columns_of(outcome[rows])["size"] == SIZE[rows]).all()
    assert type(outcome - 1) is np.ndarray
    assert type(outcome.mean()) is np.float64


def test_the_references_aim_at_the_formula():
    split = split_for("max(9 * (y - p), p - y)")
    y = split.outcomes(split.test_positions())
    constant, *models = (predict_reference(r, split) for r in references_for(split.spec, split))
    assert constant[0] == pytest.approx(split.training.y.quantile(0.9), abs=0.03)
    for predicted in models:
        assert 0.75 < (y <= predicted).mean() < 0.96


def test_references_stay_where_the_formula_is_defined():
    table = points(600).assign(y=lambda rows: np.exp(rows.y / 2).round())
    split = split_for("p - y * log(p)", table)
    constant, *models = (predict_reference(r, split) for r in references_for(split.spec, split))
    assert constant[0] == pytest.approx(split.training.y.mean())
    assert min(predicted.min() for predicted in models) > 0
    losses = [split.hidden().evaluate(p).overall.loss for p in (constant, models[0], models[2])]
    assert max(losses[1:]) < losses[0]


def test_a_prediction_that_no_training_row_can_score_is_refused_and_a_risky_one_gets_a_hint():
    def read(loss, first):
        split = split_for(loss, points().assign(y=lambda rows: np.exp(rows.y / 4)))
        frame = download(split, "test.csv").assign(y=lambda rows: np.exp(rows.x / 2))
        frame.loc[0, "y"] = first
        return read_predictions(frame.to_csv(index=False).encode(), split.expected())

    with pytest.raises(BadInput, match="1 row has a prediction for which the score's formula is"):
        read("log(y / p)^2", -1)
    assert read("log(y / p)^2", 0.1).hints == []
    [hint] = read("log(y + p)^2", -1).hints
    assert hint.startswith("The score is undefined for your prediction -1 if the outcome is 0.")


def test_a_column_need_not_be_an_input_and_stays_out_of_the_files():
    table = points().assign(size=lambda rows: rows.z**2)
    split = split_for("abs(y - p) / (1 + size)", table)
    assert "size" not in {*download(split, "train.csv"), *download(split, "test.csv")}
    rows = split.test_rows()
    found = split.hidden().evaluate(2 * rows.x.to_numpy()).overall.score
    losses = abs(rows.y - 2 * rows.x) / (1 + rows["size"])
    assert (found.score, found.se) == pytest.approx((losses.mean(), losses.sem()))


@pytest.mark.parametrize(
    ("loss", "problem"),
    [
        ("abs(y - p) * sise", "score.loss names “sise”, which is not a column .* mean “size”"),
        ("abs(y - p) * label", "reads “label”, which must hold numbers"),
        ("abs(y - p) * gappy", "reads “gappy”, which is empty in 1 row"),
    ],
)
def test_a_column_must_hold_a_number_in_every_row(loss, problem):
    table = points().assign(size=1.0, gappy=lambda rows: rows.z.mask(rows.index == 7))
    with pytest.raises(BadInput, match=problem):
        split_for(loss, table)
