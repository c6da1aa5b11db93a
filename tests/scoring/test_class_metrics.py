"""The metrics for classes: their scores, their errors where a class is rare, and their keys."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from scoring.errors import BadInput
from scoring.inference.entries import BoardConfig
from scoring.inference.extremes import implausibly_good
from scoring.inference.ranking import clearly_ahead
from scoring.inference.tally import Part, tally
from scoring.metrics import METRICS, OutcomeProfile
from scoring.offline import score_files
from scoring.predictions import Expected, read_predictions
from scoring.predictions.rereading import digest_of, reread_predictions
from scoring.references import predict_reference, references_for
from scoring.targets import target_for
from tests.scoring.definitions import split_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # scikit-learn's, on absent classes

LABELS = {
    "f1": lambda y, p, **more: sk.f1_score(y == 1, p == 1, **more),
    "macro_f1": lambda y, p, **more: sk.f1_score(y, p, average="macro", **more),
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "quadratic_kappa": lambda y, p, **more: sk.cohen_kappa_score(y, p, weights="quadratic", **more),
}
FRAUD = {"fraud": {"ok": 5, "fraud": -5}, "ok": {"fraud": 25}}


def bound(name, classes=(), **keys):
    return target_for(METRICS[name].bind(keys), "y", classes).metric


def scored(metric, outcome, predicted, weights=None):
    rows = np.arange(len(outcome))
    return tally(metric, Part.of(rows, np.asarray(outcome), rows, weights), np.array(predicted))


def draw(shares, rows=300, seed=0):
    rng = np.random.default_rng(seed)
    outcome = rng.choice(len(shares), rows, p=shares)
    odds = shares * np.exp(2 * np.eye(len(shares))[outcome] + rng.normal(size=(rows, len(shares))))
    odds = odds.round(1) + 0.1  # for ties
    return outcome, odds / odds.sum(axis=1, keepdims=True), rng.exponential(size=rows)


@pytest.mark.parametrize("name", LABELS)
@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.5, 0.3, 0.17, 0.03]])
def test_scores_of_labels_are_scikit_learns_with_weights_too(name, shares):
    outcome, chances, weights = draw(np.array(shares))
    for predicted in (chances.argmax(axis=1), np.zeros_like(outcome)):
        for own in (None, weights):
            found = scored(METRICS[name], outcome, predicted, own).score.score
            expected = LABELS[name](outcome, predicted, sample_weight=own)
            assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", ["f1", "macro_f1", "balanced_accuracy", "mcc"])
def test_a_class_that_only_the_hidden_rows_or_only_the_predictions_have(name):
    outcome, predicted = np.array([0, 0, 1, 1, -1, 0]), np.array([0, 2, 1, 0, 1, 0])
    found = scored(METRICS[name], outcome, predicted).score.score
    assert found == pytest.approx(LABELS[name](outcome, predicted))


@pytest.mark.parametrize("weighted", [False, True])
def test_scores_of_orderings_are_scikit_learns(weighted):
    for name, shares, reference in [
        ("auc", [0.9, 0.1], sk.roc_auc_score),
        ("average_precision", [0.9, 0.1], sk.average_precision_score),
        ("auc", [0.6, 0.3, 0.1], lambda *a, **k: sk.roc_auc_score(*a, multi_class="ovr", **k)),
    ]:
        outcome, chances, weights = draw(np.array(shares))
        weights = weights if weighted else None
        said = chances if len(shares) > 2 else chances[:, 1]
        found = scored(METRICS[name], outcome, chances, weights).score.score
        assert found == pytest.approx(reference(outcome, said, sample_weight=weights))


@pytest.mark.parametrize("name", ["f1", "macro_f1", "balanced_accuracy", "mcc"])
@pytest.mark.parametrize(("found", "false_alarms"), [(0, 0), (0, 4), (10, 0)])
def test_a_rare_class_that_is_never_found_or_never_missed_has_an_error_bar(
    name, found, false_alarms
):
    outcome, predicted = np.repeat([1, 0], [10, 490]), np.zeros(500, int)
    predicted[:found] = predicted[500 - false_alarms :] = 1
    other = predicted.copy()
    other[0] = 1 - other[0]
    one_row = abs(LABELS[name](outcome, other) - LABELS[name](outcome, predicted))
    assert one_row / 4 < scored(METRICS[name], outcome, predicted).score.se < 1.5 * one_row


@pytest.mark.parametrize("name", ["f1", "balanced_accuracy"])
def test_three_rare_rows_settle_nothing_and_twenty_do(name):
    for rare, clear in ((3, False), (20, True)):
        outcome = np.repeat([1, 0], [rare, 500])
        finds, misses = (scored(METRICS[name], outcome, p) for p in (outcome, 0 * outcome))
        assert clearly_ahead(finds, misses, 0.01) == clear


@pytest.mark.parametrize("name", ["auc", "average_precision"])
def test_a_perfect_order_of_a_few_rows_has_an_error_bar(name):
    outcome = np.repeat([1, 0], [5, 200])
    found = scored(METRICS[name], outcome, np.eye(2)[outcome]).score
    assert (found.score, found.se) == pytest.approx((1, 0.1), rel=0.02)


def test_entries_that_find_nothing_tie_at_exactly_zero():
    outcome = np.repeat([1, 0], [7, 300])
    for alarms in range(20):
        found = scored(METRICS["f1"], outcome, 1 * (np.arange(307) >= 307 - alarms))
        assert found.score.score == found.loss == 0


def test_the_positive_class_is_named_as_toml_would_write_it():
    outcome, predicted = [0, 0, 1, 2], [0, 1, 1, 0]
    for classes, positive in ((("0", "1", "2"), 0), (("FALSE", "TRUE", "x"), False)):
        assert scored(bound("f1", classes, positive=positive), outcome, predicted).loss == -0.5


def test_kappa_follows_the_given_order_and_keeps_the_place_of_an_absent_class():
    classes, order = ("high", "low", "medium", "top"), ["low", "medium", "high", "top"]
    outcome, predicted = np.array([1, 1, 0, 3, 3, 0]), np.array([1, 0, 0, 3, 1, 3])
    words = np.array(classes)
    expected = LABELS["quadratic_kappa"](words[outcome], words[predicted], labels=order)
    found = scored(bound("quadratic_kappa", classes, order=order), outcome, predicted)
    assert found.score.score == pytest.approx(expected)


def test_students_are_told_the_costs_the_order_and_the_class_to_find():
    def told(name, **keys):
        return target_for(METRICS[name].bind(keys), "y", ("fraud", "ok")).wording.instruction

    assert told("cost", costs=FRAUD).endswith(
        "5 for answering ok when it is fraud, −5 for answering fraud when it is fraud and "
        "25 for answering fraud when it is ok. Any other answer costs 0."
    )
    assert told("f1").endswith("to find is ok.")
    assert told("average_precision", positive="fraud").endswith("to find is fraud.")
    assert told("quadratic_kappa", order=["ok", "fraud"]).endswith("order is ok, fraud.")


def test_average_precision_can_be_of_the_first_class():
    outcome, chances, _ = draw(np.array([0.1, 0.9]))
    found = scored(bound("average_precision", ("fraud", "ok"), positive="fraud"), outcome, chances)
    assert found.score.score == pytest.approx(
        sk.average_precision_score(outcome == 0, chances[:, 0])
    )
    assert "common class" in METRICS["f1"].caution(OutcomeProfile(False, {"fraud": 2, "ok": 98}))
    assert not METRICS["f1"].caution(OutcomeProfile(False, {"no": 98, "yes": 2}))


def table(classes=("fraud", "ok"), shares=(0.05, 0.95), rows=2_000):
    rng = np.random.default_rng(0)
    codes = rng.choice(len(classes), rows, p=shares)
    return pd.DataFrame({"x": 1.5 * codes + rng.normal(size=rows), "y": np.array(classes)[codes]})


@pytest.mark.parametrize(
    ("score", "mention"),
    [
        ({"metric": "f1"}, "Set score.positive to one of high, low or medium"),
        ({"metric": "f1", "positive": "hihg"}, "names “hihg”, but the classes are"),
        ({"metric": "quadratic_kappa"}, "no evident order"),
        ({"metric": "quadratic_kappa", "order": ["low", "high"]}, "the class “medium” once"),
        ({"metric": "cost", "costs": {"low": {"hihg": 1}}}, "names “hihg”"),
        ({"metric": "cost", "costs": {}}, "every prediction costs the same"),
        ({"metric": "average_precision"}, "average precision takes two"),
    ],
)
def test_keys_that_do_not_fit_the_classes_are_refused(score, mention):
    with pytest.raises(BadInput, match=mention):
        split_of(table(("low", "medium", "high"), (0.3, 0.4, 0.3), 100), score=score)


@pytest.mark.parametrize(("initials", "scale"), [("LMH", "ABF"), ("SML", "xyz")])
def test_initials_need_an_order_and_a_scale_of_letters_does_not(initials, scale):
    score, shares = {"metric": "quadratic_kappa"}, (0.3, 0.4, 0.3)
    with pytest.raises(BadInput, match="no evident order"):
        split_of(table(tuple(initials), shares, 100), score=score)
    assert split_of(table(tuple(scale), shares, 100), score=score).metric.classes == tuple(scale)


def test_cost_is_the_mean_of_the_table_and_is_measured_from_the_least_possible():
    found = scored(bound("cost", ("fraud", "ok"), costs=FRAUD), [0, 0, 1, 1], [0, 1, 0, 1])
    assert (found.score.score, found.score.se) == pytest.approx(
        (6.25, pd.Series([-5, 5, 25, 0]).sem())
    )
    assert (found.least, found.top_share) == pytest.approx((-2.5, 25 / 35))
    weightless = scored(bound("cost", ("fraud", "ok"), costs=FRAUD), [0, 1], [0, 1], np.zeros(2))
    assert weightless.least == -2.5
    assert type(found).from_bytes(found.to_bytes()).least == -2.5


def test_a_net_gain_is_not_implausibly_good_but_the_least_possible_cost_is():
    metric, outcome = bound("cost", ("fraud", "ok"), costs=FRAUD), np.arange(2_000) % 2
    reference, good, perfect = (
        scored(metric, outcome, np.where(np.arange(2_000) < wrong, 1 - outcome, outcome))
        for wrong in (400, 150, 0)
    )
    assert good.loss < 0 < reference.loss
    teams, config = (
        [(good, reference), (perfect, reference)],
        BoardConfig(metric, "row", 0, constant=5),
    )
    assert [bool(flag) for flag in implausibly_good(teams, config)] == [False, True]


@pytest.mark.parametrize(
    ("score", "constant"),
    [
        ({"metric": "f1", "positive": "fraud"}, "fraud"),
        ({"metric": "balanced_accuracy"}, "ok"),
        ({"metric": "mcc"}, "ok"),
        ({"metric": "cost", "costs": {"fraud": {"ok": 30}, "ok": {"fraud": 1}}}, "fraud"),
    ],
)
def test_references_choose_labels_for_the_score(score, constant):
    split, plain = split_of(table(), score=score), split_of(table(), metric="accuracy")
    best, *models = references_for(split.spec, split)
    assert split.target.cells(predict_reference(best, split)[0]) == [constant]
    for model in models[::2]:
        own, likeliest = (predict_reference(model, fitted) for fitted in (split, plain))
        assert split.hidden().evaluate(own).overall.loss < (
            split.hidden().evaluate(likeliest).overall.loss
        )


def decisions(name, header, *rows):
    expected = Expected(list("abc"), target_for(METRICS[name], "y", ("no", "yes")), id_column="id")
    lines = [f"id,{header}", *(f"{key},{row}" for key, row in zip("abc", rows, strict=True)), ""]
    return "\n".join(lines).encode(), expected


@pytest.mark.parametrize("name", ["auc", "average_precision"])
@pytest.mark.parametrize(
    "file",
    [
        ("y", -3.5, 0.2, 41),
        ("y", -1e-12, 0, 1e-12),
        ("y", -1e300, 1e299, 1e300),
        ("score_no", 7, 2, -2),
        ("no,yes", "5,1", "-1,-2", "0,3"),
    ],
)
def test_any_finite_numbers_keep_their_order(name, file):
    assert (np.diff(read_predictions(*decisions(name, *file)).values[:, 1]) > 0).all()


def test_decision_values_are_finite_and_never_pass_for_probabilities():
    with pytest.raises(BadInput, match="infinite"):
        read_predictions(*decisions("auc", "y", -2, "inf", 3))
    digest = digest_of(read_predictions(*decisions("auc", "y", -2, 0, 3)).values)
    with pytest.raises(BadInput, match="outside 0 to 1"):
        reread_predictions(*decisions("log_loss", "y", -2, 0, 3), digest)


@pytest.mark.parametrize(
    ("metric", "outcomes", "header", "rows", "expected"),
    [
        ("accuracy", "abb", "y", ["a", "c", "b"], 2 / 3),
        ("macro_f1", "122", "y", ["1", "0.0", "2"], (1 + 2 / 3) / 3),
        ("f1", "000", "y", ["0", "1", "0"], 0),
        ("log_loss", "000", "y", ["0.5"] * 3, np.log(2)),
        ("log_loss", "acc", "a,b,c", ["0.25,0.5,0.25"] * 3, np.log(4)),
        ("log_loss", "acc", ".pred_a,.pred_b,.pred_c", ["0.25,0.5,0.25"] * 3, np.log(4)),
        ("log_loss", "acc", "a,c,age", ["0.5,0.5,0.7"] * 3, np.log(2)),
    ],
)
def test_offline_a_file_may_predict_a_class_that_no_hidden_row_has(
    metric, outcomes, header, rows, expected
):
    solution, predictions = (
        f"id,{top}\n" + "".join(f"r{n},{cell}\n" for n, cell in enumerate(cells))
        for top, cells in (("y", outcomes), (header, rows))
    )
    found = score_files(solution.encode(), predictions.encode(), metric)["score"]
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("rows", [b"a,0\nb,0.7\n", b"a,no\nb,yes\n", b"a,2\nb,3\n"])
def test_offline_what_is_unlike_the_classes_is_still_rejected(rows):
    with pytest.raises(BadInput, match="none of the outcome's classes"):
        score_files(b"id,y\na,0\nb,1\n", b"id,y\n" + rows, "accuracy")
